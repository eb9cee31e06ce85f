"""Gemm: the product of two matrices, plus a term that stretches to it."""

from infer_rules import Context, Shape, Tensor, Trait, onnx
from infer_rules.core.fitting import require_stretches
from infer_rules.linalg.matmul import matmul_shape, product_macs


def _plus_bias(ctx: Context, shape: Shape, c: Tensor | None) -> Shape:
    if c is not None:
        require_stretches(ctx, c.shape, shape, "the bias broadcasts to the product")
    return shape


def gemm_shape(
    ctx: Context, a: Tensor, b: Tensor, c: Tensor | None, transpose_a: bool, transpose_b: bool
) -> Shape:
    left = (1, *a.shape) if a.rank == 1 else a.ranked(2)  # onnxruntime takes a vector as one row
    return _plus_bias(ctx, matmul_shape(ctx, left, b.ranked(2), transpose_a, transpose_b), c)


_GEMM = (
    "(Tensor a, Tensor b, Tensor c = none, float alpha = 1.0, float beta = 1.0,"
    " bool transA = false, bool transB = false)"
)


@onnx("Gemm", _GEMM, traits=Trait.PURE, macs=product_macs)
def onnx_gemm(
    ctx: Context, a: Tensor, b: Tensor, c: Tensor | None, transA: bool, transB: bool
) -> Tensor:
    return Tensor(gemm_shape(ctx, a, b, c, transA, transB), a.dtype)


@onnx("Gemm", _GEMM, since=29, traits=Trait.PURE, macs=product_macs)
def onnx_gemm_of_any_rank(
    ctx: Context, a: Tensor, b: Tensor, c: Tensor | None, transA: bool, transB: bool
) -> Tensor:
    shape = matmul_shape(ctx, a.shape, b.ranked(2), transA, transB)
    return Tensor(_plus_bias(ctx, shape, c), a.dtype)

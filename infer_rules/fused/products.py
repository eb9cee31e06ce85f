"""Matrix products that are fused with transposes, a bias or an activation."""

from constraints import Dim, eq
from infer_rules import Context, DType, ModelError, Shape, ShapeError, Tensor, paddle
from infer_rules.core.operands import require_features
from infer_rules.dialects import microsoft
from infer_rules.linalg.gemm import gemm_shape
from infer_rules.linalg.matmul import (
    INNER_SIZES_AGREE,
    matmul_shape,
    paddle_product_macs,
    product_macs,
)

_TRANSPOSES = "float alpha = 1, bool transA = false, bool transB = false"
_BATCHES = f"{_TRANSPOSES}, bool transBatchA = false, bool transBatchB = false"
_ACTIVATION = (
    "str activation = none, float activation_alpha = none, float activation_beta = none,"
    " float activation_gamma = none"
)


def _batch_first(shape: Shape) -> Shape:
    return (*shape[1:-1], shape[0], shape[-1])


def _fused_macs(a: Tensor, result: Tensor, transA: bool, transBatchA: bool = False) -> Dim:
    left = Tensor(_batch_first(a.shape), a.dtype) if transBatchA else a
    return product_macs(left, result, transA)


@microsoft("TransposeMatMul", f"(Tensor a, Tensor b, {_TRANSPOSES})", macs=_fused_macs)
@microsoft("FusedMatMul", f"(Tensor a, Tensor b, {_BATCHES})", macs=_fused_macs)
@microsoft(
    "FusedMatMulActivation",
    f"(Tensor a, Tensor b, {_BATCHES}, {_ACTIVATION}, int activation_axis = none)",
    macs=_fused_macs,
)
def microsoft_fused_matmul(
    ctx: Context,
    a: Tensor,
    b: Tensor,
    transA: bool,
    transB: bool,
    transBatchA: bool = False,
    transBatchB: bool = False,
) -> Tensor:
    if (transBatchA or transBatchB) and not a.rank == b.rank >= 3:
        raise ShapeError("it requires that factors with transposed batches share a rank from 3 up")
    left = _batch_first(a.shape) if transBatchA else a.shape
    right = _batch_first(b.shape) if transBatchB else b.shape
    return Tensor(matmul_shape(ctx, left, right, transA, transB), a.dtype)


_GEMM = "Tensor a, Tensor b, Tensor c = none"


@microsoft(
    "FusedGemm", f"({_GEMM}, {_TRANSPOSES}, float beta = 1, {_ACTIVATION})", macs=product_macs
)
@microsoft(
    "GemmFloat8",
    f"({_GEMM}, Tensor scale_a = none, Tensor scale_b = none, Tensor scale_y = none, {_TRANSPOSES},"
    " float beta = 0, str activation = none, DataType dtype = float32)",
    macs=product_macs,
)
def microsoft_fused_gemm(
    ctx: Context,
    a: Tensor,
    b: Tensor,
    c: Tensor | None,
    transA: bool,
    transB: bool,
    dtype: DType | None = None,
) -> Tensor:
    return Tensor(gemm_shape(ctx, a, b, c, transA, transB), dtype or a.dtype)


@microsoft("GemmFastGelu", "(Tensor x, Tensor w, Tensor bias = none)", macs=paddle_product_macs)
def microsoft_gemm_fast_gelu(ctx: Context, x: Tensor, w: Tensor, bias: Tensor | None) -> Tensor:
    shape = matmul_shape(ctx, x.shape, w.shape)
    require_features(ctx, w.ranked_at_least(2)[-1], bias=bias)
    return Tensor(shape, x.dtype)


@microsoft("CDist", "(Tensor a, Tensor b, str metric = sqeuclidean)", macs=product_macs)
def microsoft_cdist(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    ctx.require(a.ranked(2)[1] >= 1, "the points have coordinates")
    return Tensor(matmul_shape(ctx, a.shape, b.ranked(2), transpose_b=True), a.dtype)


@paddle(
    "fusion_repeated_fc_relu",
    "(Tensor x, Tensor[] w, Tensor[] bias) -> Tensor[](relu_out), Tensor(out)",
    macs=lambda x, w: x.shape[0] * sum(layer.numel for layer in w),
)
def paddle_fusion_repeated_fc_relu(
    ctx: Context, x: Tensor, w: tuple[Tensor, ...], bias: tuple[Tensor, ...]
) -> tuple[list[Tensor], Tensor]:
    if not len(w) == len(bias) >= 2:
        raise ModelError("it needs two layers or more, each with a weight and a bias")
    rows, features = x.ranked(2)
    ctx.require_equal(features, w[0].ranked(2)[0], INNER_SIZES_AGREE)
    layers: list[Tensor] = []
    for weight, offset in zip(w, bias, strict=True):
        if layers:  # Paddle checks only the first layer, and reads past the end in later ones
            ctx.assume(eq(features, weight.ranked(2)[0]), INNER_SIZES_AGREE)
        features = ctx.require_equal(weight.shape[1], offset.numel, "each feature has a bias")
        layers.append(Tensor((rows, features), x.dtype))
    return layers[:-1], layers[-1]


@paddle(
    "fusion_squared_mat_sub",
    "(Tensor x, Tensor y, float scalar = 1)"
    " -> Tensor(squared_x), Tensor(squared_y), Tensor(squared_xy), Tensor(out)",
    macs=lambda x, y: 2 * x.numel * y.shape[1],
)
def paddle_fusion_squared_mat_sub(ctx: Context, x: Tensor, y: Tensor) -> tuple[Tensor, ...]:
    product = Tensor(matmul_shape(ctx, x.ranked(2), y.ranked(2)), x.dtype)
    return x.like(), y.like(), product, product

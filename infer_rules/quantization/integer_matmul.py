"""Products of 8-bit or 16-bit integers, with scales and zero points beside them."""

from constraints import eq
from infer_rules import Context, DType, Shape, Tensor, broadcast_shapes
from infer_rules.core.fitting import is_empty, require_same
from infer_rules.core.operands import has_shape, require_any_shape, require_shape, require_single
from infer_rules.dialects import microsoft
from infer_rules.linalg.gemm import gemm_shape
from infer_rules.linalg.matmul import matmul_shape, product_macs


@microsoft("MatMulInteger16", "(Tensor a, Tensor b)", macs=product_macs)
def microsoft_matmul_integer_16(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    dtype = DType.UINT32 if a.dtype is b.dtype is DType.UINT16 else DType.INT32
    return Tensor(matmul_shape(ctx, a.shape, b.shape), dtype)


def _require_zero_points(ctx: Context, points: Tensor, b: Tensor, product: Shape) -> None:
    """For an empty product, onnxruntime only counts the zero points of a matrix of them."""
    if points.rank == 1:
        by_column = b.rank == 2 and eq(points.numel, b.shape[1])
        fits = eq(points.numel, 1) | by_column | is_empty(product)
    else:
        *batch, rows, columns = b.ranked(points.rank)
        counted = eq(points.numel * rows, b.numel) & is_empty(product)
        fits = has_shape(points, (*batch, 1, columns)) | counted
    ctx.require(fits, "the weights have one zero point, or one for each column")


@microsoft(
    "DynamicQuantizeMatMul",
    "(Tensor a, Tensor b, Tensor b_scale, Tensor b_zero_point = none, Tensor bias = none)",
    macs=product_macs,
    scratch=lambda a: a.numel,
)
@microsoft(
    "MatMulIntegerToFloat",
    "(Tensor a, Tensor b, Tensor a_scale, Tensor b_scale, Tensor a_zero_point = none,"
    " Tensor b_zero_point = none, Tensor bias = none)",
    macs=product_macs,
)
def microsoft_matmul_to_float(
    ctx: Context,
    a: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero_point: Tensor | None,
    bias: Tensor | None,
    a_scale: Tensor | None = None,
    a_zero_point: Tensor | None = None,
) -> Tensor:
    shape = matmul_shape(ctx, a.shape, b.shape)
    for scale in filter(None, (a_scale, b_scale)):
        broadcast_shapes(ctx, shape, scale.shape)
    require_single(ctx, a_zero_point=a_zero_point)
    if b_zero_point is not None and b_zero_point.shape:
        _require_zero_points(ctx, b_zero_point, b, shape)
    if bias is not None and b.rank > 1:
        require_same(ctx, (bias.numel,), b.shape[-1:], "each column has a bias", is_empty(shape))
    return Tensor(shape, b_scale.dtype)


@microsoft(
    "QGemm",
    "(Tensor a, Tensor a_scale, Tensor a_zero_point, Tensor b, Tensor b_scale, Tensor b_zero_point,"
    " Tensor c = none, Tensor y_scale = none, Tensor y_zero_point = none, float alpha = 1,"
    " bool transA = false, bool transB = false)",
    macs=product_macs,
)
def microsoft_q_gemm(
    ctx: Context,
    a: Tensor,
    a_scale: Tensor,
    a_zero_point: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero_point: Tensor,
    c: Tensor | None,
    y_zero_point: Tensor | None,
    transA: bool,
    transB: bool,
) -> Tensor:
    shape = gemm_shape(ctx, a, b, c, transA, transB)
    require_single(ctx, a_scale=a_scale, a_zero_point=a_zero_point, y_zero_point=y_zero_point)
    forms = [(), (1,), shape[1:]]
    require_any_shape(ctx, b_scale, forms, "the weights are quantised whole or by column")
    require_shape(ctx, b_zero_point, b_scale.shape, "each scale of the weights has a zero point")
    return Tensor(shape, y_zero_point.dtype if y_zero_point else DType.FLOAT32)

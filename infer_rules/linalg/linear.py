"""Paddle's fully connected layers: a product with weights, plus a bias."""

from math import prod

from constraints import Dim
from infer_rules import Context, Shape, ShapeError, Tensor, paddle, same_shape
from infer_rules.core.fitting import require_stretches
from infer_rules.core.operands import positive
from infer_rules.linalg.matmul import INNER_SIZES_AGREE, matmul_shape, paddle_product_macs

WEIGHT_PADDING = 4  # what `padding_weights` adds to both axes


def _cut(x: Tensor, count: int) -> tuple[Shape, Shape]:
    """The axes that flatten to a matrix's rows, and those that flatten to its columns."""
    if not 0 <= count < x.rank:
        raise ShapeError(f"it cannot make a matrix by cutting {list(x.shape)} after {count} axes")
    return x.shape[:count], x.shape[count:]


@paddle(
    "linear_v2",
    "(Tensor input, Tensor weight, Tensor bias, bool transpose_weight = false)",
    macs=lambda input, result: result.numel * input.shape[-1],
)
def paddle_linear_v2(
    ctx: Context, input: Tensor, weight: Tensor, bias: Tensor, transpose_weight: bool
) -> Tensor:
    shape = matmul_shape(ctx, input.shape, weight.ranked(2), False, transpose_weight)
    require_stretches(ctx, bias.shape, shape[-1:], "the bias broadcasts to the product")
    return Tensor(shape, input.dtype)


def _fc_macs(input: Tensor, w: Tensor, padding_weights: bool) -> Dim:
    return input.numel * (w.shape[1] - WEIGHT_PADDING * padding_weights)


_FC = (
    "(Tensor input, Tensor w, Tensor bias = none, int in_num_col_dims = 1,"
    ' str activation_type = "", bool padding_weights = false)'
)


@paddle("fc", _FC, macs=_fc_macs)
@paddle("gemm_epilogue", _FC, macs=_fc_macs)
def paddle_fc(
    ctx: Context,
    input: Tensor,
    w: Tensor,
    bias: Tensor | None,
    in_num_col_dims: int,
    padding_weights: bool,
) -> Tensor:
    rows, inner = _cut(input, positive(in_num_col_dims, "in_num_col_dims"))
    width, columns = (size - WEIGHT_PADDING * padding_weights for size in w.ranked(2))
    ctx.require_equal(prod(inner), width, INNER_SIZES_AGREE)
    ctx.require(columns >= 0, "the weights are wider than their padding")
    if bias is not None:
        ctx.require_equal(bias.ranked(1, 2)[-1], columns, "each column has a bias")
    return Tensor((*rows, columns), input.dtype)


@paddle(
    "matmul_with_flatten",
    "(Tensor x, Tensor y, int x_num_col_dims = 1, int y_num_col_dims = 1)",
    macs=lambda x, y, y_num_col_dims: x.numel * prod(y.shape[y_num_col_dims:]),
)
def paddle_matmul_with_flatten(
    ctx: Context, x: Tensor, y: Tensor, x_num_col_dims: int, y_num_col_dims: int
) -> Tensor:
    (rows, left), (right, columns) = _cut(x, x_num_col_dims), _cut(y, y_num_col_dims)
    ctx.require(y.numel >= 1, "the second factor is not empty")
    ctx.require_equal(prod(left), prod(right), INNER_SIZES_AGREE)
    return Tensor(rows + columns, x.dtype)


@paddle(
    "fused_gemm_epilogue",
    "(Tensor x, Tensor y, Tensor bias, bool trans_x = false, bool trans_y = false,"
    ' str activation = "none") -> Tensor(out), Tensor(reserve_space)',
    macs=paddle_product_macs,
)
def paddle_fused_gemm_epilogue(
    ctx: Context, x: Tensor, y: Tensor, bias: Tensor, trans_x: bool, trans_y: bool
) -> tuple[Tensor, None]:
    left = x.ranked(2) if trans_x else x.ranked_at_least(2)
    shape = matmul_shape(ctx, left, y.ranked(2), trans_x, trans_y)
    ctx.require_equal(bias.ranked(1)[0], shape[-1], "the bias is one row of the result")
    return Tensor(shape, x.dtype), None  # the reserve is private to the op and its gradient


def _bilinear_macs(x: Tensor, y: Tensor, result: Tensor) -> Dim:
    """Each result is x times a matrix, and then that vector times y."""
    return result.numel * (x.shape[1] + 1) * y.shape[1]


@paddle("bilinear", "(Tensor x, Tensor y, Tensor weight, Tensor bias = none)", macs=_bilinear_macs)
def paddle_bilinear(
    ctx: Context, x: Tensor, y: Tensor, weight: Tensor, bias: Tensor | None
) -> Tensor:
    (batch, left), (other, right) = x.ranked(2), y.ranked(2)
    columns, *widths = weight.ranked(3)
    batch = ctx.require_equal(batch, other, "both inputs have the same batch")
    same_shape(ctx, widths, (left, right), "the weights fit the widths of both inputs")
    if bias is not None:
        same_shape(ctx, bias.shape, (1, columns), "the bias is one row of the result")
    return Tensor((batch, columns), x.dtype)


@paddle(
    "batch_fc",
    "(Tensor input, Tensor w, Tensor bias)",
    macs=lambda input, result: result.numel * input.shape[-1],
)
def paddle_batch_fc(ctx: Context, input: Tensor, w: Tensor, bias: Tensor) -> Tensor:
    slots = ctx.require_equal(input.ranked(3)[0], w.ranked(3)[0], "each slot has its weights")
    rows, columns = matmul_shape(ctx, input.shape[1:], w.shape[1:])
    same_shape(ctx, bias.shape, (slots, columns), "each slot has a bias for each column")
    return Tensor((slots, rows, columns), input.dtype)

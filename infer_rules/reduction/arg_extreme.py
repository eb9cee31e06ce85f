"""Argmax and argmin: where the greatest or least element stands along an axis."""

from constraints import Dim
from infer_rules import Context, DType, Tensor, axis_of, onnx, paddle, replaced
from infer_rules.core.fitting import is_empty
from infer_rules.reduction.reduce import reduction

_PADDLE = (
    "(Tensor x, Scalar(int) axis, bool keepdims = false, bool flatten = false,"
    " DataType dtype = int64)"
)
_WITH_INDEX = (
    "(Tensor x, int64_t dim, bool keepdim = false, bool flatten = false)"
    " -> Tensor(values), Tensor(indices)"
)
_ONNX = "(Tensor data, int axis = 0, bool keepdims = true, bool select_last_index = false)"


@paddle("argmax", _PADDLE)
@paddle("argmin", _PADDLE)
def paddle_arg_extreme(
    ctx: Context, x: Tensor, axis: Dim, keepdims: bool, flatten: bool, dtype: DType | None
) -> Tensor:
    if not x.shape and not flatten:  # keepdims then gives a scalar an axis
        x = x.reshaped((1,))
    return reduction(ctx, x, () if flatten else (axis,), keepdims, dtype or DType.INT64)


@paddle("max_with_index", _WITH_INDEX)
@paddle("min_with_index", _WITH_INDEX)
def paddle_extreme_with_index(
    ctx: Context, x: Tensor, dim: int, keepdim: bool, flatten: bool
) -> tuple[Tensor, Tensor]:
    values = reduction(ctx, x, () if flatten else (dim,), keepdim)
    return values, values.like(DType.INT64)


@onnx("ArgMax", _ONNX)
@onnx("ArgMin", _ONNX)
def onnx_arg_extreme(ctx: Context, data: Tensor, axis: int, keepdims: bool) -> Tensor:
    if data.shape:
        axis = axis_of(axis, data.rank)
        idle = is_empty(replaced(data.shape, axis))
        ctx.require((data.shape[axis] >= 1) | idle, "the searched axis is not empty")
    return reduction(ctx, data, (axis,), keepdims, DType.INT64)

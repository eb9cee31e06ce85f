"""The greatest or least element along an axis, and where it stands."""

from constraints import Dim
from infer_rules import Context, DType, Shape, Tensor, Trait, aten, axis_of, onnx, paddle, replaced
from infer_rules.core.fitting import is_empty
from infer_rules.reduction.reduce import Fold, greatest, least, reduction, require_filled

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


_KEEP = "bool keepdim = false"


def picked_along(
    ctx: Context, x: Tensor, dim: int | Shape | None, keepdim: bool, fold: Fold | None = None
) -> Tensor:
    """One element from each lane, which PyTorch requires not to be empty."""
    axes = (dim,) if isinstance(dim, int) else dim or ()
    require_filled(ctx, x, axes)
    return reduction(ctx, x, axes, keepdim, fold=fold)


@aten("argmax argmin", f"(Tensor self, int dim = none, {_KEEP})", traits=Trait.PURE)
def aten_arg_extreme(ctx: Context, self: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    return picked_along(ctx, self, dim, keepdim).like(DType.INT64)


def _bind_aten(name: str, fold: Fold) -> None:
    @aten(name, "(Tensor self)", traits=Trait.PURE)
    @aten(f"a{name}", f"(Tensor self, IntArray dim = {{}}, {_KEEP})", traits=Trait.PURE)
    def extreme(ctx: Context, self: Tensor, dim: Shape = (), keepdim: bool = False) -> Tensor:
        return picked_along(ctx, self, dim, keepdim, fold)

    @aten(
        f"{name}.dim",
        f"(Tensor self, int dim, {_KEEP}) -> Tensor(values), Tensor(indices)",
        traits=Trait.PURE,
    )
    def with_index(ctx: Context, self: Tensor, dim: int, keepdim: bool) -> tuple[Tensor, Tensor]:
        values = picked_along(ctx, self, dim, keepdim, fold)
        return values, values.like(DType.INT64)


_bind_aten("max", greatest)
_bind_aten("min", least)


@aten(
    "aminmax",
    f"(Tensor self, int dim = none, {_KEEP}) -> Tensor(min), Tensor(max)",
    traits=Trait.PURE,
)
def aten_aminmax(
    ctx: Context, self: Tensor, dim: int | None, keepdim: bool
) -> tuple[Tensor, Tensor]:
    return picked_along(ctx, self, dim, keepdim, least), picked_along(
        ctx, self, dim, keepdim, greatest
    )

"""Cumulative ops: each element folds those before it along an axis."""

from constraints import Dim, eq, total
from infer_rules import Context, DType, Tensor, Trait, aten, axis_of, onnx, paddle, replaced
from infer_rules.core.contents import indices, is_small, item_at
from infer_rules.core.tallies import RunningSum
from infer_rules.elementwise.cast import cast
from infer_rules.indexing.progression import progression
from infer_rules.layout.axes import marked
from infer_rules.layout.elements import uniform_item
from infer_rules.reduction.promoting import accumulated_type
from infer_rules.reduction.reduce import Fold, folded, keeps_numbers, product

_MAX_SCANNED = 32  # each element folds its own prefix, which is quadratic


def scanned(
    ctx: Context, x: Tensor, axis: Dim, fold: Fold | None, exclusive: bool, reverse: bool
) -> Tensor:
    """A scalar accepts axis 0 and -1."""
    shape = x.shape
    if not isinstance(axis, int):
        marked(ctx, (axis,), max(x.rank, 1))
        return x.like()
    along = axis_of(axis, max(x.rank, 1))
    if fold is None or not shape or not x.dtype.is_integer:
        return x.like()
    if x.data is None or not is_small(shape) or shape[along] > _MAX_SCANNED:
        return _counted(x, along, exclusive, reverse) if fold is total else x.like()
    data = []
    for index in indices(shape):
        at = index[along]
        span = range(at + exclusive, shape[along]) if reverse else range(at + 1 - exclusive)
        items = [item_at(x, (*index[:along], i, *index[along + 1 :])) for i in span]
        data.append(folded(items, fold, x.dtype))
    return Tensor(shape, x.dtype, data)


def _counted(x: Tensor, axis: int, exclusive: bool, reverse: bool) -> Tensor:
    """Sums of a tensor of ones count positions, as a range does."""
    if uniform_item(x) != 1 or x.dtype.bits < 32:
        return x.like()
    lo, hi = 1 - exclusive, x.shape[axis] - exclusive
    steps = replaced((0,) * x.rank, axis, -1 if reverse else 1)
    return progression(x.shape, x.dtype, hi if reverse else lo, steps, (lo, hi))


def _running_sum(x: Tensor, axis: Dim, ends_early: bool) -> RunningSum | None:
    is_plain = x.shape and isinstance(axis, int) and not ends_early
    return RunningSum(axis_of(axis, x.rank)) if is_plain else None


def _flat(ctx: Context, x: Tensor, axis: Dim, flatten: bool) -> tuple[Tensor, Dim]:
    """What Paddle scans, and along which axis. It does not check the axis of a single element."""
    if not flatten:
        return x, axis
    ctx.require(eq(axis, 0) | eq(axis, -1) | (x.numel <= 1), "a flattened tensor has one axis")
    return x.reshaped((x.numel,)), 0


_FLAGS = "bool exclusive = false, bool reverse = false"


@paddle("cumsum", f"(Tensor x, Scalar(int) axis = -1, bool flatten = false, {_FLAGS})")
def paddle_cumsum(
    ctx: Context, x: Tensor, axis: Dim, flatten: bool, exclusive: bool, reverse: bool
) -> Tensor:
    # Paddle copies a tensor of one element, even where the sum is exclusive.
    fold = None if exclusive and (x.numel >= 2) is not True else total
    x, axis = _flat(ctx, x, axis, flatten)
    ctx.derivation = _running_sum(x, axis, exclusive or reverse)
    return scanned(ctx, x, axis, fold, exclusive, reverse)


@paddle("logcumsumexp", f"(Tensor x, int axis = -1, bool flatten = false, {_FLAGS})")
def paddle_logcumsumexp(ctx: Context, x: Tensor, axis: int, flatten: bool) -> Tensor:
    return scanned(ctx, *_flat(ctx, x, axis, flatten), None, False, False)


@paddle("cumprod", f"(Tensor x, int dim, {_FLAGS})")
def paddle_cumprod(ctx: Context, x: Tensor, dim: int, exclusive: bool, reverse: bool) -> Tensor:
    ctx.require(x.rank >= 1 or dim == 0, "the axis of a scalar is 0")
    return scanned(ctx, x, dim, product, exclusive, reverse)


_EXTREME = "(Tensor x, int axis = -1, DataType dtype = int64) -> Tensor(out), Tensor(indices)"


@paddle("cummax", _EXTREME)
@paddle("cummin", _EXTREME)
def paddle_cumulative_extreme(
    ctx: Context, x: Tensor, axis: int, dtype: DType | None
) -> tuple[Tensor, Tensor]:
    return scanned(ctx, x, axis, None, False, False), x.like(dtype or DType.INT64)


@onnx("CumSum", f"(Tensor x, Scalar(int) axis, {_FLAGS})", since=11)
def onnx_cumsum(ctx: Context, x: Tensor, axis: Dim, exclusive: bool, reverse: bool) -> Tensor:
    x.ranked_at_least(1)
    ctx.derivation = _running_sum(x, axis, exclusive or reverse)
    return scanned(ctx, x, axis, total, exclusive, reverse)


@onnx("CumProd", f"(Tensor x, Scalar(int) axis, {_FLAGS})", since=26)
def onnx_cumprod(ctx: Context, x: Tensor, axis: Dim, exclusive: bool, reverse: bool) -> Tensor:
    x.ranked_at_least(1)
    return scanned(ctx, x, axis, product, exclusive, reverse)


@onnx("LogCumSumExp", "(Tensor X, int axis = 0)", since=29)
def onnx_log_cumsum_exp(ctx: Context, X: Tensor, axis: int) -> Tensor:
    axis_of(axis, X.rank)
    return X.like()


_SCAN = "(Tensor self, int dim, DataType dtype = none)"


@aten("cumsum cumsum_", _SCAN, traits=Trait.PURE)
def aten_cumsum(ctx: Context, self: Tensor, dim: int, dtype: DType | None) -> Tensor:
    dtype = accumulated_type(self, dtype)
    if keeps_numbers(self.dtype, dtype) and dtype is not DType.BOOL:
        ctx.derivation = _running_sum(self, dim, False)
    return scanned(ctx, cast(ctx, self, dtype), dim, total, False, False)


@aten("cumprod cumprod_", _SCAN, traits=Trait.PURE)
def aten_cumprod(ctx: Context, self: Tensor, dim: int, dtype: DType | None) -> Tensor:
    return scanned(ctx, cast(ctx, self, accumulated_type(self, dtype)), dim, product, False, False)


@aten("logcumsumexp", "(Tensor self, int dim)", traits=Trait.PURE)
def aten_logcumsumexp(ctx: Context, self: Tensor, dim: int) -> Tensor:
    return scanned(ctx, self, dim, None, False, False)


@aten(
    "cummax cummin", "(Tensor self, int dim) -> Tensor(values), Tensor(indices)", traits=Trait.PURE
)
def aten_cumulative_extreme(ctx: Context, self: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    return paddle_cumulative_extreme(ctx, self, dim, None)

"""Reductions: fold the elements along some axes into one."""

from collections.abc import Callable, Sequence
from math import prod
from typing import TypeAlias

from constraints import (
    Cond,
    Dim,
    DimExpr,
    all_of,
    any_of,
    maximum,
    minimum,
    ne,
    negate,
    select,
    total,
)
from infer_rules import (
    Context,
    DType,
    Item,
    Shape,
    Tensor,
    Trait,
    Unknown,
    axes_of,
    onnx,
    paddle,
    reduced,
)
from infer_rules.core.contents import indices, is_small
from infer_rules.core.corners import is_often_zero
from infer_rules.core.fitting import is_empty
from infer_rules.core.tallies import Flow
from infer_rules.layout.axes import are_constant, marked, require_where, with_size, without_marked

Fold: TypeAlias = Callable[[Sequence[Dim]], Dim | None]

_FILLED = "a reduced axis is not empty"
_MAX_FACTORS = 8  # a longer product of formulas is no size


def product(items: Sequence[Dim]) -> Dim | None:
    return prod(items) if sum(isinstance(i, DimExpr) for i in items) <= _MAX_FACTORS else None


def least(items: Sequence[Dim]) -> Dim | None:
    return minimum(*items) if items else None


def greatest(items: Sequence[Dim]) -> Dim | None:
    return maximum(*items) if items else None


def every(items: Sequence[Dim]) -> Dim:
    return select(all_of(ne(item, 0) for item in items), 1, 0)


def some(items: Sequence[Dim]) -> Dim:
    return select(any_of(ne(item, 0) for item in items), 1, 0)


def folded(items: Sequence[Item], fold: Fold, dtype: DType) -> Dim | None:
    """The fold of integers, if all are known and the type holds the result."""
    numbers = [item for item in items if isinstance(item, int | DimExpr)]
    result = fold(numbers) if len(numbers) == len(items) else None
    lo, hi = dtype.limits
    if isinstance(result, int):
        return result if lo <= result <= hi else None
    return result if dtype.bits >= 32 or dtype is DType.BOOL else None


def _from_contents(x: Tensor, axes: Sequence[int], result: Tensor, fold: Fold) -> Tensor:
    assert x.data is not None and is_small(x.shape) and is_small(result.shape)
    lanes: dict[Shape, list[Item]] = {
        index: [] for index in indices([n for axis, n in enumerate(x.shape) if axis not in axes])
    }
    for index, item in zip(indices(x.shape), x.data, strict=True):
        lanes[reduced(index, axes, False)].append(item)
    data = [folded(lane, fold, result.dtype) for lane in lanes.values()]
    return Tensor(result.shape, result.dtype, data)


def _from_extremes(
    ctx: Context, x: Tensor, axes: Sequence[int], result: Tensor, fold: Fold
) -> Tensor:
    """The elements of the result, if all are the same and the extremes of x settle them."""
    assert x.extremes is not None
    lo, hi = x.extremes
    if lo != hi and any(size != 1 for size in result.shape):
        return result
    lane = [size for axis, size in enumerate(x.shape) if axis in axes]
    empty = is_empty(lane)
    value: Dim | None = None
    if fold is total and lo == hi:
        value = folded([lo * prod(lane)], total, result.dtype)
    elif fold is some:
        value = select(negate(empty) & (ne(lo, 0) | ne(hi, 0)), 1, 0)
    elif fold is every and x.dtype is DType.BOOL:
        value = select(empty, 1, lo)
    elif fold in (least, greatest):
        if empty is not False and (ctx.exact or empty is True or any(map(is_often_zero, lane))):
            return result
        ctx.assume(negate(empty), _FILLED)
        value = lo if fold is least else hi
    if value is None:
        return result
    if is_small(result.shape):
        return Tensor(result.shape, result.dtype, [value] * prod(result.shape))
    return Tensor(result.shape, result.dtype, None, (value, value))


def reduction(
    ctx: Context,
    x: Tensor,
    axes: Shape,
    keepdim: bool,
    dtype: DType | None = None,
    fold: Fold | None = None,
    *,
    repeats: bool = False,
) -> Tensor:
    """Reduce the named axes, or all if none is named. A scalar accepts axis 0 and -1."""
    dtype = dtype or x.dtype
    if not are_constant(axes):
        marks = marked(ctx, axes, max(x.rank, 1), repeats=repeats)
        if not x.shape:
            return Tensor((), dtype)
        if keepdim:
            return Tensor(with_size(x.shape, marks, 1), dtype)
        return Tensor(without_marked(ctx, x.shape, axes, marks), dtype)
    found = axes_of(axes, max(x.rank, 1), repeats=repeats) or range(x.rank)
    result = Tensor(reduced(x.shape, found, keepdim), dtype)
    if fold is None or x.dtype.is_float or not (dtype.is_integer or dtype is DType.BOOL):
        return result
    if x.data is not None and is_small(x.shape):
        return _from_contents(x, found, result, fold)
    return result if x.extremes is None else _from_extremes(ctx, x, found, result, fold)


def require_filled(ctx: Context, x: Tensor, axes: Shape) -> None:
    if x.shape:
        marks: list[Cond] = marked(ctx, axes, x.rank, repeats=True) if axes else [True] * x.rank
        require_where(ctx, marks, [size >= 1 for size in x.shape], _FILLED)


def chosen_axes(ctx: Context, x: Tensor, axes: Shape, reduce_all: bool) -> Shape:
    """Paddle checks the axes even where a flag overrides them."""
    if not reduce_all:
        return axes
    marked(ctx, axes, max(x.rank, 1))
    return ()


def summed_type(dtype: DType) -> DType:
    return DType.INT64 if dtype in (DType.BOOL, DType.INT32) else dtype


def type_unless_empty(ctx: Context, x: Tensor, usual: DType, if_empty: DType) -> DType:
    """Some Paddle kernels return early on an empty input, and then with another element type."""
    if usual is if_empty or (empty := is_empty(x.shape)) is True:
        return if_empty
    ctx.assume(negate(empty), f"the input is not empty, which would make the result {if_empty}")
    return usual


def keeps_numbers(source: DType, target: DType) -> bool:
    """Paddle casts the elements before it adds them."""
    return source in (target, DType.BOOL) or (source is DType.INT32 and target is DType.INT64)


_SUM_OPTIONS = "DataType dtype = none, bool keepdim = false"
_PLAIN = "(Tensor x, IntArray axis = {}, bool keepdim = false)"
_FIXED = "(Tensor x, int64_t[] axis = {}, bool keepdim = false)"
_SPREAD = (
    "(Tensor x, int64_t[] axis = {}, bool keepdim = false, bool unbiased = true,"
    " double correction = 1)"
)


@paddle("sum", f"(Tensor x, IntArray axis = {{}}, {_SUM_OPTIONS})")
@paddle("nansum", f"(Tensor x, int64_t[] axis = {{}}, {_SUM_OPTIONS})")
def paddle_sum(ctx: Context, x: Tensor, axis: Shape, dtype: DType | None, keepdim: bool) -> Tensor:
    fold = None if dtype is DType.BOOL else total
    dtype = dtype or summed_type(x.dtype)
    if dtype is not DType.INT64:
        dtype = type_unless_empty(ctx, x, dtype, x.dtype)
    ctx.derivation = Flow.SUMMED if fold and keeps_numbers(x.dtype, dtype) else None
    return reduction(ctx, x, axis, keepdim, dtype, fold)


@paddle("prod", "(Tensor x, IntArray axis, bool keepdim, bool reduce_all)")
def paddle_prod(ctx: Context, x: Tensor, axis: Shape, keepdim: bool, reduce_all: bool) -> Tensor:
    return reduction(ctx, x, chosen_axes(ctx, x, axis, reduce_all), keepdim, fold=product)


@paddle("logsumexp", "(Tensor x, int[] axis = {}, bool keepdim = false, bool reduce_all = false)")
def paddle_logsumexp(
    ctx: Context, x: Tensor, axis: Shape, keepdim: bool, reduce_all: bool
) -> Tensor:
    return reduction(ctx, x, () if reduce_all else axis, keepdim)


@paddle("max", _PLAIN)
def paddle_max(ctx: Context, x: Tensor, axis: Shape, keepdim: bool) -> Tensor:
    require_filled(ctx, x, axis)
    return reduction(ctx, x, axis, keepdim, fold=greatest)


@paddle("min", _PLAIN)
def paddle_min(ctx: Context, x: Tensor, axis: Shape, keepdim: bool) -> Tensor:
    require_filled(ctx, x, axis)
    return reduction(ctx, x, axis, keepdim, fold=least)


def _paddle_rule(fold: Fold | None = None, dtype: DType | None = None) -> Callable[..., Tensor]:
    def rule(ctx: Context, x: Tensor, axis: Shape, keepdim: bool) -> Tensor:
        return reduction(ctx, x, axis, keepdim, dtype, fold)

    return rule


paddle("mean", _PLAIN)(_paddle_rule())
paddle("amax", _FIXED)(_paddle_rule(greatest))
paddle("amin", _FIXED)(_paddle_rule(least))
paddle("all", _FIXED)(_paddle_rule(every, DType.BOOL))
paddle("any", _FIXED)(_paddle_rule(some, DType.BOOL))
paddle("variance", _FIXED)(_paddle_rule())
paddle("var", _SPREAD)(_paddle_rule())
paddle("std", _SPREAD)(_paddle_rule())


def _onnx_rule(fold: Fold | None) -> Callable[..., Tensor | Unknown]:
    def rule(
        ctx: Context,
        data: Tensor | Unknown,
        axes: Shape,
        keepdims: bool,
        noop_with_empty_axes: bool,
    ) -> Tensor | Unknown:
        if isinstance(data, Unknown):
            is_scalar = not (axes or keepdims or noop_with_empty_axes)
            return Tensor((), data.dtype) if is_scalar and data.dtype else data
        if noop_with_empty_axes and not axes:
            return data if fold else data.like()
        ctx.derivation = Flow.SUMMED if fold is total else None
        return reduction(ctx, data, axes, keepdims, fold=fold, repeats=True)

    return rule


_ONNX = "(Tensor data, IntArray axes = {}, bool keepdims = true, bool noop_with_empty_axes = false)"
_ONNX_FOLDS: dict[str, Fold | None] = {
    "ReduceL1": None,
    "ReduceL2": None,
    "ReduceLogSum": None,
    "ReduceLogSumExp": None,
    "ReduceMax": greatest,
    "ReduceMean": None,
    "ReduceMin": least,
    "ReduceProd": product,
    "ReduceSum": total,
    "ReduceSumSquare": None,
}
for _name, _fold in _ONNX_FOLDS.items():
    _traits = Trait.PURE if _fold in (total, product) else Trait.NONE
    onnx(_name, _ONNX, takes_unknown=True, traits=_traits)(_onnx_rule(_fold))

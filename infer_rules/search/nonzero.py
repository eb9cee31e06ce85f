"""Nonzero and masking: the positions, or the elements, where a condition holds."""

from collections.abc import Sequence
from itertools import compress
from math import prod

from constraints import Cond, Dim, DimExpr, all_of, eq, minimum, ne, select, total
from infer_rules import (
    Context,
    DType,
    Item,
    Shape,
    Tensor,
    axis_of,
    broadcast_shapes,
    known,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.contents import indices, is_small, stretched
from infer_rules.core.nouns import nouns
from infer_rules.core.tallies import Measure, Tally
from infer_rules.indexing.gather import gathered
from infer_rules.indexing.positions import MAX_CHOICES
from infer_rules.indexing.progression import integer_range
from infer_rules.layout.elements import drawn_from, uniform_item


def _is_set(item: Item) -> Cond | None:
    if isinstance(item, int | DimExpr):
        return ne(item, 0)
    return item != 0 if isinstance(item, float) else None


def _flags(items: Sequence[Item] | None) -> list[bool] | None:
    """Which items are not zero, if that is known of all."""
    flags = [flag for item in items or () if isinstance(flag := _is_set(item), bool)]
    return flags if items is not None and len(flags) == len(items) else None


def count_nonzero(ctx: Context, x: Tensor, tally: Tally, hint: str, reason: str) -> Dim:
    if (flag := _is_set(uniform_item(x))) is not None:
        return select(flag, x.numel, 0)
    if x.extremes is not None and ((x.extremes[0] > 0) | (x.extremes[1] < 0)) is True:
        return x.numel
    if (count := x.true_count()) is not None:
        return count
    if x.data is None:
        return ctx.tallied(tally, hint, reason, 0, x.numel)
    flags = [_is_set(item) for item in x.data]
    least, most = flags.count(True), len(flags) - flags.count(False)
    if None in flags or most - least > MAX_CHOICES:
        return ctx.tallied(tally, hint, reason, least, most)
    return total([select(flag, 1, 0) for flag in flags if flag is not None])


def _found(ctx: Context, x: Tensor, *, in_rows: bool) -> Tensor:
    """The indices of the elements that are not zero, one in each row or in each column."""
    count = count_nonzero(
        ctx, x, Tally(Measure.COUNT), "nonzero", "the number of elements that are not zero"
    )
    shape = (count, x.rank) if in_rows else (x.rank, count)
    if isinstance(count, int) and (flags := _flags(x.data)) is not None:
        found = list(compress(indices([known(size, "a size") for size in x.shape]), flags))
        lines = found if in_rows else zip(*found, strict=True)
        places = [position for line in lines for position in line]
        if is_small(shape) or not places:
            return Tensor(shape, DType.INT64, places)
        return Tensor(shape, DType.INT64, None, (min(places), max(places)))
    if x.rank == 1 and count == x.shape[0]:  # old exporters write arange in this way
        return integer_range(0, 1, count, DType.INT64).reshaped(shape)
    return Tensor(shape, DType.INT64)


@onnx("NonZero", "(Tensor X)", since=9)
@nouns(nonzero="nonzero_count")
def onnx_nonzero(ctx: Context, X: Tensor) -> Tensor:
    # onnxruntime takes a scalar as one element of rank 1.
    return _found(ctx, X if X.shape else X.reshaped([1]), in_rows=False)


@paddle("nonzero", "(Tensor condition)")
@nouns(nonzero="nonzero_count")
def paddle_nonzero(ctx: Context, condition: Tensor) -> Tensor:
    condition.ranked_at_least(1)
    return _found(ctx, condition, in_rows=True)


def _kept(ctx: Context, x: Tensor, mask: Tensor, axis: int, tally: Tally) -> Tensor:
    """The slices of an axis for which a mask of rank 1 is set."""
    if x.data and (flags := _flags(mask.data)) is not None:
        positions = list(compress(range(len(flags)), flags))
        return gathered(x, Tensor([len(positions)], DType.INT64, positions), axis)
    count = count_nonzero(ctx, mask, tally, "kept", "the number of selected elements")
    return drawn_from(x, replaced(x.shape, axis, count))


@onnx("Compress", "(Tensor input, Tensor condition, int axis = none)", since=9)
@nouns(kept="selected_count")
def onnx_compress(ctx: Context, input: Tensor, condition: Tensor, axis: int | None) -> Tensor:
    x = input.reshaped([input.numel]) if axis is None else input
    along = axis_of(axis or 0, x.rank)
    used = minimum(x.shape[along], condition.numel)  # whichever is longer is cut
    tally = Tally(Measure.COUNT, operand=1, when=condition.numel <= x.shape[along])
    if used == condition.numel:
        return _kept(ctx, x, condition.reshaped((used,)), along, tally)
    data = condition.data[:used] if condition.data and isinstance(used, int) else None
    return _kept(ctx, x, drawn_from(condition, (used,), data), along, tally)


def _flat(x: Tensor, shape: Shape) -> Tensor:
    """x broadcast to a shape, and flattened."""
    if x.shape == shape:
        return x.reshaped([x.numel])
    data = stretched(x, shape) if x.data and is_small(shape) else None
    item = uniform_item(x)
    extremes = (item, item) if isinstance(item, int | DimExpr) else None
    return Tensor([prod(shape)], x.dtype, data, extremes)


@paddle("masked_select", "(Tensor x, Tensor mask)")
@nouns(kept="selected_count")
def paddle_masked_select(ctx: Context, x: Tensor, mask: Tensor) -> Tensor:
    shape = broadcast_shapes(ctx, x.shape, mask.shape)
    own = (1,) * (len(shape) - mask.rank) + mask.shape
    pairs = list(zip(own, shape, strict=True))
    times = prod([size for ours, size in pairs if ours == 1])
    tally = Tally(Measure.COUNT, 1, times, all_of(eq(a, b) for a, b in pairs if a != 1))
    return _kept(ctx, _flat(x, shape), _flat(mask, shape), 0, tally)


@paddle("restrict_nonzero", "(Tensor condition, int64_t total_true_num)")
def paddle_restrict_nonzero(ctx: Context, condition: Tensor, total_true_num: int) -> Tensor:
    """The program states the count, so that a GPU need not wait for it."""
    return Tensor((total_true_num, len(condition.ranked_at_least(1))), DType.INT64)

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
    Trait,
    aten,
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
from infer_rules.elementwise.cast import cast
from infer_rules.elementwise.float_indices import trial
from infer_rules.indexing.gather import gathered
from infer_rules.indexing.positions import MAX_CHOICES
from infer_rules.indexing.progression import integer_range
from infer_rules.layout.elements import drawn_from, uniform_item
from infer_rules.layout.split import pieces
from infer_rules.reduction.reduce import reduction

_COUNT = Tally(Measure.COUNT)
_NONZERO = "the number of elements that are not zero"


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


def positions_of(ctx: Context, x: Tensor, *, in_rows: bool, tally: Tally = _COUNT) -> Tensor:
    """The indices of the elements that are not zero, one in each row or in each column."""
    count = count_nonzero(ctx, x, tally, "nonzero", _NONZERO)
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
    return positions_of(ctx, X if X.shape else X.reshaped([1]), in_rows=False)


@paddle("nonzero", "(Tensor condition)")
@nouns(nonzero="nonzero_count")
def paddle_nonzero(ctx: Context, condition: Tensor) -> Tensor:
    condition.ranked_at_least(1)
    return positions_of(ctx, condition, in_rows=True)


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


def settled_count(ctx: Context, mask: Tensor) -> Dim | None:
    """How many elements are not zero, if that takes no new symbol."""
    tried = trial(ctx)
    count = count_nonzero(tried, mask, _COUNT, "", "")
    return None if tried.fresh_symbols else count


def columns_of(ctx: Context, x: Tensor, tally: Tally = _COUNT) -> list[Tensor]:
    """For each axis, the positions of the elements that are not zero."""
    rows = positions_of(ctx, x, in_rows=False, tally=tally)
    return [row.reshaped(rows.shape[1:]) for row in pieces(rows, 0, [1] * x.rank)]


@aten("nonzero argwhere", "(Tensor self)", traits=Trait.PURE)
@nouns(nonzero="nonzero_count")
def aten_nonzero(ctx: Context, self: Tensor) -> Tensor:
    return positions_of(ctx, self, in_rows=True)


@aten("nonzero_numpy", "(Tensor self) -> Tensor[]", traits=Trait.PURE)
@nouns(nonzero="nonzero_count")
def aten_nonzero_columns(ctx: Context, self: Tensor) -> list[Tensor]:
    return columns_of(ctx, self if self.shape else self.reshaped([1]))


@aten("where", "(Tensor condition) -> Tensor[]", traits=Trait.PURE)
@nouns(nonzero="nonzero_count")
def aten_where(ctx: Context, condition: Tensor) -> list[Tensor]:
    return aten_nonzero_columns(ctx, condition)


@aten("nonzero_static", "(Tensor self, Scalar(int) size, int fill_value = -1)", traits=Trait.PURE)
def aten_nonzero_static(ctx: Context, self: Tensor, size: Dim) -> Tensor:
    ctx.require(size >= 0, "the size is not negative")
    return Tensor((size, self.rank), DType.INT64)


@aten("count_nonzero", "(Tensor self, int dim = none)", traits=Trait.PURE)
@aten("count_nonzero.dim_IntList", "(Tensor self, int[] dim)", traits=Trait.PURE)
@nouns(nonzero="nonzero_count")
def aten_count_nonzero(ctx: Context, self: Tensor, dim: int | tuple[int, ...] | None) -> Tensor:
    axes = (dim,) if isinstance(dim, int) else dim or ()
    counts = reduction(ctx, cast(ctx, self, DType.BOOL), axes, False, DType.INT64, total)
    if counts.shape or counts.data:
        return counts
    return Tensor((), DType.INT64, [count_nonzero(ctx, self, _COUNT, "nonzero", _NONZERO)])


@aten("masked_select", "(Tensor self, Tensor mask)", traits=Trait.PURE)
@nouns(kept="selected_count")
def aten_masked_select(ctx: Context, self: Tensor, mask: Tensor) -> Tensor:
    return paddle_masked_select(ctx, self, mask)


@aten(
    "masked_scatter masked_scatter_",
    "(Tensor self, Tensor mask, Tensor source)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_masked_scatter(ctx: Context, self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    shape = broadcast_shapes(ctx, self.shape, mask.shape)
    if (count := settled_count(ctx, _flat(mask, shape))) is not None:
        ctx.require(count <= source.numel, "the source has an element for each selected one")
    return Tensor(shape, self.dtype)

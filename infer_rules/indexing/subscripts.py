"""PyTorch's `x[i, :, mask]`: reading and writing with a tensor, or nothing, for each axis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from constraints import Dim, eq, negate
from infer_rules import (
    Context,
    DType,
    Item,
    Shape,
    ShapeError,
    Tensor,
    Trait,
    aten,
    broadcast_shapes,
    replaced,
    same_shape,
)
from infer_rules.core.contents import indices, is_small, item_at
from infer_rules.core.fitting import is_empty, require_stretches
from infer_rules.core.nouns import nouns
from infer_rules.core.tallies import Measure, Tally
from infer_rules.elementwise.promotion import as_type
from infer_rules.indexing.gather import gathered
from infer_rules.indexing.positions import element, require_indices
from infer_rules.indexing.writes import overwritten
from infer_rules.layout.elements import drawn_from
from infer_rules.layout.expand import expanded
from infer_rules.search.nonzero import columns_of, settled_count

Subscripts: TypeAlias = Sequence[Tensor | None]
_Positions: TypeAlias = dict[int, Tensor]  # the index tensor of each axis that has one

_FIT = "the values fit the indexed part"
_PUT = "Tensor self, OptionalTensor[] indices, Tensor values, bool accumulate = false"


def _is_mask(index: Tensor) -> bool:
    return index.dtype in (DType.BOOL, DType.UINT8)


def _positions(
    ctx: Context, x: Tensor, subscripts: Subscripts, columns: Callable[[Tensor, int], list[Tensor]]
) -> _Positions:
    """A mask stands for one index on each of its axes, which `columns` gives."""
    found: _Positions = {}
    axis = 0
    for place, index in enumerate(subscripts):
        if index is not None and _is_mask(index):
            covered = x.shape[axis : axis + index.rank]
            same_shape(
                ctx, index.shape, covered, "a mask has the shape of the axes that it indexes"
            )
            found.update(enumerate(columns(index, place), axis))
            axis += index.rank
        else:
            found.update({} if index is None else {axis: index})
            axis += 1
    if max(axis, len(subscripts)) > x.rank:
        raise ShapeError(f"it has more indices than a tensor of rank {x.rank} has axes")
    ctx.require(bool(found) or is_empty(x.shape), "it has an index")
    return found


class _Part(NamedTuple):
    """The elements that some indices name. The axes of the indices stand from `start` on."""

    positions: _Positions
    shape: Shape
    start: int
    stop: int

    def places(self) -> list[list[Item]] | None:
        """The full index of each element, if they are few."""
        if not is_small(self.shape) or not all(index.data for index in self.positions.values()):
            return None
        found = []
        for at in indices(self.shape):
            place: list[Item] = [*at[: self.start], *at[self.stop :]]
            for axis, index in self.positions.items():
                place.insert(axis, item_at(index, at[self.start : self.stop]))
            found.append(place)
        return found


def _part(ctx: Context, x: Tensor, positions: _Positions) -> _Part:
    """The indices' axes replace those that they index if these are neighbours, or else lead."""
    axes = list(positions)
    block = broadcast_shapes(ctx, *[index.shape for index in positions.values()])
    rest = [size for axis, size in enumerate(x.shape) if axis not in positions]
    start = axes[0] if axes and axes[-1] - axes[0] < len(axes) else 0
    return _Part(positions, (*rest[:start], *block, *rest[start:]), start, start + len(block))


def _require_inside(ctx: Context, x: Tensor, subscripts: Subscripts, part: _Part) -> None:
    """What a mask selects is always inside."""
    for axis, index in part.positions.items():
        if any(index is given for given in subscripts):
            size = x.shape[axis]
            unused = is_empty(part.shape[part.start : part.stop])
            ctx.require((size >= 1) | unused, "an indexed axis is not empty")
            require_indices(ctx, index, size, unless=is_empty(part.shape))


@aten(
    "index.Tensor _unsafe_index.Tensor",
    "(Tensor self, OptionalTensor[] indices)",
    traits=Trait.CHECKS_CONTENTS,
)
@nouns(nonzero="selected_count")
def aten_index(ctx: Context, self: Tensor, indices: Subscripts) -> Tensor:
    def columns(mask: Tensor, place: int) -> list[Tensor]:
        return columns_of(ctx, mask, Tally(Measure.COUNT, operand=1, part=place))

    part = _part(ctx, self, _positions(ctx, self, indices, columns))
    _require_inside(ctx, self, indices, part)
    if len(part.positions) == 1:
        ((axis, index),) = part.positions.items()
        return gathered(self, index, axis)
    places = part.places() if self.data else None
    return drawn_from(self, part.shape, [element(self, at) for at in places] if places else None)


@aten("index_put index_put_ _unsafe_index_put", f"({_PUT})", traits=Trait.CHECKS_CONTENTS)
@aten(
    "_index_put_impl _index_put_impl_",
    f"({_PUT}, bool unsafe = false)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_index_put(
    ctx: Context, self: Tensor, indices: Subscripts, values: Tensor, accumulate: bool
) -> Tensor:
    open_masks = []  # those that select a number of elements which only their contents show

    def columns(mask: Tensor, place: int) -> list[Tensor]:
        if settled_count(ctx, mask) is not None:
            return columns_of(ctx, mask)
        open_masks.append(mask)
        return [Tensor([1], DType.INT64)] * mask.rank

    part = _part(ctx, self, _positions(ctx, self, indices, columns))
    given = [index for index in indices if index]
    if values.rank > len(part.shape) and len(given) == 1 and _is_mask(given[0]) and not accumulate:
        ctx.require(eq(values.numel, 1), _FIT)  # one number fills under a mask, whatever its rank
        values = values.reshaped(())
    if open_masks:
        _require_fit_of_any_count(ctx, values.shape, part, open_masks)
        return self.like()
    _require_inside(ctx, self, indices, part)
    require_stretches(ctx, values.shape, part.shape, _FIT)
    updates = expanded(as_type(ctx, values, self.dtype), part.shape)
    places = part.places() if self.data or values.data else None
    return overwritten(self, places, updates, plainly=not accumulate)


def _require_fit_of_any_count(
    ctx: Context, values: Shape, part: _Part, masks: list[Tensor]
) -> None:
    """The part's axis for the selected elements is as long as the values want, if it can be."""
    axis = part.stop - 1
    wanted: Dim = ((1,) * len(part.shape) + values)[axis - len(part.shape)]
    require_stretches(ctx, values, replaced(part.shape, axis, wanted), _FIT)
    if len(masks) == 1 and part.shape[axis] == 1:
        ctx.require(eq(wanted, 1) | (wanted <= masks[0].numel), _FIT)


@aten("_unsafe_masked_index", "(Tensor self, Tensor mask, OptionalTensor[] indices, Number fill)")
def aten_masked_index(ctx: Context, self: Tensor, mask: Tensor, indices: Subscripts) -> Tensor:
    """It holds each index within its axis, and fills the places where the mask is not set."""
    ctx.assume(negate(is_empty(self.shape)), "the indexed tensor is not empty")
    positions = {axis: index for axis, index in enumerate(indices) if index}
    ctx.require(bool(positions) and len(indices) <= self.rank, "each index has an axis")
    return Tensor(broadcast_shapes(ctx, _part(ctx, self, positions).shape, mask.shape), self.dtype)

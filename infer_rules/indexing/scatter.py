"""Scatter: write or add whole slices at the positions that an index names."""

from math import prod

from constraints import Cond, Dim, eq
from infer_rules import (
    Context,
    Item,
    Tensor,
    Trait,
    aten,
    axis_of,
    onnx,
    paddle,
    replaced,
    same_shape,
)
from infer_rules.core.contents import indices, is_small
from infer_rules.core.fitting import is_empty, require_same
from infer_rules.indexing.gather_nd import index_depth, require_rows
from infer_rules.indexing.positions import require_indices
from infer_rules.indexing.writes import overwritten

_SLICES = "the updates have the shape of the slices that they change"


def _places(x: Tensor, index: Tensor, depth: int) -> list[tuple[Item, ...]] | None:
    """The full index of each element that is written."""
    if not index.data or not is_small(x.shape) or not is_small(index.shape):
        return None
    rows = [index.data[first : first + depth] for first in range(0, len(index.data), depth)]
    return [(*row, *rest) for row in rows for rest in indices(x.shape[depth:])]


def scattered(
    ctx: Context, x: Tensor, index: Tensor, updates: Tensor, *, plainly: bool, unchecked: Cond
) -> Tensor:
    reason = "each index has one slice of updates"
    if isinstance(index.ranked_at_least(1)[-1], int):
        depth = index_depth(index, x.rank)
    else:  # the ranks tell how many axes the index names
        depth = x.rank + index.rank - 1 - updates.rank
        ctx.require(0 <= depth <= x.rank and eq(index.shape[-1], depth), reason)
    same_shape(ctx, updates.shape, (*index.shape[:-1], *x.shape[depth:]), reason)
    require_rows(ctx, index, x.shape[:depth], unchecked)
    return overwritten(x, _places(x, index, depth), updates, plainly=plainly)


@onnx(
    "ScatterND", '(Tensor data, Tensor indices, Tensor updates, str reduction = "none")', since=11
)
def onnx_scatter_nd(
    ctx: Context, data: Tensor, indices: Tensor, updates: Tensor, reduction: str
) -> Tensor:
    data.ranked_at_least(1)
    return scattered(ctx, data, indices, updates, plainly=reduction == "none", unchecked=False)


@paddle("scatter_nd_add", "(Tensor x, Tensor index, Tensor updates)")
def paddle_scatter_nd_add(ctx: Context, x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
    return scattered(ctx, x, index, updates, plainly=False, unchecked=is_empty(x.shape))


@paddle(
    "scatter",
    "(Tensor x, Tensor index, Tensor updates, bool overwrite = true) inplace: (x -> out)",
)
def paddle_scatter(
    ctx: Context, x: Tensor, index: Tensor, updates: Tensor, overwrite: bool
) -> Tensor:
    size = x.ranked_at_least(1)[0]
    skipped = is_empty(x.shape) | is_empty(index.shape) | is_empty(updates.shape)
    if not index.ranked(0, 1, 2):
        updates.ranked(x.rank - 1)
    else:
        count, *width = index.shape
        for columns in width:
            ctx.require(columns <= 1, "an index of rank 2 is one column")
        ctx.require(count <= updates.ranked(x.rank)[0], "each index has a row of updates")
        require_same(ctx, updates.shape[1:], x.shape[1:], _SLICES, skipped)
    require_indices(ctx, index, size, unless=skipped)
    return overwritten(x, _places(x, index, 1), updates, plainly=overwrite)


@paddle("index_add", "(Tensor x, Tensor index, Tensor add_value, int axis = 0) inplace: (x -> out)")
def paddle_index_add(
    ctx: Context, x: Tensor, index: Tensor, add_value: Tensor, axis: int
) -> Tensor:
    skipped = is_empty(x.shape) | is_empty(index.shape)
    if skipped is True:
        return x.like()
    axis = axis_of(axis, x.rank)
    (count,) = index.ranked(1)
    given = replaced(add_value.ranked(x.rank), axis)
    require_same(ctx, given, replaced(x.shape, axis), _SLICES, skipped)
    ctx.require(skipped | (add_value.shape[axis] >= count), "each index has a slice to add")
    require_indices(ctx, index, x.shape[axis], unless=skipped)
    return x.like()


_AT = "Tensor self, int dim, Tensor index"
_CHECKS = Trait.CHECKS_CONTENTS


def _indexed_size(ctx: Context, x: Tensor, dim: int, index: Tensor, source: Tensor | None) -> Dim:
    """The size of the axis, once the source fits. A scalar counts as a vector of one element."""
    shape = x.shape or (1,)
    axis, count = axis_of(dim, len(shape)), prod(index.ranked(0, 1))
    if source is not None:
        same_shape(ctx, source.shape or (1,), replaced(shape, axis, count), _SLICES)
    return shape[axis]


def _has_empty_slices(x: Tensor, dim: int) -> Cond:
    return x.rank > 1 and is_empty(replaced(x.shape, axis_of(dim, x.rank)))


@aten("index_copy index_copy_", f"({_AT}, Tensor source)", traits=_CHECKS)
def aten_index_copy(ctx: Context, self: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    size = _indexed_size(ctx, self, dim, index, source)
    require_indices(ctx, index, size, least=0, unless=_has_empty_slices(self, dim))
    return self.like()


@aten("index_add index_add_", f"({_AT}, Tensor source, Number alpha = 1)", traits=_CHECKS)
def aten_index_add(ctx: Context, self: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    source.ranked(self.rank)
    size = _indexed_size(ctx, self, dim, index, source)
    require_indices(ctx, index, size, least=0, unless=self.rank > 1 and is_empty(self.shape))
    return self.like()


@aten(
    "index_reduce index_reduce_",
    f"({_AT}, Tensor source, str reduce, bool include_self = true)",
    traits=_CHECKS,
)
def aten_index_reduce(
    ctx: Context, self: Tensor, dim: int, index: Tensor, source: Tensor
) -> Tensor:
    source.ranked(self.rank)
    require_indices(ctx, index, _indexed_size(ctx, self, dim, index, source), least=0)
    return self.like()


@aten("index_fill.int_Scalar index_fill_.int_Scalar", f"({_AT}, Number value)", traits=_CHECKS)
@aten("index_fill.int_Tensor index_fill_.int_Tensor", f"({_AT}, Tensor value)", traits=_CHECKS)
def aten_index_fill(ctx: Context, self: Tensor, dim: int, index: Tensor, value: Tensor) -> Tensor:
    value.ranked(0)
    size = _indexed_size(ctx, self, dim, index, None)
    require_indices(ctx, index, size, unless=_has_empty_slices(self, dim))
    return self.like()


@aten(
    "put put_",
    "(Tensor self, Tensor index, Tensor source, bool accumulate = false)",
    traits=_CHECKS,
)
def aten_put(ctx: Context, self: Tensor, index: Tensor, source: Tensor) -> Tensor:
    ctx.require_equal(index.numel, source.numel, "each index has one update")
    require_indices(ctx, index, self.numel)
    return self.like()

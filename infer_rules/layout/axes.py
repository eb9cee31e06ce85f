"""Axes that may be known only at run time. The rank stays definite, and each size is a choice."""

from collections.abc import Sequence

from constraints import Cond, Dim, all_of, any_of, eq, implies, ne, select, total
from infer_rules import Context, Shape, ShapeError, axes_of


def are_constant(dims: Sequence[Dim]) -> bool:
    return all(type(dim) is int for dim in dims)


def marked(ctx: Context, axes: Sequence[Dim], rank: int, *, repeats: bool = False) -> list[Cond]:
    """For each axis of a tensor, the condition that it is among `axes`."""
    if are_constant(axes):
        found = axes_of(axes, rank, repeats=repeats)
        return [axis in found for axis in range(rank)]
    if rank == 0 or (len(axes) > rank and not repeats):
        raise ShapeError(f"it names more axes than a tensor of rank {rank} has")
    for axis in axes:
        ctx.require((axis >= -rank) & (axis < rank), "the axis is in range")
    if not repeats:
        ctx.require(are_distinct(axes, rank), "no axis stands twice")
    return [any_of(eq(a, axis) | eq(a, axis - rank) for a in axes) for axis in range(rank)]


def are_distinct(axes: Sequence[Dim], rank: int) -> Cond:
    return len(axes) <= rank and all_of(
        ne(a, b) & ne(a, b + rank) & ne(a + rank, b) for i, a in enumerate(axes) for b in axes[:i]
    )


def size_at(shape: Shape, marks: Sequence[Cond]) -> Dim:
    """The size on the one marked axis."""
    size = shape[-1]
    for dim, mark in zip(shape[-2::-1], marks[-2::-1], strict=True):
        size = select(mark, dim, size)
    return size


def with_size(shape: Shape, marks: Sequence[Cond], size: Dim) -> Shape:
    """The shape with this size on every marked axis."""
    return tuple([select(mark, size, dim) for dim, mark in zip(shape, marks, strict=True)])


def require_where(ctx: Context, marks: Sequence[Cond], holds: Sequence[Cond], reason: str) -> None:
    for mark, condition in zip(marks, holds, strict=True):
        ctx.require(implies(mark, condition), reason)


def without_marked(ctx: Context, shape: Shape, axes: Sequence[Dim], marks: list[Cond]) -> Shape:
    """The shape without the marked axes. An axis that stands twice goes once."""
    if are_constant(axes):
        return tuple([dim for dim, mark in zip(shape, marks, strict=True) if not mark])
    ctx.assume(are_distinct(axes, len(shape)), "no axis stands twice")
    result = []
    for position in range(len(shape) - len(axes)):
        size = shape[position + len(axes)]
        for skipped in reversed(range(len(axes))):
            gone = _count(marks[: position + skipped + 1])
            size = select(gone <= skipped, shape[position + skipped], size)
        result.append(size)
    return tuple(result)


def with_ones(shape: Shape, marks: Sequence[Cond]) -> Shape:
    """A longer shape that has 1 on its marked axes, and these sizes on the others."""
    result = []
    for position, mark in enumerate(marks):
        source = position - _count(marks[:position])
        size = size_at(shape, [eq(source, axis) for axis in range(len(shape))]) if shape else 1
        result.append(select(mark, 1, size))
    return tuple(result)


def _count(marks: Sequence[Cond]) -> Dim:
    return total(select(mark, 1, 0) for mark in marks)

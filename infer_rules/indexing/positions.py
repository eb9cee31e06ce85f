"""Positions along an axis: those that an index may name, and the elements that stand there."""

from collections.abc import Sequence

from constraints import Cond, Dim, DimExpr, eq, maximum, select
from infer_rules import Context, Item, Shape, Tensor
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.probes import is_probed
from infer_rules.indexing.progression import even_step
from infer_rules.indexing.spans import from_front

MAX_CHOICES = 8  # a symbolic index chooses among no more elements than this


def require_indices(
    ctx: Context,
    index: Tensor,
    size: Dim,
    reason: str = "the indices lie within the axis",
    *,
    least: Dim | None = None,
    unless: Cond = False,
    checked: bool = True,
) -> None:
    """Require `least <= i < size` of every element of the index, as far as they are known.

    By default an index may count from the end. `unless` says when the runtime does not look. This
    also gives an input its range in the contract. If the runtime reads past the table and fails on
    nothing, the index is not `checked`: it then has that range, and nothing is required.
    """
    if unless is True or not (checked or is_probed(index)):
        return
    first = len(ctx.statements)
    _require_within(ctx, index, size, reason, least, unless)
    ctx.statements[first:] = [stated._replace(is_index=True) for stated in ctx.statements[first:]]


def _require_within(
    ctx: Context, index: Tensor, size: Dim, reason: str, least: Dim | None, unless: Cond
) -> None:
    if index.data is not None:
        require_positions(ctx, index.data, size, reason, least=least, unless=unless)
        if None not in index.data:
            return
    if index.extremes is not None:
        low, high = index.extremes
        fits = (high < size) & (low >= (-size if least is None else least))
    else:
        fits = size >= 1 if least is None else size > least
    if fits is not True:
        ctx.require(unless | is_empty(index.shape) | fits, reason)


def require_positions(
    ctx: Context,
    positions: Sequence[Item],
    size: Dim,
    reason: str = "the indices lie within the axis",
    *,
    least: Dim | None = None,
    unless: Cond = False,
) -> None:
    """`require_indices` for single numbers, of which some may be unknown."""
    constants = [item for item in positions if isinstance(item, int)]
    outermost: list[Dim] = [min(constants), max(constants)] if len(constants) > 2 else [*constants]
    outermost += [item for item in positions if isinstance(item, DimExpr)]
    for position in dict.fromkeys(outermost):
        if least is not None:
            fits = (position >= least) & (position < size)
        elif isinstance(position, int):
            fits = size > max(position, -1 - position)
        else:
            fits = (position >= -size) & (position < size)
        if fits is False and unless is False:
            reason = f"{reason}, but {position} is out of range for size {size}"
        ctx.require(unless | fits, reason)


def column_length(ctx: Context, index: Tensor) -> Dim:
    """The length of a vector, which may come as a matrix of one column."""
    count, *width = index.ranked(1, 2)
    for size in width:
        ctx.require_equal(size, 1, "an index of rank 2 is one column")
    return count


def require_not_negative(ctx: Context, x: Tensor, reason: str, unless: Cond = False) -> None:
    for item in dict.fromkeys(x.data or ()):
        if isinstance(item, int | DimExpr):
            ctx.require(unless | (item >= 0), reason)
    if x.data is None and x.extremes is not None:
        ctx.require(unless | is_empty(x.shape) | (x.extremes[0] >= 0), reason)


def greatest(x: Tensor) -> Dim | None:
    """The greatest element, if it is known. It has no meaning for an empty tensor."""
    dims = [item for item in x.data or () if isinstance(item, int | DimExpr)]
    if x.data and len(dims) == len(x.data):
        return maximum(*dims)
    return None if x.extremes is None else x.extremes[1]


def chosen(items: Sequence[Item], position: Item) -> Item:
    """`items[position]`, for a position that may be symbolic or count from the end."""
    count = len(items)
    if isinstance(position, int):
        return items[position] if -count <= position < count else None
    if count and items.count(items[0]) == count:
        return items[0]
    dims = [item for item in items if isinstance(item, int | DimExpr)]
    if isinstance(position, DimExpr) and count > 2 and (step := even_step(items)) is not None:
        return dims[0] + from_front(count, position) * step
    if not isinstance(position, DimExpr) or not 0 < len(dims) == count <= MAX_CHOICES:
        return None
    result = dims.pop()
    for i, dim in reversed(list(enumerate(dims))):
        result = select(eq(position, i) | eq(position, i - count), dim, result)
    return result


def offset_of(shape: Shape, index: Sequence[Item]) -> int | None:
    """Where an index stands in flat contents, if it is constant and in range."""
    offset = 0
    for position, size in zip(index, shape, strict=True):
        if not (isinstance(position, int) and isinstance(size, int) and -size <= position < size):
            return None
        offset = offset * size + position % size
    return offset


def element(x: Tensor, index: Sequence[Item]) -> Item:
    """x's element at an index, in which one position may be symbolic."""
    if x.data is None:
        return None
    if (offset := offset_of(x.shape, index)) is not None:
        return x.data[offset]
    open_axes = [axis for axis, position in enumerate(index) if not isinstance(position, int)]
    if len(open_axes) != 1:
        return None
    (axis,) = open_axes
    size = x.shape[axis]
    if not isinstance(size, int) or (size > MAX_CHOICES and size != len(x.data)):
        return None
    offsets = [offset_of(x.shape, (*index[:axis], i, *index[axis + 1 :])) for i in range(size)]
    return chosen([None if at is None else x.data[at] for at in offsets], index[axis])

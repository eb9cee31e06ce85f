"""What is known of a tensor's elements, and what stays known when an op only moves them."""

from collections.abc import Callable, Sequence

from constraints import Cond, Dim, DimExpr, maximum, minimum, select
from infer_rules import Item, Shape, Tensor
from infer_rules.core.contents import MAX_CONTENTS, Index, picked
from infer_rules.indexing.progression import Extremes, shuffled

Source = Callable[[Index], Sequence[int]]

_MAX_COMPARED = 4  # the least of many formulas is no longer readable


def extremes_of(x: Tensor) -> tuple[Dim, Dim] | None:
    """The least and greatest element, as the tensor states them or as its contents show."""
    if x.extremes or not x.data or x.dtype.is_float or len(x.data) > MAX_CONTENTS:
        return x.extremes
    items = list(dict.fromkeys(x.data))
    numbers = [item for item in items if isinstance(item, int)]
    formulas = [item for item in items if isinstance(item, DimExpr)]
    if len(numbers) + len(formulas) < len(items) or len(formulas) > _MAX_COMPARED:
        return None
    ends = (min(numbers), max(numbers)) if numbers else ()
    return minimum(*ends, *formulas), maximum(*ends, *formulas)


def joined_extremes(parts: Sequence[tuple[Cond, Extremes]]) -> Extremes | None:
    """The extremes of several parts together. Each counts only where its condition holds."""
    if not 0 < len(parts) <= _MAX_COMPARED:
        return None
    (any_before, (lo, hi)), *rest = sorted(parts, key=lambda part: part[0] is not True)
    for present, (least, most) in rest:
        lo = select(present, select(any_before, minimum(lo, least), least), lo)
        hi = select(present, select(any_before, maximum(hi, most), most), hi)
        any_before = any_before | present
    return lo, hi


def uniform_item(x: Tensor) -> Item:
    """The value that all elements are known to have."""
    if x.extremes is not None and x.extremes[0] == x.extremes[1]:
        return x.extremes[0]
    if x.data and x.data.count(x.data[0]) == len(x.data):
        return x.data[0]
    return None


def drawn_from(x: Tensor, shape: Shape, data: Sequence[Item] | None = None) -> Tensor:
    """A tensor of some of x's elements. Only equal extremes are sure to be among them."""
    uniform = data is None and x.extremes is not None and x.extremes[0] == x.extremes[1]
    return Tensor(shape, x.dtype, data, x.extremes if uniform else None)


def all_moved(x: Tensor, shape: Shape, source: Source) -> Tensor:
    """A result that holds every element of x, unless it is empty, and nothing else."""
    if x.data is None:
        return shuffled(x, shape)
    result = picked(x, shape, source)
    return result if result.data is not None else Tensor(shape, x.dtype, None, extremes_of(x))


def some_moved(x: Tensor, shape: Shape, source: Source) -> Tensor:
    """A result that holds some of the elements of x, and nothing else."""
    if shape == x.shape:
        return all_moved(x, shape, source)
    return drawn_from(x, shape) if x.data is None else picked(x, shape, source)


def any_order(x: Tensor, shape: Shape) -> Tensor:
    """Like `all_moved`, where it is not known which element goes where."""
    return Tensor(shape, x.dtype, None, extremes_of(x))

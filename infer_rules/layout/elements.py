"""What is known of the elements after an op that only moves them."""

from collections.abc import Callable, Sequence

from constraints import Dim, DimExpr, maximum, minimum
from infer_rules import Shape, Tensor
from infer_rules.core.contents import MAX_CONTENTS, Index, picked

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


def all_moved(x: Tensor, shape: Shape, source: Source) -> Tensor:
    """A result that holds every element of x, unless it is empty, and nothing else."""
    if x.data is None:
        return Tensor(shape, x.dtype, None, x.extremes)
    result = picked(x, shape, source)
    return result if result.data is not None else Tensor(shape, x.dtype, None, extremes_of(x))


def some_moved(x: Tensor, shape: Shape, source: Source) -> Tensor:
    """A result that holds some of the elements of x, and nothing else."""
    if shape == x.shape:
        return all_moved(x, shape, source)
    if x.extremes and x.extremes[0] == x.extremes[1] and x.data is None:
        return Tensor(shape, x.dtype, None, x.extremes)
    return picked(x, shape, source)


def any_order(x: Tensor, shape: Shape) -> Tensor:
    """Like `all_moved`, where it is not known which element goes where."""
    return Tensor(shape, x.dtype, None, extremes_of(x))

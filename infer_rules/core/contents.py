"""Following the elements of small tensors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import TypeGuard

from constraints import Dim
from infer_rules.core.values import Item, Shape, Tensor

MAX_CONTENTS = 128  # rules compute no more elements than this; a constant may bring more

Index = tuple[int, ...]


def is_small(shape: Sequence[Dim]) -> TypeGuard[tuple[int, ...]]:
    """Whether a result of this shape is constant and small enough to follow its elements."""
    count = 1
    for dim in shape:
        if not isinstance(dim, int):
            return False
        count *= max(dim, 1)
    return count <= MAX_CONTENTS


def indices(shape: Sequence[int]) -> Iterator[Index]:
    """Every index, in the order of flat contents."""
    return product(*map(range, shape))


def item_at(x: Tensor, index: Sequence[int]) -> Item:
    """One element. The index counts from the front, and broadcasts against the tensor."""
    if not x.data:
        return None
    offset = 0
    for position, dim in zip(index[len(index) - len(x.shape) :], x.shape, strict=True):
        assert isinstance(dim, int)
        offset = offset * dim + (position if dim != 1 else 0)
    return x.data[offset]


def picked(x: Tensor, shape: Shape, source: Callable[[Index], Sequence[int]]) -> Tensor:
    """A tensor whose element at each index is x's at `source(index)`."""
    if x.data is None or not is_small(shape):
        return Tensor(shape, x.dtype)
    return Tensor(shape, x.dtype, [item_at(x, source(index)) for index in indices(shape)])


def stretched(x: Tensor, shape: tuple[int, ...]) -> Sequence[Item]:
    """The elements of x broadcast to a small shape, with None for those not known."""
    if x.data is not None and x.shape == shape:
        return x.data
    return [item_at(x, index) for index in indices(shape)]

"""Evenly spaced integers, whose extremes survive a slice."""

from collections.abc import Iterable

from constraints import Dim, select
from infer_rules import DType, Tensor
from infer_rules.core.contents import is_small
from infer_rules.core.values import DimMap


class Progression(Tensor):
    """An integer tensor whose elements, in their flat order, are a constant step apart.

    Only a reshape and a slice keep that. Whatever else a rule derives from it is a plain tensor.
    """

    __slots__ = ("first", "last", "step")

    def __init__(
        self, shape: Iterable[Dim], dtype: DType, first: Dim, last: Dim, step: int
    ) -> None:
        super().__init__(shape, dtype, None, (first, last) if step > 0 else (last, first))
        self.first, self.last, self.step = first, last, step
        self._identify(self.shape, dtype, first, last, step)

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        return Progression(shape, self.dtype, self.first, self.last, self.step)

    def mapped(self, change: DimMap) -> Tensor:
        shape = [dim if isinstance(dim, int) else change(dim) for dim in self.shape]
        changed = Progression(shape, self.dtype, change(self.first), change(self.last), self.step)
        return self if changed == self else changed


def integer_range(
    first: Dim, step: Dim, count: Dim, dtype: DType, last: Dim | None = None
) -> Tensor:
    """`last` is a shorter formula for the last element, which need only hold if there is one."""
    shape = (count,)
    if last is None:
        last = first + (count - 1) * step
    if isinstance(step, int) and not is_small(shape):
        return Progression(shape, dtype, first, last, step)
    extremes = select(step >= 0, first, last), select(step >= 0, last, first)
    if not is_small(shape):
        return Tensor(shape, dtype, None, extremes)
    items = [first + i * step for i in range(shape[0])]
    return Tensor(shape, dtype, items, extremes if items else None)

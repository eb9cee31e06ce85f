"""Integer tensors that follow a pattern, so that their elements are known at any size.

`arange(n)[:, None] - arange(m)` is a `Progression` with the steps (1, -1). Its absolute value is
no longer evenly spaced, but it is `Consecutive`. A rule that knows neither class sees the extremes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from operator import mul
from typing import TypeAlias

from constraints import Dim, select, total
from infer_rules import DType, Shape, Tensor
from infer_rules.core.contents import indices, is_small
from infer_rules.core.values import DimMap

Extremes: TypeAlias = tuple[Dim, Dim]


def _changed(dims: Iterable[Dim], change: DimMap) -> tuple[Dim, ...]:
    return tuple([dim if isinstance(dim, int) else change(dim) for dim in dims])


class Consecutive(Tensor):
    """It holds every integer between its extremes, in an order that is not known."""

    __slots__ = ()

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        return Consecutive(shape, self.dtype, None, self.extremes)

    def mapped(self, change: DimMap) -> Tensor:
        plain = super().mapped(change)
        return self if plain is self else Consecutive(plain.shape, self.dtype, None, plain.extremes)


class Progression(Tensor):
    """The element at an index is `first` plus the index times `steps`, axis by axis."""

    __slots__ = ("first", "steps")
    extremes: Extremes

    def __init__(
        self, shape: Shape, dtype: DType, first: Dim, steps: Sequence[Dim], extremes: Extremes
    ) -> None:
        super().__init__(shape, dtype, None, extremes)
        self.first = first
        self.steps = tuple([0 if n == 1 else step for n, step in zip(shape, steps, strict=True)])
        self._identify(self.shape, dtype, first, self.steps, extremes)

    def moved(self, shape: Shape, steps: Sequence[Dim]) -> Progression:
        """The same numbers in another layout."""
        return Progression(shape, self.dtype, self.first, steps, self.extremes)

    def steps_in(self, shape: Shape) -> Shape | None:
        """The steps after broadcasting, or None if an axis that varies may be stretched."""
        for size, step, wanted in zip(
            self.shape[::-1], self.steps[::-1], shape[::-1], strict=False
        ):
            if step != 0 and size != wanted:
                return None
        return (0,) * (len(shape) - self.rank) + self.steps

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        shape = tuple(shape)
        sizes = [size for size in self.shape if size != 1]
        steps = [step for size, step in zip(self.shape, self.steps, strict=True) if size != 1]
        if sizes == [size for size in shape if size != 1]:
            left = iter(steps)
            return self.moved(shape, [0 if size == 1 else next(left) for size in shape])
        unit = steps[-1] if steps else 0
        if steps == _flat_steps(sizes, unit):
            return self.moved(shape, _flat_steps(shape, unit))
        return shuffled(self, shape)

    def mapped(self, change: DimMap) -> Tensor:
        first, lo, hi = _changed((self.first, *self.extremes), change)
        shape, steps = _changed(self.shape, change), _changed(self.steps, change)
        fields = shape, self.dtype, first, steps, (lo, hi)
        return self if fields == self._fields else Progression(*fields)


def _flat_steps(shape: Sequence[Dim], unit: Dim) -> list[Dim]:
    """The steps of a tensor whose elements, in their flat order, are `unit` apart."""
    return [unit * prod(shape[axis + 1 :]) for axis in range(len(shape))]


def spacing(x: Tensor) -> int | None:
    """A number g such that x holds just the numbers that are g apart between its extremes."""
    if not isinstance(x, Progression):
        uniform = x.extremes is not None and x.extremes[0] == x.extremes[1]
        return 1 if uniform or isinstance(x, Consecutive) else None
    gaps = {abs(step) for step in x.steps if step != 0}
    if len(gaps) > 1:
        unit = x.steps[-1]
        gaps = {abs(unit)} if list(x.steps) == _flat_steps(x.shape, unit) else set()
    gap = gaps.pop() if gaps else None
    return gap if isinstance(gap, int) and gap else None


def shuffled(x: Tensor, shape: Shape) -> Tensor:
    """All the numbers of a tensor without listed contents, in places that are not known."""
    keeps = type(x) is not Tensor and spacing(x) == 1
    return (Consecutive if keeps else Tensor)(shape, x.dtype, None, x.extremes)


def retyped(x: Tensor, dtype: DType) -> Tensor:
    """The pattern and the extremes of x, in an integer type that holds them."""
    if isinstance(x, Progression):
        return Progression(x.shape, dtype, x.first, x.steps, x.extremes)
    return (Consecutive if isinstance(x, Consecutive) else Tensor)(x.shape, dtype, None, x.extremes)


def progression(
    shape: Shape, dtype: DType, first: Dim, steps: Sequence[Dim], extremes: Extremes | None = None
) -> Tensor:
    """A progression in its simplest form. `extremes` may give shorter formulas for those."""
    if is_small(shape):
        items = [total([first, *map(mul, index, steps)]) for index in indices(shape)]
        return Tensor(shape, dtype, items)
    spans = [(n - 1) * step for n, step in zip(shape, steps, strict=True)]
    if all(span == 0 for span in spans):
        return Tensor(shape, dtype, None, (first, first))
    if extremes is None:
        ends = [_ordered(0, span, step) for span, step in zip(spans, steps, strict=True)]
        extremes = first + total([lo for lo, _ in ends]), first + total([hi for _, hi in ends])
    return Progression(shape, dtype, first, steps, extremes)


def _ordered(first: Dim, last: Dim, step: Dim) -> Extremes:
    return select(step >= 0, first, last), select(step >= 0, last, first)


def as_progression(x: Tensor) -> Progression | None:
    """x as a progression, if it is uniform or its listed contents are evenly spaced."""
    if isinstance(x, Progression):
        return x
    if not x.dtype.is_integer:
        return None
    if x.extremes is not None and x.extremes[0] == x.extremes[1]:
        return Progression(x.shape, x.dtype, x.extremes[0], (0,) * x.rank, x.extremes)
    if not x.data or (step := even_step(x.data)) is None:
        return None
    first, last = x.data[0], x.data[-1]
    assert isinstance(first, Dim) and isinstance(last, Dim)
    steps = _flat_steps(x.shape, step)
    return Progression(x.shape, x.dtype, first, steps, _ordered(first, last, step))


def even_step(items: Sequence[object]) -> Dim | None:
    """The difference between neighbours, if the items are integers and it is always the same."""
    first, second = items[0], items[1 % len(items)]
    if not (isinstance(first, Dim) and isinstance(second, Dim)):
        return None
    step = second - first
    if isinstance(first, int) and isinstance(step, int) and step:
        return step if [*items] == [*range(first, first + step * len(items), step)] else None
    return step if all(item == first + i * step for i, item in enumerate(items)) else None


def integer_range(
    first: Dim, step: Dim, count: Dim, dtype: DType, last: Dim | None = None
) -> Tensor:
    """`last` is a shorter formula for the last element, which need only hold if there is one."""
    shape = (count,)
    extremes = _ordered(first, first + (count - 1) * step if last is None else last, step)
    if not is_small(shape):
        return Progression(shape, dtype, first, (step,), extremes)
    items = [first + i * step for i in range(shape[0])]
    return Tensor(shape, dtype, items, extremes if items else None)

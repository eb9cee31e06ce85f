"""Masks that compare evenly spaced numbers, such as `arange(n) < k`, and what they select."""

from __future__ import annotations

from collections.abc import Iterable
from math import prod

from constraints import Dim, maximum, minimum, select
from infer_rules import DType, Shape, Tensor
from infer_rules.core.values import DimMap
from infer_rules.elementwise.patterns import Pattern, broadcast_progressions, linear
from infer_rules.indexing.progression import Extremes, Progression, spacing


class Threshold(Tensor):
    """A boolean tensor that is true where `margin` is 0 or more."""

    __slots__ = ("margin",)

    def __init__(self, margin: Progression) -> None:
        super().__init__(margin.shape, DType.BOOL)
        self.margin = margin
        self._identify(margin)

    def like(self, dtype: DType | None = None) -> Tensor:
        return Tensor(self.shape, dtype or self.dtype)

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        return _where_reached(self.margin.reshaped(shape))

    def mapped(self, change: DimMap) -> Tensor:
        margin = self.margin.mapped(change)
        return self if margin is self.margin else _where_reached(margin)

    def negated(self) -> Tensor:
        margin = linear(-1)(self.shape, self.margin)
        assert margin is not None
        return _where_reached(margin, 1)

    def true_count(self) -> Dim | None:
        """How many elements are true, if the margin varies along one axis."""
        axes = [axis for axis, step in enumerate(self.margin.steps) if step != 0]
        if len(axes) != 1 or (gap := spacing(self.margin)) is None:
            return None
        others = list(self.shape)
        size = others.pop(axes[0])
        return prod(others) * minimum(size, maximum(0, self.margin.extremes[1] // gap + 1))


def _where_reached(x: Tensor, least: int = 0) -> Tensor:
    """The mask `x >= least`."""
    if not isinstance(x, Progression):
        return Tensor(x.shape, DType.BOOL)
    if least:
        lo, hi = x.extremes
        x = Progression(x.shape, x.dtype, x.first - least, x.steps, (lo - least, hi - least))
    return Threshold(x)


def comparison(sign: int, least: int) -> Pattern:
    """The mask `sign * (x - y) >= least`."""
    difference = linear(sign, -sign)

    def pattern(shape: Shape, x: Tensor, y: Tensor) -> Tensor | None:
        margin = difference(shape, x, y)
        return margin and _where_reached(margin, least)

    return pattern


def selected_extremes(shape: Shape, mask: Threshold, x: Tensor, y: Tensor) -> Extremes | None:
    """The extremes of `where(mask, x, y)`, if x and y are linear in the mask's margin."""
    found = broadcast_progressions(shape, (mask.margin, x, y))
    if found is None or (gap := spacing(found[0])) is None:
        return None
    margin, if_true, if_false = found
    lo, hi = margin.extremes
    # The margins on the two sides of the threshold. A side may turn out to have none.
    above = _image(if_true, margin, (maximum(lo, lo % gap), hi))
    below = _image(if_false, margin, (lo, minimum(hi, lo % gap - gap)))
    if above is None or below is None:
        return None
    least, most = (
        select(lo >= 0, a, select(hi < 0, b, pick(a, b)))
        for a, b, pick in zip(above, below, (minimum, maximum), strict=True)
    )
    return least, most


def _image(x: Progression, margin: Progression, span: Extremes) -> Extremes | None:
    """The extremes of x among the places where the margin lies in the span."""
    pairs = list(zip(x.steps, margin.steps, strict=True))
    rise, run = next(pair for pair in pairs if pair[1] != 0)
    if not (isinstance(rise, int) and isinstance(run, int)):
        return None
    if any(ours * run != theirs * rise for ours, theirs in pairs):
        return None
    a, b = (x.first + (end - margin.first) * rise // run for end in span)
    return (a, b) if rise * run >= 0 else (b, a)

"""Arithmetic on whole tensors that follow a pattern, where their extremes alone say too little.

Each function takes the result's shape and the operands. It gives the result, or None if the
operands have no pattern that it can use.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from constraints import Dim, eq, maximum, minimum, select
from infer_rules import Shape, Tensor
from infer_rules.indexing.progression import (
    Consecutive,
    Progression,
    as_progression,
    progression,
    spacing,
)
from infer_rules.layout.elements import uniform_item

Pattern: TypeAlias = Callable[..., Tensor | None]


def broadcast_progressions(shape: Shape, operands: Sequence[Tensor]) -> list[Progression] | None:
    """All the operands as progressions of this shape."""
    found = []
    for x in operands:
        if (even := as_progression(x)) is None or (steps := even.steps_in(shape)) is None:
            return None
        found.append(even if even.shape == shape else even.moved(shape, steps))
    return found


def _scaled(x: Progression, factor: Dim) -> Progression | None:
    if factor == 1:
        return x
    lo, hi = x.extremes
    rises = factor >= 0
    if rises is not True and (factor <= 0) is not True:
        return None
    ends = (lo * factor, hi * factor) if rises is True else (hi * factor, lo * factor)
    return Progression(x.shape, x.dtype, x.first * factor, [s * factor for s in x.steps], ends)


def _added(a: Progression, b: Progression) -> Tensor:
    pairs = list(zip(a.steps, b.steps, strict=True))
    # The ends of the two stand at one index unless the steps of some axis pull apart.
    meet = all((x * y >= 0) is True for x, y in pairs)
    ends = (a.extremes[0] + b.extremes[0], a.extremes[1] + b.extremes[1]) if meet else None
    return progression(a.shape, a.dtype, a.first + b.first, [x + y for x, y in pairs], ends)


def linear(*signs: int) -> Pattern:
    """The sum of one or two operands, each with its sign."""

    def pattern(shape: Shape, *operands: Tensor) -> Tensor | None:
        if (found := broadcast_progressions(shape, operands)) is None:
            return None
        first, *rest = map(_scaled, found, signs)
        assert first is not None
        return _added(first, rest[0]) if rest and rest[0] else first

    return pattern


def product(shape: Shape, x: Tensor, y: Tensor) -> Tensor | None:
    if (found := broadcast_progressions(shape, (x, y))) is None:
        return None
    for varying, factor in found, found[::-1]:
        if all(step == 0 for step in factor.steps):
            return _scaled(varying, factor.first)
    return None


def absolute(shape: Shape, x: Tensor) -> Tensor | None:
    if x.extremes is None or (gap := spacing(x)) is None:
        return None
    lo, hi = x.extremes
    if (lo >= 0) is True:
        return x
    if (hi <= 0) is True and isinstance(x, Progression):
        return _scaled(x, -1)
    nearest = minimum(lo % gap, -lo % gap)  # to 0, among numbers that lie on both sides of it
    ends = maximum(lo, -hi, nearest), maximum(-lo, hi)
    return (Consecutive if gap == 1 else Tensor)(shape, x.dtype, None, ends)


def remainder(shape: Shape, x: Tensor, y: Tensor) -> Tensor | None:
    """The remainder that has the sign of the divisor."""
    divisor = uniform_item(y)
    if x.extremes is None or not isinstance(divisor, Dim) or divisor == 0:
        return None
    lo, hi = x.extremes
    if ((lo >= 0) & (hi < divisor)) is True:
        return x if x.shape == shape else None
    gap = spacing(x)
    if gap is None or (divisor >= 0) is not True or divisor % gap != 0:
        return None
    divisor = maximum(divisor, 1)  # an empty tensor may be divided by 0
    least = lo % gap
    most = divisor - gap + least
    if lo == 0 or eq(lo % divisor, least) is True:
        ends = least, minimum(least + hi - lo, most)
        return (Consecutive if gap == 1 else Tensor)(shape, x.dtype, None, ends)
    reach = lo % divisor + hi - lo  # the last remainder, had it not wrapped around
    return Tensor(
        shape, x.dtype, None, (select(reach > most, least, lo % divisor), minimum(reach, most))
    )


def truncating_remainder(shape: Shape, x: Tensor, y: Tensor) -> Tensor | None:
    return remainder(shape, x, y) if x.extremes and (x.extremes[0] >= 0) is True else None

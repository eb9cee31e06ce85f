"""From a float that was computed from sizes to a whole number.

The answer is a formula where rounding errors cannot change it, and the range in which they cannot
is an assumption. Otherwise it is a fresh symbol between the numbers that they may lead to. So
`round(h * (224/h))` is 224, and `floor(h * (224/h))` is a symbol from 223 to 224.
"""

from __future__ import annotations

from collections.abc import Callable
from math import ceil, floor, isfinite, lcm, log2, trunc
from typing import NamedTuple

from constraints import (
    FLOOR,
    Atom,
    Cond,
    Dim,
    DimExpr,
    Rewriter,
    all_of,
    ceildiv,
    divisible,
    eq,
    evaluate,
    implies,
    isqrt,
    maximum,
    quotient,
    select,
    symbol_names,
    truncdiv,
)
from infer_rules import Context, DType
from infer_rules.core.computed_floats import Computed, Estimate, Ratio, Root
from infer_rules.core.corners import leaves_usual_sizes
from infer_rules.elementwise import estimates, ratios
from infer_rules.elementwise.floats import ALL_PRECISIONS, LEAST_RANGE
from infer_rules.elementwise.integers import common_factor, within

_SMALL = "a computed size is too small for rounding errors to change it"
_ROUNDED = "a size that is computed in floats"
_WHOLE = "a quotient that is whole is not rounded"
_GREATEST_FLOAT16 = 65504
_ERROR_PARTS = 2**20


class Direction(NamedTuple):
    """One way to round, on each kind of number."""

    of_constant: Callable[[float], int]
    of_ratio: Callable[[Dim, Dim], Dim]
    steps_at_halves: bool = False


def _half_to_even(numerator: Dim, denominator: Dim) -> Dim:
    raised, step = 2 * numerator + denominator, 2 * denominator
    return raised // step - select(divisible(raised + step, 2 * step), 1, 0)


def _half_up(numerator: Dim, denominator: Dim) -> Dim:
    return (2 * numerator + denominator) // (2 * denominator)


DOWN = Direction(floor, lambda top, bottom: top // bottom)
UP = Direction(ceil, ceildiv)
TO_ZERO = Direction(trunc, truncdiv)
TO_EVEN = Direction(round, _half_to_even, steps_at_halves=True)
# C rounds like this, for a number that is not negative.
HALF_UP = Direction(lambda x: floor(x + 0.5), _half_up, steps_at_halves=True)


def whole(ctx: Context, dtype: DType, x: float | Computed, direction: Direction) -> Dim | None:
    """The whole number that the float is rounded to, or None if nothing is known of it."""
    if not isinstance(x, Computed):
        return direction.of_constant(x) if isfinite(x) else None
    if isinstance(x, Ratio) and (formula := _of_ratio(ctx, dtype, x, direction)) is not None:
        return formula
    if isinstance(x, Root):
        return _of_root(ctx, x.radicand, direction) if assume_finite(ctx, x.radicand) else None
    estimate = estimates.estimated(x, dtype)
    if estimate is None or not assume_finite(ctx, estimate):
        return None
    least, most, unrounded = outcomes(ctx, estimate, direction)
    size = ctx.fresh("rounded", _ROUNDED, least, most)
    if unrounded is not False:
        plain = eq(size, direction.of_ratio(estimate.numerator, estimate.denominator))
        ctx.bound(implies(unrounded, plain), _WHOLE)
    elif isinstance(size, DimExpr) and (meant := _meant_quotient(estimate)) is not None:
        _bound_where_whole(ctx, estimate, size, meant)
    return size


def _meant_quotient(x: Estimate) -> Dim | None:
    """What the ratio is if the divisions in it leave no remainder: `7*b*(h//7) / h` gives `b`."""
    if isinstance(x.numerator, int) or isinstance(x.denominator, int):
        return None
    steps: dict[Atom, int] = {}
    for atom in *x.numerator.children, *x.denominator.children:
        if atom.kind is FLOOR and isinstance(divisor := atom.args[1], int):
            steps |= {size: lcm(steps.get(size, 1), divisor) for size in atom.symbols}
    multiples = Rewriter({size.name: step * size.expr for size, step in steps.items()})
    bottom = multiples(x.denominator)
    meant = None if bottom == 0 else quotient(multiples(x.numerator), bottom)
    return meant if meant is None or symbol_names(meant).isdisjoint(a.name for a in steps) else None


def _bound_where_whole(ctx: Context, x: Estimate, size: Dim, meant: Dim) -> None:
    """Other ops may require the divisions to be exact. Then the store can drop the symbol."""
    unrounded = all_of(eq(remainder, 0) for remainder in x.remainders)
    is_zero = not x.absolute and eq(meant, 0)
    is_whole = eq(x.numerator, meant * x.denominator) & (unrounded | is_zero)
    if is_whole is not False and ctx.assume_limit(_steps_fit(x), _SMALL):
        ctx.bound(implies(is_whole, eq(size, meant)), _WHOLE)


def _of_ratio(ctx: Context, dtype: DType, x: Ratio, direction: Direction) -> Dim | None:
    if direction.steps_at_halves:
        return direction.of_ratio(*x) if ratios.exact(ctx, dtype, x) else None
    if direction is not TO_ZERO:
        return ratios.whole(ctx, dtype, x, up=direction is UP)
    positive = x.numerator >= 0
    down = 0 if positive is False else ratios.whole(ctx, dtype, x, up=False)
    up = 0 if positive is True else ratios.whole(ctx, dtype, x, up=True)
    return None if down is None or up is None else select(positive, down, up)


def _of_root(ctx: Context, radicand: Estimate, direction: Direction) -> Dim:
    """A root passes the whole number k where its radicand passes k*k."""
    if direction is UP:
        ends = outcomes(ctx, radicand, UP)[:2]
        least, most = [select(end >= 1, isqrt(end - 1) + 1, 0) for end in ends]
    elif not direction.steps_at_halves:
        least, most = map(isqrt, outcomes(ctx, radicand, DOWN)[:2])
    else:  # It passes k + 1/2 where four times the radicand passes an odd square.
        ends = outcomes(ctx, radicand._replace(numerator=4 * radicand.numerator), DOWN)[:2]
        may_tie = radicand.denominator != 1
        least, most = (isqrt(ends[0] - int(may_tie)) + 1) // 2, (isqrt(ends[1]) + 1) // 2
    return ctx.fresh("rounded", _ROUNDED, least, most)


def assume_finite(ctx: Context, x: Estimate) -> bool:
    """Assume that no step divided by 0 or overflowed, and tell whether that is possible."""
    positive = all_of(divisor >= 1 for divisor in x.divisors)
    if positive is False or x.denominator == 0:
        return False
    if x.precision <= ALL_PRECISIONS[DType.FLOAT16]:
        most = int(_GREATEST_FLOAT16 / (1 + x.relative) - x.absolute)
        fits = all_of(within(numerator, -most, most) for numerator in x.numerators)
        if not ctx.assume_limit(fits, "a computed size stays in the range of float16"):
            return False
    ctx.assume(positive, "no float is divided by a size of 0, or is the root of a negative one")
    return True


def _error_below(x: Estimate, distance: float) -> Cond:
    """The condition that the error is less than so many parts of the denominator."""
    small: Cond = True
    if isinstance(x.denominator, int):
        distance -= x.absolute * x.denominator
    elif x.absolute:
        distance /= 2
        small = x.denominator <= int(distance / x.absolute)
    if distance <= 0 or not x.relative:
        return distance > 0 and small
    most = ceil(distance / x.relative) - 1
    if distance <= 1 and most:
        most = 1 << most.bit_length() - 1  # A round limit is shared by many ops.
    return small & within(x.numerator, -most, most)


def _steps_fit(x: Estimate) -> Cond:
    """The condition that the significand holds each step that is a binary fraction."""
    most = 2**x.precision
    factors = [common_factor(numerator) for numerator in x.numerators]
    odd_parts = [dim // (k & -k) for dim, k in zip(x.numerators, factors, strict=True)]
    return all_of(within(dim, -most, most) for dim in odd_parts)


def _is_usual(limit: Cond) -> bool:
    return limit if isinstance(limit, bool) else leaves_usual_sizes(limit)


def assume_sign(ctx: Context, x: Estimate) -> bool:
    """Assume that the float has the sign of its numerator, unless usual sizes break that."""
    if not x.absolute:
        return assume_finite(ctx, x)
    distance, may_be_whole = estimates.distance_to_steps(x.numerator, x.denominator)
    limit = _error_below(x, distance)
    if may_be_whole:
        limit = not x.remainders and limit & _steps_fit(x)
    return _is_usual(limit) and assume_finite(ctx, x) and ctx.assume_limit(limit, _SMALL)


class Outcomes(NamedTuple):
    """The whole numbers that an estimate may be rounded to."""

    least: Dim
    most: Dim
    unrounded: Cond = False  # Where this holds, the result is that of exact arithmetic.


def outcomes(ctx: Context, x: Estimate, direction: Direction) -> Outcomes:
    """Both ends are one formula if the errors cannot change the result. The float is finite."""
    top, bottom = x.numerator, x.denominator
    is_positive = (top >= 0) is True and not x.absolute
    if direction is TO_ZERO and is_positive:
        direction = DOWN
    if direction.steps_at_halves:
        twice, may_tip = estimates.distance_to_steps(2 * top + bottom, 2 * bottom)
        near = _error_below(x, twice / 2)
    else:
        distance, may_tip = estimates.distance_to_steps(top, bottom)
        near = _error_below(x, distance)
    if not may_tip and ctx.assume_limit(near, _SMALL):
        formula = (_half_up if direction.steps_at_halves else direction.of_ratio)(top, bottom)
        return Outcomes(formula, formula)

    unrounded = may_tip and all_of(eq(remainder, 0) for remainder in x.remainders)
    limit = near if unrounded is False else near & _steps_fit(x)
    if unrounded is True and ctx.assume_limit(limit, _SMALL):
        formula = direction.of_ratio(top, bottom)
        return Outcomes(formula, formula)
    # Narrower bounds for a symbol are worth an assumption only if no real input breaks it.
    is_near = _holds_far(limit) and ctx.assume_limit(limit, _SMALL)
    least, most = _ends(x, direction, 0 if is_near else _greatest_error(x))
    return Outcomes(maximum(least, 0) if is_positive else least, most, is_near and unrounded)


def _holds_far(limit: Cond) -> bool:
    return bool(evaluate(limit, dict.fromkeys(symbol_names(limit), LEAST_RANGE)))


def _greatest_error(x: Estimate) -> Dim:
    """The error in halves of a part of the denominator, rounded down. It holds at any size."""
    growing = 2 * abs(x.numerator) // 2 ** floor(-log2(x.relative)) if x.relative else 0
    return growing + ceildiv(2 * x.denominator * ceil(x.absolute * _ERROR_PARTS), _ERROR_PARTS)


def _ends(x: Estimate, direction: Direction, error: Dim) -> tuple[Dim, Dim]:
    """The results at both ends, if the float is less than `error + 1` half parts from its ratio."""
    top, bottom = x.numerator, x.denominator
    if direction.steps_at_halves:
        top, bottom = 2 * top + bottom, 2 * bottom
    else:
        error //= 2
    low, high = top - error, top + error
    if direction is UP:
        return ceildiv(low, bottom), high // bottom + 1
    if direction is TO_ZERO:
        return truncdiv(2 * low - 1, 2 * bottom), truncdiv(2 * high + 1, 2 * bottom)
    return (low - 1) // bottom, high // bottom

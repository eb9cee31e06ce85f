"""Arithmetic on float elements, which are constants or `Ratio`s of sizes.

What a Ratio says of its float depends on the denominator:

- a power of two: the float is the nearest one. It is exact while the numerator fits the
  significand, which is assumed only when something is computed from it.
- anything else: the float has the ratio's floor and ceiling, and keeps a margin from both. The
  margin survives adding a whole number, and at half the range it survives adding a half.

Every function gives None where it cannot vouch for the result.
"""

from __future__ import annotations

from collections.abc import Callable
from math import ceil, floor, gcd, isfinite, isnan, trunc
from typing import TypeAlias

from constraints import Cond, Dim, DimExpr, all_terms, ceildiv, divisible, select
from infer_rules import Context, DType, Ratio
from infer_rules.elementwise.floats import (
    LEAST_RANGE,
    PRECISION,
    rounded,
    scaled_formula,
    short_scale,
)
from infer_rules.elementwise.integers import within

Real: TypeAlias = float | Ratio
Rounding: TypeAlias = Callable[[Context, DType, Real], Dim | None]

_MARGIN_BITS = 2
_BEYOND_SIZES = 2.0**62


def _common_factor(*dims: Dim) -> int:
    return gcd(*[k for dim in dims for _, k in all_terms(dim)]) or 1


def _is_dyadic(x: Ratio) -> bool:
    return isinstance(x.denominator, int) and x.denominator.bit_count() == 1


def _is_whole(x: Real) -> bool:
    return x.denominator == 1 if isinstance(x, Ratio) else float(x).is_integer()


def _fits(ctx: Context, dtype: DType, dim: Dim, spare_bits: int = 0) -> bool:
    """Assume that a number fits the significand, if that leaves its symbols a useful range."""
    most = 1 << PRECISION[dtype] - spare_bits
    if isinstance(dim, DimExpr) and not (-most <= dim.lo and dim.hi <= most):
        steepest = max(abs(k) for _, k in dim.terms)
        if steepest * LEAST_RANGE > most or 2 * abs(dim.const) > most:
            return False
    return ctx.assume_limit(within(dim, -most, most), f"{dtype} holds a computed size exactly")


def _exact(ctx: Context, dtype: DType, x: Real) -> Ratio | None:
    """The very number that the float is."""
    if not isinstance(x, Ratio):
        return Ratio(*x.as_integer_ratio()) if isfinite(x) else None
    factor = _common_factor(x.numerator)
    odd_part = x.numerator // (factor & -factor)
    return x if dtype in PRECISION and _is_dyadic(x) and _fits(ctx, dtype, odd_part) else None


def _exact_pair(ctx: Context, dtype: DType, a: Real, b: Real) -> tuple[Ratio, Ratio] | None:
    x = _exact(ctx, dtype, a)
    y = x and _exact(ctx, dtype, b)
    return (x, y) if x and y else None


def _aligned(ctx: Context, dtype: DType, a: Real, b: Real) -> tuple[Dim, Dim, Dim] | None:
    """Two numerators and their common denominator, for a sum or a comparison."""
    if isinstance(a, Ratio) and not _is_dyadic(a):
        whole = _exact(ctx, dtype, b) if _is_whole(b) else None
        return whole and (a.numerator, whole.numerator * a.denominator, a.denominator)
    if isinstance(b, Ratio) and not _is_dyadic(b):
        whole = _exact(ctx, dtype, a) if _is_whole(a) else None
        return whole and (whole.numerator * b.denominator, b.numerator, b.denominator)
    if (pair := _exact_pair(ctx, dtype, a, b)) is None:
        return None
    x, y = pair
    return x.numerator * y.denominator, y.numerator * x.denominator, x.denominator * y.denominator


def quotient(ctx: Context, dtype: DType, numerator: Dim, denominator: Dim = 1) -> Real | None:
    """The float nearest to a quotient with a positive denominator."""
    if isinstance(numerator, int) and isinstance(denominator, int):
        if max(abs(numerator), denominator).bit_length() > PRECISION[DType.FLOAT64]:
            # Rounding through float64 would round twice.
            exact = abs(numerator) < 2**64 and denominator == 1 and float(numerator) == numerator
            return rounded(float(numerator), dtype) if exact else None
        return rounded(numerator / denominator, dtype)
    if dtype not in PRECISION:
        return None
    factor = _common_factor(numerator, denominator)
    x = Ratio(numerator // factor, denominator // factor)
    if isinstance(x.denominator, int) and x.denominator > 2**64:
        return None  # near the smallest floats the significand is shorter
    return x if _is_dyadic(x) or _fits(ctx, dtype, x.numerator, _MARGIN_BITS) else None


def integer(ctx: Context, dtype: DType, x: Real) -> Dim | None:
    """The integer that the float is, if it is one that the significand holds."""
    if not isinstance(x, Ratio):
        return int(x) if _is_whole(x) and abs(x) <= 2 ** PRECISION.get(dtype, 0) else None
    return x.numerator if _is_whole(x) and _fits(ctx, dtype, x.numerator) else None


def portable(ctx: Context, dtype: DType, x: Ratio) -> Ratio | None:
    """The same Ratio, if what it says holds in a wider type too."""
    return x if not _is_dyadic(x) or _exact(ctx, dtype, x) else None


def converted(ctx: Context, source: DType, target: DType, x: Real) -> Real | None:
    if not isinstance(x, Ratio):
        return rounded(x, target)
    return quotient(ctx, target, *x) if target in PRECISION and portable(ctx, source, x) else None


def negative(x: Real) -> Real:
    return Ratio(-x.numerator, x.denominator) if isinstance(x, Ratio) else -x


def absolute(x: Real) -> Real:
    return Ratio(abs(x.numerator), x.denominator) if isinstance(x, Ratio) else abs(x)


def _in_halves(ctx: Context, dtype: DType, x: Ratio) -> tuple[Dim, Dim] | None:
    """A short quotient that lies between the same halves as an inexact float, or on its half."""
    numerator, denominator = x
    if _is_dyadic(x):
        assert isinstance(denominator, int)
        factor = _common_factor(numerator)
        if (short := short_scale(factor, denominator, dtype)) is None:
            return None
        numerator, denominator = numerator // factor * short[0], short[1]
    # The float may have been computed in float32, whatever its type is now.
    fits = _fits(ctx, DType.FLOAT32, numerator, _MARGIN_BITS + 1)
    return (numerator, denominator) if fits else None


def _plus_halves(ctx: Context, dtype: DType, x: Real, halves: Real) -> Real | None:
    """The sum of an inexact float and a constant such as the 0.5 in `int(n*0.7 + 0.5)`."""
    if dtype not in PRECISION or not isinstance(x, Ratio) or isinstance(halves, Ratio):
        return None
    if not _is_whole(2 * halves) or (short := _in_halves(ctx, dtype, x)) is None:
        return None
    numerator, denominator = short
    return quotient(ctx, dtype, 2 * numerator + int(2 * halves) * denominator, 2 * denominator)


def add(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    if not isinstance(a, Ratio) and not isinstance(b, Ratio):
        return rounded(a + b, dtype)
    if a == 0 or b == 0:
        return b if a == 0 else a
    if terms := _aligned(ctx, dtype, a, b):
        return quotient(ctx, dtype, terms[0] + terms[1], terms[2])
    return _plus_halves(ctx, dtype, a, b) or _plus_halves(ctx, dtype, b, a)


def subtract(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    return add(ctx, dtype, a, negative(b))


def multiply(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    if not isinstance(a, Ratio) and not isinstance(b, Ratio):
        return rounded(a * b, dtype)
    if a == 1 or b == 1:
        return b if a == 1 else a
    if a == -1 or b == -1:
        return negative(b if a == -1 else a)
    if (pair := _exact_pair(ctx, dtype, a, b)) is None:
        return None
    x, y = pair
    if _common_factor(product := x.numerator * y.numerator) > _BEYOND_SIZES:
        return None  # it may overflow
    return quotient(ctx, dtype, product, x.denominator * y.denominator)


def divide(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    if not isinstance(a, Ratio) and not isinstance(b, Ratio):
        return rounded(a / b, dtype) if b else None
    divisor = b.numerator if isinstance(b, Ratio) else b
    if (divisor < 0) is True:
        a, b = negative(a), negative(b)
    elif (divisor > 0) is not True:
        return None  # dividing by 0 is no error, so nothing rules it out
    if b == 1:
        return a
    if (pair := _exact_pair(ctx, dtype, a, b)) is None:
        return None
    x, y = pair
    return quotient(ctx, dtype, x.numerator * y.denominator, x.denominator * y.numerator)


def comparable(ctx: Context, dtype: DType, a: Real, b: Real) -> tuple[Dim, Dim] | None:
    """Two integers that compare as the floats do. None do for a NaN."""
    if not isinstance(a, Ratio) and not isinstance(b, Ratio):
        return None if isnan(a) or isnan(b) else (int(a > b), int(b > a))
    if not isinstance(a, Ratio) and abs(a) > _BEYOND_SIZES:
        return int(a > 0), int(a < 0)
    if not isinstance(b, Ratio) and abs(b) > _BEYOND_SIZES:
        return int(b < 0), int(b > 0)
    terms = _aligned(ctx, dtype, a, b)
    return terms and terms[:2]


def extremum(
    ctx: Context, dtype: DType, a: Real, b: Real, pick: Callable[[Dim, Dim], Dim]
) -> Real | None:
    """The minimum or the maximum, as `pick` says."""
    if (pair := comparable(ctx, dtype, a, b)) is None:
        return None
    if (winner := pick(*pair)) in pair:
        return a if winner == pair[0] else b
    terms = _aligned(ctx, dtype, a, b)
    return terms and quotient(ctx, dtype, winner, terms[2])


def chosen(ctx: Context, dtype: DType, condition: Cond, a: Real, b: Real) -> Real | None:
    """`a if condition else b`."""
    constants = [x for x in (a, b) if not isinstance(x, Ratio)]
    terms = all(abs(x) < _BEYOND_SIZES for x in constants) and _aligned(ctx, dtype, a, b)
    return quotient(ctx, dtype, select(condition, *terms[:2]), terms[2]) if terms else None


def _gaps(x: Ratio, step: int) -> tuple[int, int]:
    """How near the numerator can be to a multiple of `step` below it, and to one above it.

    For `n + 0.7` and whole numbers these are 0.7 and 0.3, in parts of the denominator.
    """
    offset = x.numerator if isinstance(x.numerator, int) else x.numerator.const
    spacing = gcd(step, *[k for _, k in all_terms(x.numerator - offset)])
    return offset % spacing, spacing - offset % spacing


def _rounds_by_less(ctx: Context, dtype: DType, x: Ratio, gap: int) -> bool:
    """Assume that the float is nearer to its ratio than `gap` parts of the denominator."""
    if gap == 0:
        return False
    # Below 2**e, rounding moves a number by at most 2**(e - 1 - precision).
    assert isinstance(x.denominator, int)
    most = min(2 << (gap - 1).bit_length(), x.denominator) << PRECISION[dtype] - 1
    reason = f"a size is small enough for {dtype} to keep the fraction that is added to it"
    return ctx.assume_limit(within(x.numerator, -most, most), reason)


def _stays_between_wholes(ctx: Context, dtype: DType, x: Ratio, *, up: bool) -> bool:
    """Assume that rounding does not reach the whole number that would change a floor or ceiling."""
    assert isinstance(x.denominator, int)
    below, above = _gaps(x, x.denominator)
    return below > 0 and _rounds_by_less(ctx, dtype, x, below if up else above)


def _whole(ctx: Context, dtype: DType, x: Ratio, *, up: bool) -> Dim | None:
    """A formula for the float's floor, or with `up` its ceiling."""
    numerator, denominator = x
    if portable(ctx, dtype, x) or _stays_between_wholes(ctx, dtype, x, up=up):
        return ceildiv(numerator, denominator) if up else numerator // denominator
    assert isinstance(denominator, int)
    factor = _common_factor(numerator)
    size = numerator // factor
    positive = size >= 0
    above = 0 if positive is False else scaled_formula(ctx, size, factor, denominator, dtype, up=up)
    if above is None or positive is True:
        return above
    below = scaled_formula(ctx, -size, factor, denominator, dtype, up=not up)
    return None if below is None else select(positive, above, -below)


def _within_one(ctx: Context, dtype: DType, x: Ratio) -> Dim | None:
    """A symbol for the ratio's floor or ceiling, where rounding decides which of them it is."""
    most = x.denominator * 2 ** PRECISION[dtype]
    if not ctx.assume_limit(within(x.numerator, -most, most), f"a computed size fits {dtype}"):
        return None
    reason = f"a computed size, as {dtype} rounds it"
    return ctx.fresh("rounded", reason, x.numerator // x.denominator, ceildiv(*x))


def round_down(ctx: Context, dtype: DType, x: Real) -> Dim | None:
    if isinstance(x, Ratio):
        whole = _whole(ctx, dtype, x, up=False)
        return _within_one(ctx, dtype, x) if whole is None else whole
    return floor(x) if isfinite(x) else None


def round_up(ctx: Context, dtype: DType, x: Real) -> Dim | None:
    if isinstance(x, Ratio):
        whole = _whole(ctx, dtype, x, up=True)
        return _within_one(ctx, dtype, x) if whole is None else whole
    return ceil(x) if isfinite(x) else None


def round_to_zero(ctx: Context, dtype: DType, x: Real) -> Dim | None:
    if not isinstance(x, Ratio):
        return trunc(x) if isfinite(x) else None
    positive = x.numerator >= 0
    down = 0 if positive is False else _whole(ctx, dtype, x, up=False)
    up = 0 if positive is True else _whole(ctx, dtype, x, up=True)
    return _within_one(ctx, dtype, x) if down is None or up is None else select(positive, down, up)


def _nearest_whole(ctx: Context, dtype: DType, x: Ratio) -> Dim | None:
    """For a float that is not exact. A formula holds while rounding cannot reach a half."""
    assert isinstance(x.denominator, int)
    if _rounds_by_less(ctx, dtype, x, min(_gaps(x, max(x.denominator // 2, 1)))):
        return (2 * x.numerator + x.denominator) // (2 * x.denominator)
    return _within_one(ctx, dtype, x)


def round_to_even(ctx: Context, dtype: DType, x: Real) -> Dim | None:
    """The nearest whole number, and the even one of two."""
    if not isinstance(x, Ratio):
        return round(x) if isfinite(x) else None
    if dtype not in PRECISION:
        return None
    if not (short := _exact(ctx, dtype, x) or _in_halves(ctx, dtype, x)):
        return _nearest_whole(ctx, dtype, x) if _is_dyadic(x) else None
    raised, step = 2 * short[0] + short[1], 2 * short[1]
    if not isinstance(step, int):
        return None
    return raised // step - select(divisible(raised + step, 2 * step), 1, 0)

"""Float arithmetic on sizes that rounds at most once, at its last step.

A `Ratio` is the float that is nearest to a binary fraction. It is that very fraction while the
numerator fits the significand, which is assumed only when something is computed from it.
"""

from __future__ import annotations

from math import gcd, isfinite

from constraints import Cond, Dim, DimExpr, all_terms, ceildiv, select
from infer_rules import Context, DType
from infer_rules.core.computed_floats import Computed, Ratio
from infer_rules.core.corners import leaves_usual_sizes
from infer_rules.elementwise.floats import LEAST_RANGE, PRECISION, rounded, scaled_formula
from infer_rules.elementwise.integers import common_factor, within

_BEYOND_SIZES = 2**62


def _fitting(dtype: DType, dim: Dim) -> Cond:
    """The condition that a number fits the significand. It is False if few sizes would meet it."""
    if dtype not in PRECISION:
        return False
    most = 1 << PRECISION[dtype]
    if isinstance(dim, DimExpr) and not (-most <= dim.lo and dim.hi <= most):
        steepest = max(abs(k) for _, k in dim.terms)
        if steepest * LEAST_RANGE > most or 2 * abs(dim.const) > most:
            return False
    return within(dim, -most, most)


def fits(ctx: Context, dtype: DType, *dims: Dim) -> bool:
    """Assume that all the numbers fit the significand, if that leaves the usual sizes."""
    limits = [_fitting(dtype, dim) for dim in dims]
    if not all(limit if isinstance(limit, bool) else leaves_usual_sizes(limit) for limit in limits):
        return False
    for limit in limits:
        ctx.assume(limit, f"{dtype} holds a computed size exactly")
    return True


def _odd_part(dim: Dim) -> Dim:
    factor = common_factor(dim)
    return dim // (factor & -factor)


def exact(ctx: Context, dtype: DType, x: Ratio) -> bool:
    """Assume that the float is its very ratio, and tell whether that is possible."""
    return fits(ctx, dtype, _odd_part(x.numerator))


def exact_pair(
    ctx: Context, dtype: DType, a: float | Computed, b: float | Computed
) -> tuple[Ratio, Ratio] | None:
    """The very numbers that two floats are."""
    pair = []
    for x in a, b:
        if isinstance(x, Ratio):
            pair.append(x)
        elif isinstance(x, Computed) or not isfinite(x):
            return None
        else:
            pair.append(Ratio(*x.as_integer_ratio()))
    computed = [_odd_part(x.numerator) for x in (a, b) if isinstance(x, Ratio)]
    return (pair[0], pair[1]) if dtype in PRECISION and fits(ctx, dtype, *computed) else None


def aligned(
    ctx: Context, dtype: DType, a: float | Computed, b: float | Computed
) -> tuple[Dim, Dim, int] | None:
    """Two exact numerators and their common denominator, for a sum or a comparison."""
    if (pair := exact_pair(ctx, dtype, a, b)) is None:
        return None
    x, y = pair
    return x.numerator * y.denominator, y.numerator * x.denominator, x.denominator * y.denominator


def nearest(dtype: DType, numerator: Dim, denominator: int) -> float | Ratio | None:
    """The float that is nearest to a binary fraction."""
    if isinstance(numerator, int):
        if max(abs(numerator), denominator).bit_length() > PRECISION[DType.FLOAT64]:
            # Rounding through float64 would round twice.
            is_exact = abs(numerator) < 2**64 and denominator == 1 and float(numerator) == numerator
            return rounded(float(numerator), dtype) if is_exact else None
        return rounded(numerator / denominator, dtype)
    factor = common_factor(numerator, denominator)
    if dtype not in PRECISION or denominator // factor > 2**64:
        return None  # Near the smallest floats the significand is shorter.
    return Ratio(numerator // factor, denominator // factor)


def product(dtype: DType, x: Ratio, y: Ratio) -> float | Ratio | None:
    """The product of two exact floats, unless it may overflow."""
    numerator = x.numerator * y.numerator
    if common_factor(numerator) > _BEYOND_SIZES:
        return None
    return nearest(dtype, numerator, x.denominator * y.denominator)


def _stays_between_wholes(ctx: Context, dtype: DType, x: Ratio, *, up: bool) -> bool:
    """Assume that rounding does not reach the whole number that would change a floor or ceiling.

    `n + 0.7` is 0.7 above a whole number and 0.3 below one.
    """
    offset = x.numerator if isinstance(x.numerator, int) else x.numerator.const
    spacing = gcd(x.denominator, *[k for _, k in all_terms(x.numerator - offset)])
    if (below := offset % spacing) == 0:
        return False
    gap = below if up else spacing - below
    # Below 2**e, rounding moves a number by at most 2**(e - 1 - precision).
    most = min(2 << (gap - 1).bit_length(), x.denominator) << PRECISION[dtype] - 1
    reason = f"a size is small enough for {dtype} to keep the fraction that is added to it"
    return ctx.assume_limit(within(x.numerator, -most, most), reason)


def whole(ctx: Context, dtype: DType, x: Ratio, *, up: bool) -> Dim | None:
    """A formula for the float's floor, or with `up` its ceiling."""
    if dtype not in PRECISION:
        return None
    numerator, denominator = x
    if exact(ctx, dtype, x) or _stays_between_wholes(ctx, dtype, x, up=up):
        return ceildiv(numerator, denominator) if up else numerator // denominator
    factor = common_factor(numerator)
    size = numerator // factor
    positive = size >= 0
    above = 0 if positive is False else scaled_formula(ctx, size, factor, denominator, dtype, up=up)
    if above is None or positive is True:
        return above
    below = scaled_formula(ctx, -size, factor, denominator, dtype, up=not up)
    return None if below is None else select(positive, above, -below)

"""Float arithmetic on sizes that may round, with a running bound on the error.

`(float(n) + 0.1) / 7 * 7` is `n + 0.1` to within three roundings, so its floor is `n` up to some
size. Nothing is assumed here: most such floats never become a size, and `rounding` states the
limits for those that do. Every function gives None where it cannot bound the error.
"""

from __future__ import annotations

from collections.abc import Callable
from math import ceil, gcd, isfinite

from constraints import Dim, DimExpr, all_terms, interval, isqrt, quotient
from infer_rules import DType
from infer_rules.core.computed_floats import Computed, Estimate, Ratio, Root
from infer_rules.core.corners import is_usually_positive
from infer_rules.elementwise.floats import ALL_PRECISIONS, PRECISION, short_fraction
from infer_rules.elementwise.integers import common_factor, largest_coefficient

_MAX_STEPS = 16
_MAX_WEIGHT = 60
_MAX_ERROR = 1 / 16
_SLACK = 1 + 2.0**-10  # It covers products of errors, double rounding, and our own arithmetic.
_RANGE_BITS = 126  # Beyond this exponent, float32 overflows or has a shorter significand.
_SIZE_BITS = 24


def estimated(x: float | Computed, dtype: DType) -> Estimate | None:
    """Any float as an estimate. A scale such as float32's 0.7 becomes 7/10, with its error."""
    if isinstance(x, Estimate):
        return x
    if dtype not in ALL_PRECISIONS:
        return None
    precision = ALL_PRECISIONS[dtype]
    if isinstance(x, Root):
        return _of_root(x.radicand)
    if not isinstance(x, Ratio) and not isfinite(x):
        return None
    numerator, denominator = x if isinstance(x, Ratio) else x.as_integer_ratio()
    factor, error = common_factor(numerator), 0.0
    if dtype in PRECISION and (short := short_fraction(factor, denominator, dtype)):
        numerator, denominator, error = numerator // factor * short[0], short[1], short[2]
    if not isinstance(x, Ratio):
        return _checked(Estimate(numerator, denominator, error, 0.0, precision))
    remainders = () if _is_rounded_away(error, precision) else (1,)
    scaled = Estimate(numerator, denominator, error, 0.0, precision, remainders=remainders)
    return after_rounding(scaled, dtype)


def square_root(x: Estimate, dtype: DType) -> Root | None:
    """The root's own error is booked on the radicand, where it counts twice."""
    if dtype not in PRECISION or x.absolute:
        return None
    if (x.numerator >= 0) is not True:  # The root of a negative number is a NaN.
        if not is_usually_positive(x.numerator):
            return None
        x = x._replace(divisors=(*x.divisors, x.numerator + 1))
    error = 2.0 ** (2 - PRECISION[dtype])
    relative = (x.relative + error + x.relative * error) * _SLACK
    return Root(x._replace(relative=relative, precision=min(x.precision, PRECISION[dtype])))


def _of_root(x: Estimate) -> Estimate:
    """The root of x is less than 1 above the integer root."""
    whole = isqrt(x.numerator // x.denominator)
    return x._replace(
        numerator=whole,
        denominator=1,
        absolute=1 + x.relative,
        remainders=_union(x.remainders, (x.numerator - whole * whole * x.denominator,)),
    )


def power(x: Estimate, exponent: int, dtype: DType) -> Estimate | None:
    """For an exponent from 2 up. A math library may be off by the whole last bit."""
    result: Estimate | None = x
    for _ in range(exponent - 1):
        result = result and multiply(result, x, dtype)
    return result and after_rounding(result, dtype)


def of_unknown_type(x: Computed) -> Estimate | None:
    """An estimate that holds whether the float is a float32 or a float64."""
    estimate = estimated(x, DType.FLOAT32)
    if estimate and isinstance(x, Ratio) and estimate.denominator != x.denominator:
        return estimate._replace(remainders=(1,))  # A float64 keeps the error of its scale.
    return estimate


def _is_rounded_away(error: float, precision: int) -> bool:
    """Whether rounding undoes this relative error, where the true result is itself a float."""
    return error <= 2.0 ** -(precision + 1)


def _checked(x: Estimate) -> Estimate | None:
    """Give up on a long formula, a large error, and numbers that may leave a float's range."""
    for dim in x.numerator, x.denominator:
        degree = max([len(monomial) for monomial, _ in all_terms(dim)], default=0)
        if largest_coefficient(dim).bit_length() + degree * _SIZE_BITS > _RANGE_BITS:
            return None
        if isinstance(dim, DimExpr) and dim.weight > _MAX_WEIGHT:
            return None
    return x if x.relative <= _MAX_ERROR and len(x.numerators) <= _MAX_STEPS else None


def _union(*groups: tuple[Dim, ...]) -> tuple[Dim, ...]:
    return tuple(dict.fromkeys(dim for group in groups for dim in group if dim != 0))


def after_rounding(x: Estimate, dtype: DType) -> Estimate | None:
    """The estimate once its float is rounded to this type."""
    if dtype not in ALL_PRECISIONS:
        return None
    unit = 2.0 ** -ALL_PRECISIONS[dtype]
    # A tiny float16 has a shorter significand, so it is rounded by a fixed amount.
    underflow = 2.0**-25 if dtype is DType.FLOAT16 and x.denominator != 1 else 0.0
    rounded = x._replace(
        relative=(x.relative + unit + x.relative * unit) * _SLACK,
        absolute=(x.absolute * (1 + unit) + underflow) * _SLACK,
        precision=min(x.precision, ALL_PRECISIONS[dtype]),
        numerators=_union(x.numerators, (x.numerator,)),
    )
    if underflow:
        rounded = rounded._replace(numerators=_union(rounded.numerators, (x.denominator,)))
    return _checked(rounded)


def _lowest_terms(numerator: Dim, denominator: Dim) -> tuple[Dim, Dim]:
    """Cancel the shared factors that cannot be negative."""
    if isinstance(numerator, DimExpr) and isinstance(denominator, DimExpr):
        factors = [denominator // common_factor(denominator)]
        if numerator.lo >= 0:
            factors.append(numerator // common_factor(numerator))
        factors += [atom.expr for atom in denominator.terms[0][0] if atom.lo >= 0]
        for factor in factors:
            top, bottom = quotient(numerator, factor), quotient(denominator, factor)
            if top is not None and bottom is not None:
                numerator, denominator = top, bottom
    shared = common_factor(numerator, denominator)
    return numerator // shared, denominator // shared


def _remainder(x: Estimate) -> Dim:
    """A number that is 0 only if the estimate's ratio is a binary fraction."""
    factor = common_factor(x.denominator)
    return x.numerator % (x.denominator // (factor & -factor))


def _joined(
    a: Estimate,
    b: Estimate,
    ratio: tuple[Dim, Dim],
    errors: tuple[float, float],
    *remainders: Dim,
) -> Estimate:
    """A result that inherits what both operands depend on."""
    return Estimate(
        *_lowest_terms(*ratio),
        *errors,
        min(a.precision, b.precision),
        _union(a.numerators, b.numerators),
        _union(a.divisors, b.divisors),
        _union(a.remainders, b.remainders, remainders),
    )


def _aligned(a: Estimate, b: Estimate) -> tuple[Dim, Dim, Dim]:
    """Both numerators over a common denominator."""
    a_part, b_part = _lowest_terms(a.denominator, b.denominator)
    return a.numerator * b_part, b.numerator * a_part, a.denominator * b_part


def _magnitude(x: Estimate) -> float:
    """A bound on the ratio's absolute value. It is infinite for most formulas."""
    lo, hi = interval(x.numerator)
    return max(-lo, hi) / max(interval(x.denominator)[0], 1)


def negative(x: Estimate) -> Estimate:
    return x._replace(numerator=-x.numerator)


def add(a: Estimate, b: Estimate, dtype: DType) -> Estimate | None:
    left, right, denominator = _aligned(a, b)
    relative, absolute = max(a.relative, b.relative), a.absolute + b.absolute
    if ((left >= 0) & (right >= 0)) is not True and ((left <= 0) & (right <= 0)) is not True:
        # The terms may cancel, and leave errors that are large beside the sum.
        small, large = sorted((a, b), key=_magnitude)
        if not isfinite(bound := _magnitude(small)):
            return _cancelling_sum(a, b, dtype)
        relative = large.relative
        absolute += (small.relative + large.relative) * bound
    # If the sum and one term are binary fractions, so is the other term.
    remainder = 0 if _remainder(a) == 0 else _remainder(b)
    total = _joined(a, b, (left + right, denominator), (relative, absolute), remainder)
    return after_rounding(total, dtype)


def _cancelling_sum(a: Estimate, b: Estimate, dtype: DType) -> Estimate | None:
    """A difference of two unbounded terms, if they keep one proportion, as in `n - n/3`."""
    left, right, denominator = _aligned(a, b)
    total = left + right
    if total == 0:
        return None
    unit = total // common_factor(total)
    parts = quotient(left, unit), quotient(right, unit)
    if not (isinstance(parts[0], int) and isinstance(parts[1], int)):
        return None
    relative = (abs(parts[0]) * a.relative + abs(parts[1]) * b.relative) / common_factor(total)
    remainder = 0 if _remainder(a) == 0 else _remainder(b)
    errors = relative, a.absolute + b.absolute
    return after_rounding(_joined(a, b, (total, denominator), errors, remainder), dtype)


def _is_constant(x: Estimate) -> bool:
    return not x.numerators and isinstance(x.numerator, int)


def _is_power_of_two(x: Estimate) -> bool:
    ratio = x.numerator * x.denominator
    return isinstance(ratio, int) and ratio.bit_count() == 1


def _product(a: Estimate, b: Estimate, dtype: DType, *remainders: Dim) -> Estimate | None:
    absolute = a.absolute * b.absolute
    for x, y in (a, b), (b, a):
        if x.absolute:
            absolute += x.absolute * _magnitude(y) * (1 + y.relative)
    if not isfinite(absolute):
        return None
    a_top, b_bottom = _lowest_terms(a.numerator, b.denominator)
    b_top, a_bottom = _lowest_terms(b.numerator, a.denominator)
    errors = a.relative + b.relative + a.relative * b.relative, absolute
    product = _joined(a, b, (a_top * b_top, a_bottom * b_bottom), errors, *remainders)
    return after_rounding(product, dtype)


def _is_harmless(x: Estimate, dtype: DType) -> bool:
    """Whether this is a constant such as 0.7, whose own error a product's rounding undoes."""
    return _is_constant(x) and _is_rounded_away(x.relative, ALL_PRECISIONS[dtype])


def multiply(a: Estimate, b: Estimate, dtype: DType) -> Estimate | None:
    remainders = [
        _remainder(x)
        for x, y in ((a, b), (b, a))
        if not (_is_power_of_two(y) and _remainder(y) == 0) and not _is_harmless(x, dtype)
    ]
    return _product(a, b, dtype, *remainders)


def divide(a: Estimate, b: Estimate, dtype: DType) -> Estimate | None:
    if (b.numerator <= 0) is True:
        a, b = negative(a), negative(b)
    if b.absolute or not is_usually_positive(b.numerator):
        return None
    inverse = b._replace(
        numerator=b.denominator,
        denominator=b.numerator,
        relative=b.relative / (1 - b.relative),
        divisors=b.divisors if interval(b.numerator)[0] > 0 else (*b.divisors, b.numerator),
    )
    # If the quotient and the divisor are binary fractions, so is the dividend.
    is_inexact_constant = b.relative > 0 and _is_harmless(b, dtype)
    return _product(a, inverse, dtype, _remainder(a if is_inexact_constant else b))


def picked(a: Estimate, b: Estimate, pick: Callable[[Dim, Dim], Dim]) -> Estimate | None:
    """One of two floats, as `pick` chooses between their numerators."""
    left, right, denominator = _aligned(a, b)
    numerator = pick(left, right)
    relative, absolute = max(a.relative, b.relative), max(a.absolute, b.absolute)
    result = _joined(a, b, (numerator, denominator), (relative, absolute))
    # Where these fit, the errors are too small to change the order of the two floats.
    units = 2 ** (result.precision + 1)
    margins = numerator * ceil(relative * units), denominator * ceil(absolute * units)
    return _checked(result._replace(numerators=_union(result.numerators, margins)))


def distance_to_steps(numerator: Dim, denominator: Dim) -> tuple[int, bool]:
    """How near a ratio comes to a whole number without being one, and whether it may be one.

    The distance is in parts of the denominator: `(10*n + 1)/10` gives 1 and False.
    """
    if not isinstance(denominator, int):
        return common_factor(numerator, denominator), True
    offset = numerator if isinstance(numerator, int) else numerator.const
    spacing = gcd(denominator, *[k for _, k in all_terms(numerator - offset)])
    below = offset % spacing
    return (min(below, spacing - below), False) if below else (spacing, True)

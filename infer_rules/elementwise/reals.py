"""Arithmetic on the elements of float tensors: constants, and floats computed from sizes.

Each operation is exact where `ratios` can make it so, and otherwise follows the rounding error with
`estimates`. It gives None where neither can vouch for the result.
"""

from __future__ import annotations

from collections.abc import Callable
from math import isfinite, isnan, sqrt
from typing import TypeAlias

from constraints import Cond, Dim, exact_root, select
from infer_rules import Context, DType
from infer_rules.core.computed_floats import Computed, Estimate, Ratio, Root
from infer_rules.elementwise import estimates, ratios
from infer_rules.elementwise.floats import ALL_PRECISIONS, PRECISION, rounded
from infer_rules.elementwise.rounding import assume_finite, assume_sign

Real: TypeAlias = float | Computed

_BEYOND_SIZES = 2.0**62


def _estimated(
    operation: Callable[[Estimate, Estimate, DType], Estimate | None],
    dtype: DType,
    a: Real,
    b: Real,
) -> Estimate | None:
    x, y = estimates.estimated(a, dtype), estimates.estimated(b, dtype)
    return operation(x, y, dtype) if x and y and dtype in ALL_PRECISIONS else None


def from_integer(dtype: DType, number: Dim) -> Real | None:
    """The float that is nearest to an integer."""
    if isinstance(number, int) or dtype in PRECISION:
        return ratios.nearest(dtype, number, 1)
    return estimates.estimated(Ratio(number), dtype)


def integer(ctx: Context, dtype: DType, x: Real) -> Dim | None:
    """The integer that the float is, if it is one that the significand holds."""
    if isinstance(x, Ratio):
        return x.numerator if x.denominator == 1 and ratios.fits(ctx, dtype, x.numerator) else None
    if isinstance(x, Computed):
        return None
    return int(x) if float(x).is_integer() and abs(x) <= 2 ** PRECISION.get(dtype, 0) else None


def converted(ctx: Context, source: DType, target: DType, x: Real) -> Real | None:
    if not isinstance(x, Computed):
        return rounded(x, target)
    if isinstance(x, Ratio) and target in PRECISION and ratios.exact(ctx, source, x):
        return ratios.nearest(target, *x)
    if isinstance(x, Root) and target is DType.FLOAT64:
        return x
    estimate = estimates.estimated(x, source)
    return estimate and estimates.after_rounding(estimate, target)


def sign_of(ctx: Context, x: Computed) -> Dim | None:
    """An integer that has the sign of the float."""
    if isinstance(x, Root):
        x = x.radicand
    return x.numerator if isinstance(x, Ratio) or assume_sign(ctx, x) else None


def is_surely_finite(x: Computed) -> bool:
    if isinstance(x, Root):
        x = x.radicand
    return isinstance(x, Ratio) or (not x.divisors and x.precision >= PRECISION[DType.FLOAT32])


def negative(dtype: DType, x: Real) -> Real | None:
    if isinstance(x, Ratio):
        return Ratio(-x.numerator, x.denominator)
    if not isinstance(x, Computed):
        return -x
    estimate = estimates.estimated(x, dtype)
    return estimate and estimates.negative(estimate)


def absolute(x: Real) -> Real:
    if isinstance(x, Ratio | Estimate):
        return x._replace(numerator=abs(x.numerator))
    return x if isinstance(x, Root) else abs(x)


def add(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    if not isinstance(a, Computed) and not isinstance(b, Computed):
        return rounded(a + b, dtype)
    if a == 0 or b == 0:
        return b if a == 0 else a
    if terms := ratios.aligned(ctx, dtype, a, b):
        return ratios.nearest(dtype, terms[0] + terms[1], terms[2])
    return _estimated(estimates.add, dtype, a, b)


def subtract(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    opposite = negative(dtype, b)
    return None if opposite is None else add(ctx, dtype, a, opposite)


def multiply(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    if not isinstance(a, Computed) and not isinstance(b, Computed):
        return rounded(a * b, dtype)
    if a == 1 or b == 1:
        return b if a == 1 else a
    if a == -1 or b == -1:
        return negative(dtype, b if a == -1 else a)
    if pair := ratios.exact_pair(ctx, dtype, a, b):
        return ratios.product(dtype, *pair)
    return _estimated(estimates.multiply, dtype, a, b)


def divide(ctx: Context, dtype: DType, a: Real, b: Real) -> Real | None:
    if not isinstance(b, Computed):
        if not isinstance(a, Computed):
            return rounded(a / b, dtype) if b else None
        top, bottom = b.as_integer_ratio() if isfinite(b) else (0, 1)
        if top.bit_count() == 1 and rounded(bottom / top, dtype) == bottom / top:
            return multiply(ctx, dtype, a, bottom / top)
        # A quotient that is whole at every size, such as 7*n/7, stays exact.
        if isinstance(a, Ratio) and top and a.numerator % top == 0 and ratios.exact(ctx, dtype, a):
            return ratios.nearest(dtype, a.numerator // top * bottom, a.denominator)
    return _estimated(estimates.divide, dtype, a, b)


def square_root(ctx: Context, dtype: DType, x: Real) -> Real | None:
    """A root that is exact where it can be. It may be off in the last bit elsewhere."""
    if not isinstance(x, Computed):
        return None if x < 0 else rounded(sqrt(x), dtype)
    if isinstance(x, Ratio) and x.denominator == 1:
        side = exact_root(x.numerator)
        if side is not None and ratios.exact(ctx, dtype, x):
            return ratios.nearest(dtype, abs(side), 1)
    estimate = estimates.estimated(x, dtype)
    return estimate and estimates.square_root(estimate, dtype)


def comparable(ctx: Context, dtype: DType, a: Real, b: Real) -> tuple[Dim, Dim] | None:
    """Two integers that compare as the floats do. None do for a NaN."""
    if not isinstance(a, Computed) and not isinstance(b, Computed):
        return None if isnan(a) or isnan(b) else (int(a > b), int(b > a))
    if order := _beside_an_infinity(ctx, a, b):
        return order
    if terms := ratios.aligned(ctx, dtype, a, b):
        return terms[:2]
    opposite = negative(dtype, b)
    difference = None if opposite is None else _estimated(estimates.add, dtype, a, opposite)
    return (difference.numerator, 0) if difference and assume_sign(ctx, difference) else None


def _beside_an_infinity(ctx: Context, a: Real, b: Real) -> tuple[int, int] | None:
    """The order of a computed float and a constant that is beyond every size."""
    constant, other = (a, b) if isinstance(b, Computed) else (b, a)
    if isinstance(constant, Computed) or not abs(constant) > _BEYOND_SIZES:
        return None
    assert isinstance(other, Computed)
    if not (is_surely_finite(other) or (isinstance(other, Estimate) and assume_finite(ctx, other))):
        return None
    return (1, 0) if (constant > 0) == (constant is a) else (0, 1)


def _picked(
    ctx: Context, dtype: DType, a: Real, b: Real, pick: Callable[[Dim, Dim], Dim]
) -> Real | None:
    if terms := ratios.aligned(ctx, dtype, a, b):
        return ratios.nearest(dtype, pick(*terms[:2]), terms[2])
    return _estimated(lambda x, y, _: estimates.picked(x, y, pick), dtype, a, b)


def extremum(
    ctx: Context, dtype: DType, a: Real, b: Real, pick: Callable[[Dim, Dim], Dim]
) -> Real | None:
    """The minimum or the maximum, as `pick` says."""
    are_constants = not isinstance(a, Computed) and not isinstance(b, Computed)
    if order := comparable(ctx, dtype, a, b) if are_constants else _beside_an_infinity(ctx, a, b):
        return a if pick(*order) == order[0] else b
    return None if are_constants else _picked(ctx, dtype, a, b, pick)


def chosen(ctx: Context, dtype: DType, condition: Cond, a: Real, b: Real) -> Real | None:
    """`a if condition else b`."""
    if not all(isinstance(x, Computed) or abs(x) < _BEYOND_SIZES for x in (a, b)):
        return None
    return _picked(ctx, dtype, a, b, lambda x, y: select(condition, x, y))

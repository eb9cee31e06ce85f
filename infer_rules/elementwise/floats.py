"""Floats as the hardware rounds them: constants, and a size times a constant scale."""

from __future__ import annotations

import struct
from math import ceil, copysign, frexp, inf, isinf, isnan
from typing import TYPE_CHECKING

from constraints import Dim, ceildiv, interval, maximum, select
from infer_rules import Context, DType

if TYPE_CHECKING:
    from fractions import Fraction

PRECISION = {DType.FLOAT32: 24, DType.FLOAT64: 53}  # bits in the significand
LEAST_RANGE = 2**15  # a formula is worth an assumption only if it is exact up to this size

_HALF_PRECISION = {DType.FLOAT16: 11, DType.BFLOAT16: 8}
ALL_PRECISIONS = PRECISION | _HALF_PRECISION
_FLOAT32 = struct.Struct("<f")
_MAX_DENOMINATOR = 1024


def rounded(value: float, dtype: DType) -> float | None:
    """The number that a tensor of this type holds in place of `value`, or None if not known.

    Runtimes keep narrow floats in float32 between ops when it suits them, so such a number is
    known only where it needs no rounding.
    """
    if isnan(value):
        return None
    if dtype is DType.FLOAT64:
        return value
    if dtype is DType.FLOAT32:
        try:
            return float(_FLOAT32.unpack(_FLOAT32.pack(value))[0])
        except OverflowError:
            return copysign(inf, value)
    if dtype not in _HALF_PRECISION or isinf(value):
        return None
    fraction, exponent = frexp(value)
    fits = (fraction * 2.0 ** _HALF_PRECISION[dtype]).is_integer() and -13 <= exponent <= 16
    return value if fits else None


def floor_scaled(ctx: Context, size: Dim, scale: float, dtype: DType = DType.FLOAT32) -> Dim:
    """floor(size * scale) for a finite scale > 0, with the product rounded to `dtype`.

    A formula comes with the range in which it is exact, as an assumption. Where rounding defeats
    every short formula (1.3 at size 90), the answer is a fresh symbol within 1.
    """
    if isinstance(size, int):
        product = rounded((rounded(float(size), dtype) or 0.0) * scale, dtype)
        return int(product or 0)
    numerator, denominator = scale.as_integer_ratio()
    if (formula := scaled_formula(ctx, size, numerator, denominator, dtype)) is not None:
        return formula
    below = size * numerator // denominator
    fits = size <= 2 ** PRECISION[dtype] // ceil(scale)
    if ctx.assume_limit(fits, f"a scaled size fits {dtype}"):
        least, most = below, below + 1
    else:  # The size and the product are both rounded, each by a share of itself.
        error = below // 2 ** (PRECISION[dtype] - 2) + 1
        least, most = maximum(below - error, 0), below + error
    return ctx.fresh("scaled", f"a size times {scale:.7g}, as {dtype} rounds it", least, most)


def scaled_formula(
    ctx: Context, size: Dim, numerator: int, denominator: int, dtype: DType, *, up: bool = False
) -> Dim | None:
    """The floor, or with `up` the ceiling, of the rounded product of a size and a scale > 0."""
    from fractions import Fraction  # most models never get here, and it loads decimal

    scale, unit = Fraction(numerator, denominator), Fraction(1, 2 ** PRECISION[dtype])
    for ratio in scale.limit_denominator(_MAX_DENOMINATOR), scale:
        limit, misses = _agreement(scale, ratio, unit, up=up)
        reason = f"a size is small enough for {dtype} to scale it by {float(scale):.7g}"
        is_useful = limit >= min(LEAST_RANGE, interval(size)[1])
        if not (is_useful and ctx.assume_limit(size <= limit, reason)):
            continue
        top, bottom = size * ratio.numerator, ratio.denominator
        if not misses:
            return ceildiv(top, bottom) if up else top // bottom
        return select(size >= 1, top // bottom + 1, 0) if up else maximum((top - 1) // bottom, 0)
    return None


def short_fraction(numerator: int, denominator: int, dtype: DType) -> tuple[int, int, float] | None:
    """The short fraction that a float was rounded from, as 7/10, and the float's relative error."""
    if denominator <= _MAX_DENOMINATOR:
        return None
    from fractions import Fraction

    scale = Fraction(numerator, denominator)
    ratio = scale.limit_denominator(_MAX_DENOMINATOR)
    if abs(scale - ratio) * 2 ** PRECISION[dtype] >= ratio or ratio.denominator.bit_count() == 1:
        return None
    return *ratio.as_integer_ratio(), float(abs(scale - ratio) / ratio)


def _agreement(scale: Fraction, ratio: Fraction, unit: Fraction, *, up: bool) -> tuple[int, bool]:
    """Up to which size the ratio can stand in for the scale, and whether it misses whole numbers.

    With ratio p/q, a product that is not whole lies 1/q or more from one that is, which absorbs
    the error up to some size. A whole product has no such margin: an error in the direction of
    the rounding either vanishes in the last bit, or misses the whole number. `unit` is the
    greatest relative error of one rounding.
    """
    if not ratio:
        return 0, False
    error = scale - ratio
    limit = int(min(1 / unit, 1 / (ratio.denominator * (abs(error) + scale * unit))))
    drift = (error if up else -error) / ratio
    if drift <= 0 or drift > unit:
        return limit, drift > 0
    for bit in range(unit.denominator.bit_length()):
        high = 1 << bit  # from high/2 to high, half a last bit is high/2 * unit
        count = high * unit / 2 / drift // ratio.numerator + 1
        if count * ratio.numerator <= high - up:
            return min(limit, count * ratio.denominator - 1), False
    return limit, False

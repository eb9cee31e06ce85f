"""A size times a float scale, cut to an integer.

Runtimes do this in floating point, so 90 times 0.7 is 63 in onnxruntime and 62 in Paddle.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import isclose, isfinite
from struct import pack, unpack
from typing import NamedTuple

from constraints import Dim, maximum
from infer_rules import Context, Item, Ratio, ShapeError

# Below this product of a size and a numerator, rounding can only matter at a whole quotient.
SAFE_PRODUCT = 2**22
_LEAST_RANGE = 2**14  # a formula that holds for fewer sizes than this is not worth its assumption
_MAX_DENOMINATOR = 256


def float32(number: float) -> float:
    return float(unpack("f", pack("f", number))[0])


class Arithmetic(NamedTuple):
    """The floats in which a runtime multiplies."""

    rounded: Callable[[float], float]
    bits: int

    def product(self, size: int, scale: float) -> int:
        return int(self.rounded(self.rounded(size) * scale))


SINGLE = Arithmetic(float32, 24)
DOUBLE = Arithmetic(float, 53)


class _Formula(NamedTuple):
    """`(size*numerator - short) // denominator`, for sizes up to the limit."""

    numerator: int
    denominator: int
    short: int
    limit: int


def _plain_fraction(scale: float) -> tuple[int, int] | None:
    """The fraction that the scale's author meant, such as 7/10 for 0.699999988."""
    for denominator in range(1, _MAX_DENOMINATOR + 1):
        numerator = round(scale * denominator)
        if isclose(numerator / denominator, scale, rel_tol=2**-24):
            return numerator, denominator
    return None


@lru_cache(256)
def _formula(scale: float, arithmetic: Arithmetic) -> _Formula | None:
    top, bottom = scale.as_integer_ratio()
    odd_part = top // (top & -top)
    exact = _Formula(top, bottom, 0, 2**arithmetic.bits // odd_part)
    fraction = _plain_fraction(scale)
    if fraction not in (None, (top, bottom)) and (plain := _checked(scale, arithmetic, *fraction)):
        return plain
    return exact if exact.limit >= _LEAST_RANGE else None


def _checked(scale: float, arithmetic: Arithmetic, top: int, bottom: int) -> _Formula | None:
    """The fraction's formula, if the floats fall on one side of every whole quotient.

    Rounding hides the scale's error least just up to a power of two, and most just after it.
    """
    multiples = {1} | {2**e // top + step for e in range(23) for step in (0, 1)}
    short = top - arithmetic.product(bottom, scale)
    limit = SAFE_PRODUCT // top
    for m in sorted(multiples):
        if m and m * top - arithmetic.product(m * bottom, scale) != short:
            limit = min(limit, m * bottom // 2)
            break
    if limit < _LEAST_RANGE:
        return None
    return _Formula(top, bottom, short, 1 << limit.bit_length() - 1)


def _assume_below(ctx: Context, size: Dim, limit: int) -> None:
    ctx.assume(size <= limit, "the size is small enough for its float scale to be exact")


def _within_one(ctx: Context, size: Dim, top: Dim, bottom: Dim) -> Dim:
    """Where the quotient is whole, the float product may fall just short of it."""
    product = size * top
    _assume_below(ctx, product, SAFE_PRODUCT)
    least, most = maximum((product - 1) // bottom, 0), product // bottom
    return ctx.fresh("scaled", "a size after its float scale is rounded", least, most)


def scaled_size(ctx: Context, size: Dim, scale: Item, arithmetic: Arithmetic) -> Dim:
    if isinstance(scale, Ratio):
        ctx.require(scale.numerator >= 1, "each scale is positive")
        top, bottom = scale
        if not isinstance(bottom, int) or bottom & (bottom - 1):
            if not (isinstance(top, int) and isinstance(bottom, int)):
                return _within_one(ctx, size, top, bottom)
            return scaled_size(ctx, size, float32(top / bottom), arithmetic)
        _assume_below(ctx, size * top, 2**SINGLE.bits)
        return size * top // bottom
    if not isinstance(scale, int | float):
        return (
            ctx.fresh("scaled", "a size times a scale that is given at run time")
            if size != 0
            else 0
        )
    if not (isfinite(scale) and scale > 0):
        raise ShapeError(f"it requires that each scale is positive, but one is {scale}")
    if isinstance(size, int):
        return arithmetic.product(size, scale)
    formula = _formula(float(scale), arithmetic)
    if formula is None:
        return _irregular(ctx, size, float(scale))
    if formula.limit < 2**31:  # Paddle's own limit is as low
        _assume_below(ctx, size, formula.limit)
    if formula.short:
        return maximum(size * formula.numerator - 1, 0) // formula.denominator
    return size * formula.numerator // formula.denominator


def _irregular(ctx: Context, size: Dim, scale: float) -> Dim:
    if fraction := _plain_fraction(scale):
        return _within_one(ctx, size, *fraction)
    top, bottom = scale.as_integer_ratio()
    _assume_below(ctx, size, int(SAFE_PRODUCT / max(scale, 1)))
    exact = size * top // bottom  # rounding may reach the next integer
    return ctx.fresh("scaled", "a size after its float scale is rounded", exact, exact + 1)

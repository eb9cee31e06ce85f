"""A size times a scale, cut to an integer.

Runtimes do this in floating point, so 90 times 0.7 is 63 in onnxruntime and 62 in Paddle.
"""

from math import isfinite

from constraints import Dim, ceildiv, maximum
from infer_rules import Context, DType, Item, Ratio, ShapeError
from infer_rules.elementwise.floats import PRECISION, floor_scaled

# Up to this product of a size and a numerator, float32 rounding matters only at a whole quotient.
SAFE_PRODUCT = 2**22
_ROUNDED = "a size times a scale that float32 rounds"
_SMALL_NUMERATOR = 256  # float64 rounds its product only on an axis of over 2**45 elements


def _near_product(ctx: Context, size: Dim, scale: Ratio) -> Dim:
    """A symbol with bounds that hold at any size, since they grow with the rounding errors."""
    least, most = scale.numerator // scale.denominator, ceildiv(*scale)
    if isinstance(scale.denominator, int) and scale.denominator.bit_count() == 1:
        # Only here is the scale known to be the float that is nearest to the ratio.
        least = most = size * scale.numerator // scale.denominator
    else:
        least, most = size * least, size * most
    error = most // SAFE_PRODUCT + 1
    return ctx.fresh("scaled", _ROUNDED, maximum(least - error, 0), most + error)


def _by_ratio(ctx: Context, size: Dim, scale: Ratio) -> Dim:
    product, divisor = size * scale.numerator, scale.denominator
    ctx.require(scale.numerator >= 1, "each scale is positive")
    reason = "a size times its computed scale is small enough for float32"
    if not ctx.assume_limit(product <= SAFE_PRODUCT, reason):
        return _near_product(ctx, size, scale)
    if isinstance(divisor, int) and divisor.bit_count() == 1:
        return product // divisor
    # h * (224/h) falls just short of 224 for a tenth of all sizes.
    least = maximum(ceildiv(product, divisor) - 1, 0)
    return ctx.fresh("scaled", _ROUNDED, least, product // divisor)


def scaled_size(ctx: Context, size: Dim, scale: Item, arithmetic: DType) -> Dim:
    """`arithmetic` is the type in which the runtime multiplies."""
    if isinstance(scale, Ratio):
        return _by_ratio(ctx, size, scale)
    if not isinstance(scale, int | float):
        return 0 if size == 0 else ctx.fresh("scaled", "a size times a run-time scale")
    if not (isfinite(scale) and scale > 0):
        raise ShapeError(f"it requires that each scale is positive, but one is {scale}")
    top, bottom = scale.as_integer_ratio()
    if top <= _SMALL_NUMERATOR:
        if arithmetic is DType.FLOAT64:
            return size * top // bottom
        if bottom == 1 and (exact := size <= 2 ** PRECISION[arithmetic] // top) is not False:
            ctx.assume(exact, f"a size is small enough for {arithmetic} to scale it by {top}")
            return size * top
    return floor_scaled(ctx, size, float(scale), arithmetic)

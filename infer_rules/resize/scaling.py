"""A size times a scale, cut to an integer.

Runtimes do this in floating point, so 90 times 0.7 is 63 in onnxruntime and 62 in Paddle.
"""

from math import isfinite

from constraints import Dim, all_of, implies
from infer_rules import Computed, Context, DType, Item, Ratio, ShapeError
from infer_rules.core.computed_floats import Estimate
from infer_rules.elementwise import estimates, rounding
from infer_rules.elementwise.floats import PRECISION, floor_scaled

_SMALL_NUMERATOR = 256  # float64 rounds its product only on an axis of over 2**45 elements


def _by_computed_scale(ctx: Context, size: Dim, scale: Computed) -> Dim | None:
    """The error bounds of float32 also hold where the runtime multiplies in float64."""
    if isinstance(scale, Ratio) or (isinstance(scale, Estimate) and not scale.absolute):
        finite = isinstance(scale, Ratio) or all_of(divisor >= 1 for divisor in scale.divisors)
        ctx.require(implies(finite, scale.numerator >= 1), "each scale is positive")
    factor = estimates.of_unknown_type(scale)
    length = estimates.of_unknown_type(Ratio(size))
    product = factor and length and estimates.multiply(length, factor, DType.FLOAT32)
    return product and rounding.whole(ctx, DType.FLOAT32, product, rounding.TO_ZERO)


def scaled_size(ctx: Context, size: Dim, scale: Item, arithmetic: DType) -> Dim:
    """`arithmetic` is the type in which the runtime multiplies."""
    if isinstance(scale, Computed) and (new := _by_computed_scale(ctx, size, scale)) is not None:
        return new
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

"""What the normalizations share: parameters that have one entry for each channel."""

from constraints import Dim, eq, negate
from infer_rules import Context, DType, Shape, Tensor
from infer_rules.core.fitting import is_empty


def per_channel(
    ctx: Context, channels: Dim, unchecked_if_empty: Shape = (), /, **parameters: Tensor | None
) -> Dim:
    """Require each parameter to be a vector of this length, and give its simplest formula.

    Paddle skips some of these checks where one of the sizes in `unchecked_if_empty` is 0.
    """
    for name, parameter in parameters.items():
        if parameter is not None and parameter.shape != (channels,):
            (length,) = parameter.ranked(1)
            if (unchecked := is_empty(unchecked_if_empty)) is True:
                continue
            if unchecked is not False:
                ctx.assume(negate(unchecked) | eq(channels, length), f"{name} fits an empty input")
            channels = ctx.require_equal(channels, length, f"{name} has an entry for each channel")
    return channels


def statistics_type(dtype: DType) -> DType:
    """Paddle keeps the statistics of half-precision tensors in float32."""
    return DType.FLOAT32 if dtype.bits < 32 else dtype

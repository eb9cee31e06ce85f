"""What the normalizations share: parameters that have one entry for each channel."""

from constraints import Dim
from infer_rules import Context, DType, Tensor


def per_channel(ctx: Context, channels: Dim, **parameters: Tensor | None) -> Dim:
    """Require each parameter to be a vector of this length, and give its simplest formula."""
    for name, parameter in parameters.items():
        if parameter is not None and parameter.shape != (channels,):
            (length,) = parameter.ranked(1)
            channels = ctx.require_equal(channels, length, f"{name} has an entry for each channel")
    return channels


def statistics_type(dtype: DType) -> DType:
    """Paddle keeps the statistics of half-precision tensors in float32."""
    return DType.FLOAT32 if dtype.bits < 32 else dtype

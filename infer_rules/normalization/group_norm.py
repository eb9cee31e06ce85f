"""Group and instance normalization: statistics for each sample and group of channels."""

from itertools import pairwise

from constraints import Dim, eq
from infer_rules import Context, ModelError, Tensor, onnx, paddle, replaced
from infer_rules.normalization.channels import per_channel, statistics_type


def _require_groups(ctx: Context, channels: Dim, groups: int) -> None:
    if groups < 1:
        raise ModelError(f"the number of groups must be at least 1, not {groups}")
    ctx.require(eq(channels % groups, 0), f"the channels divide into {groups} groups")


@paddle(
    "group_norm",
    "(Tensor x, Tensor scale = none, Tensor bias = none, double epsilon = 1e-5, int groups = -1,"
    ' str data_format = "NCHW") -> Tensor(y), Tensor(mean), Tensor(variance)',
)
def paddle_group_norm(
    ctx: Context,
    x: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    groups: int,
    data_format: str,
) -> tuple[Tensor, Tensor, Tensor]:
    shape = x.ranked_at_least(2)
    channels = shape[1 if data_format.upper().startswith("NC") else -1]
    channels = per_channel(ctx, channels, scale=scale, bias=bias)
    _require_groups(ctx, channels, groups)
    ctx.require(channels >= groups, "each group has a channel")
    statistic = Tensor((shape[0], groups), statistics_type(x.dtype))
    return x.like(), statistic, statistic


@paddle(
    "instance_norm",
    "(Tensor x, Tensor scale = none, Tensor bias = none, float epsilon = 1e-5)"
    " -> Tensor(y), Tensor(saved_mean), Tensor(saved_variance)",
)
def paddle_instance_norm(
    ctx: Context, x: Tensor, scale: Tensor | None, bias: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    batch, channels, *_ = x.ranked(2, 3, 4, 5)
    channels = per_channel(ctx, channels, (channels,), scale=scale, bias=bias)
    statistic = Tensor((batch * channels,), statistics_type(x.dtype))
    return x.like(), statistic, statistic


@onnx("InstanceNormalization", "(Tensor input, Tensor scale, Tensor B, float epsilon = 1e-5)")
def onnx_instance_normalization(ctx: Context, input: Tensor, scale: Tensor, B: Tensor) -> Tensor:
    shape = input.ranked_at_least(3)
    return Tensor(replaced(shape, 1, per_channel(ctx, shape[1], scale=scale, B=B)), input.dtype)


@onnx(
    "GroupNormalization",
    "(Tensor X, Tensor scale, Tensor bias, int num_groups, float epsilon = 1e-5,"
    " DataType stash_type = float32)",
    since=18,
)
def onnx_group_normalization(
    ctx: Context, X: Tensor, scale: Tensor, bias: Tensor, num_groups: int
) -> Tensor:
    """The op runs as the function that defines it, which reshapes and then broadcasts."""
    shape = X.ranked_at_least(2)
    _require_groups(ctx, shape[1], num_groups)
    # Its reshapes take a size of 0 to mean a copy of the next axis, which mostly fails.
    for size, following in pairwise(shape[1:-1]):
        ctx.assume((size >= 1) | (following >= 1), "no two adjacent axes are both empty")
    for size in shape:
        ctx.require(size >= 1, "the input is not empty")
    wanted, each = (shape[1], "channel") if ctx.version >= 21 else (num_groups, "group")
    for parameter in scale, bias:
        fits = eq(parameter.numel, wanted) | eq(parameter.numel, 1)
        ctx.require(fits, f"scale and bias have an entry for each {each}")
    return X.like()

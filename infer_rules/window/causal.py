"""Causal depthwise convolution, which hands the end of its input on to the next call."""

from math import prod

from constraints import Dim, DimExpr, UndecidedError
from infer_rules import Context, ModelError, Shape, Tensor, onnx, same_shape
from infer_rules.core.operands import positive
from infer_rules.window.conv import conv_macs, require_bias
from infer_rules.window.sliding import Window


def _history(
    ctx: Context, channels: Dim, weight: Tensor, bias: Tensor | None, dilation: int
) -> tuple[Dim, Dim]:
    """The channels, and how many past samples of each the kernel reaches."""
    filters, depth, kernel = weight.ranked(3)
    channels = ctx.require_equal(channels, filters, "each channel has a filter")
    ctx.require_equal(depth, 1, "a filter takes one channel")
    ctx.require(kernel >= 1, "the kernel is not empty")
    require_bias(ctx, bias, channels)
    positive(dilation, "dilation")
    return channels, Window(kernel, dilation=dilation).extent - 1


def _macs(weight: Tensor, result: Tensor) -> Dim:
    return conv_macs(weight, result)


def _state(ctx: Context, shape: Shape, past: Tensor | None, x: Tensor) -> Tensor:
    if past is not None:
        shape = same_shape(ctx, shape, past.shape, "the past state is as long as the kernel needs")
    return Tensor(shape, x.dtype)


_OPERANDS = (
    "Tensor input, Tensor weight, Tensor bias = none, Tensor past_state = none,"
    ' str activation = "none", int dilation = 1'
)


@onnx(
    "CausalConvWithState",
    f"({_OPERANDS}) -> Tensor(output), Tensor(present_state)",
    since=27,
    macs=_macs,
)
def causal_conv(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    past_state: Tensor | None,
    dilation: int,
) -> tuple[Tensor, Tensor]:
    batch, channels, length = input.ranked(3)
    channels, history = _history(ctx, channels, weight, bias, dilation)
    state = _state(ctx, (batch, channels, history), past_state, input)
    return Tensor((state.shape[0], channels, length), input.dtype), state


@onnx(
    "CausalConvWithState",
    f"({_OPERANDS}, int ndim = 1, bool channels_last = false, int state_window = 0,"
    " int state_length = 0, int state_channels_last = -1, int state_update_capacity = 0,"
    " int input_channels = 0, int input_channel_offset = 0)"
    " -> Tensor(output), Tensor(present_state), Tensor(state_update)",
    domain="com.microsoft",
    macs=_macs,
)
def onnxruntime_causal_conv(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    past_state: Tensor | None,
    dilation: int,
    ndim: int,
    channels_last: bool,
    state_window: int,
    state_length: int,
    state_channels_last: int,
    state_update_capacity: int,
    input_channels: int,
) -> tuple[Tensor, Tensor, Tensor]:
    if ndim != 1:
        raise UndecidedError("no runtime defines the state for more than one spatial axis")
    if channels_last:  # any number of axes make up the channels
        batch, length, *features = input.ranked_at_least(3)
        features = [input_channels] if input_channels else features
        output: Shape = (batch, length, *features)
    else:
        output = input.ranked(3)
        batch, *features, _ = output
    channels, history = _history(ctx, prod(features), weight, bias, dilation)
    history = state_length or history
    if state_channels_last > 0 or (state_channels_last < 0 and channels_last):
        slot = (batch, history, *features)
    else:
        slot = (batch, channels, history)
    state = _state(ctx, (state_window, *slot) if state_window else slot, past_state, input)
    update = Tensor((batch, state_update_capacity, channels), input.dtype)
    return Tensor(output, input.dtype), state, update


@onnx(
    "VarlenCausalConvWithState",
    "(Tensor input, Tensor weight, Tensor cumulative_sequence_length, Tensor bias = none,"
    " Tensor initial_state, Tensor capture_count = none, Tensor kernel_delta = none,"
    ' Tensor previous_mask = none, str activation = "none", int dilation = 1,'
    " int state_update_capacity = 0, int group_size = 1, int delta_offset = 0)"
    " -> Tensor(output), Tensor(final_state), Tensor(state_update)",
    domain="com.microsoft",
    macs=_macs,
)
def varlen_causal_conv(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    cumulative_sequence_length: Tensor,
    bias: Tensor | None,
    initial_state: Tensor,
    capture_count: Tensor | None,
    dilation: int,
    state_update_capacity: int,
) -> tuple[Tensor, Tensor, Tensor]:
    tokens, channels = input.ranked(2)
    channels, history = _history(ctx, channels, weight, bias, dilation)
    ctx.require(channels >= 1, "there is a channel")
    batch = cumulative_sequence_length.ranked(1)[0] - 1
    ctx.require((batch >= 1) & (tokens >= batch), "there are sequences, and none is empty")
    ends = cumulative_sequence_length.data
    if ends and isinstance(ends[-1], int | DimExpr):
        ctx.require_equal(ends[-1], tokens, "the last sequence ends at the last token")
    state = _state(ctx, (batch, channels, history), initial_state, input)
    if (capture_count is not None) != (state_update_capacity > 0):
        raise ModelError("it needs capture_count exactly when state_update_capacity is positive")
    if capture_count is not None:
        same_shape(ctx, capture_count.shape, (batch,), "each sequence has a capture count")
    update = Tensor((state.shape[0], state_update_capacity, channels), input.dtype)
    return Tensor((tokens, channels), input.dtype), state, update

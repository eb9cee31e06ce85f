from itertools import accumulate

import numpy as np
from hypothesis import strategies as st

from tests.rules.harness import checks, ones
from tests.rules.window.drawing import COUNTS, SIZES, floats, images, ints, n, nearly, shapes_of, w


def filters(draw, channels):
    """The arguments that describe the kernel, and the length of its history."""
    kernel, dilation = draw(st.integers(1, 3)), draw(st.integers(1, 2))
    bias = ones(nearly(draw, channels)) if draw(st.booleans()) else None
    arguments = dict(weight=ones(nearly(draw, channels), 1, kernel), bias=bias, dilation=dilation)
    return arguments, nearly(draw, (kernel - 1) * dilation)


def has_no_channel(given):
    """ONNX's reference evaluator divides by the number of channels."""
    return "channels_last" not in given and not given["input"].shape[1]


@checks("onnx.CausalConvWithState", "com.microsoft.CausalConvWithState", excused=has_no_channel)
def test_causal_conv(draw, op):
    batch, channels = draw(COUNTS), draw(COUNTS)
    arguments, history = filters(draw, channels)
    channels_last = op.name.startswith("com") and draw(st.booleans())
    if op.name.startswith("com"):
        arguments |= dict(channels_last=channels_last, result_count=2)
    past = images(batch, channels, [history], channels_last) if draw(st.booleans()) else None
    return dict(
        arguments, input=images(batch, channels, [draw(SIZES)], channels_last), past_state=past
    )


@checks("com.microsoft.VarlenCausalConvWithState")
def test_varlen_causal_conv(draw, op):
    lengths, channels = draw(ints(draw(COUNTS), 1, 3)), draw(COUNTS)
    arguments, history = filters(draw, channels)
    capacity = draw(st.integers(0, 2))
    return dict(
        arguments,
        input=ones(sum(lengths), channels),
        cumulative_sequence_length=np.array([0, *accumulate(lengths)], "int32"),
        initial_state=ones(len(lengths), channels, history),
        capture_count=ones(nearly(draw, len(lengths)), dtype="int32") if capacity else None,
        state_update_capacity=capacity,
    )


def test_the_layouts_that_only_cuda_runs():
    name, weight = "com.microsoft.CausalConvWithState", floats(8, 1, 4)
    windowed = shapes_of(name, floats(n, 8, w), weight, state_window=5, result_count=2)
    assert windowed == [(n, 8, w), (5, n, 8, 3)]
    extended = dict(
        input_channels=8, state_length=6, state_channels_last=0, state_update_capacity=2
    )
    found = shapes_of(name, floats(n, w, 20), weight, channels_last=1, result_count=3, **extended)
    assert found == [(n, w, 8), (n, 8, 6), (n, 2, 8)]

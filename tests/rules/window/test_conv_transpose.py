import numpy as np
import pytest
from hypothesis import strategies as st

from tests.rules.harness import checks, documented, needs_paddle, ones, refuses, refuses_at_run_time
from tests.rules.window.drawing import (
    COUNTS,
    floats,
    h,
    images,
    ints,
    n,
    nearly,
    onnx_padding,
    paddle_padding,
    shapes_of,
    sizes,
    w,
)
from tests.rules.witnesses import paddle_builds

WITH_BIAS = dict(x=ones(1, 4, 5, 5), filter=ones(4, 8, 2, 2), bias=ones(8), strides=[2, 2])


def drawn_window(draw, count):
    strides = draw(ints(count, 1, 3))
    extras = [draw(st.integers(0, stride - 1)) for stride in strides]
    return dict(
        strides=strides,
        dilations=draw(ints(count, 1, 2)),
        output_padding=draw(st.sampled_from([None, extras])),
    )


def near_the_plain_size(draw, spatial, kernel, window):
    axes = zip(spatial, kernel, window["strides"], window["dilations"], strict=True)
    return [
        max(
            (n - 1) * s
            + (k - 1) * d
            + 1
            + draw(st.integers(0, s - 1))
            + draw(st.sampled_from([0] * 6 + [-1, 1])),
            1,
        )
        for n, k, s, d in axes
    ]


def pads_a_whole_stride(given):
    """Both specifications allow this below the dilation, and neither runtime's CPU kernel does."""
    axes = zip(given.get("output_padding", ()), given["strides"], given["dilations"], strict=False)
    return any(1 <= stride <= extra < dilation for extra, stride, dilation in axes)


def is_unchecked_in_paddle(given):
    """A dilation of 0 is senseless, and the rule says so although Paddle runs it."""
    return 0 in given["dilations"] or pads_a_whole_stride(given)


@checks(
    "onnx.ConvTranspose", "com.microsoft.ConvTransposeWithDynamicPads", excused=pads_a_whole_stride
)
def test_onnx_conv_transpose(draw, op):
    count, group = draw(st.integers(1, 2)), draw(st.integers(1, 2))
    channels, filters = nearly(draw, draw(COUNTS) * group), draw(COUNTS)
    spatial, kernel, window = draw(sizes(count)), draw(ints(count, 1, 3)), drawn_window(draw, count)
    if op.name.startswith("com"):
        window["pads"] = np.array(draw(ints(2 * count, 0, 2)))
    elif draw(st.booleans()):
        window |= onnx_padding(draw, [2] * count)
    else:
        leading = draw(st.sampled_from([[], [1, 1]]))
        window["output_shape"] = leading + near_the_plain_size(draw, spatial, kernel, window)
    return dict(
        window,
        x=images(draw(COUNTS), channels, spatial),
        w=images(nearly(draw, channels), filters, kernel),
        b=ones(nearly(draw, filters * group)) if draw(st.booleans()) else None,
        group=group,
    )


@checks(
    "paddle.conv2d_transpose",
    "paddle.conv3d_transpose",
    "paddle.depthwise_conv2d_transpose",
    excused=is_unchecked_in_paddle,
)
def test_paddle_conv_transpose(draw, op):
    count, groups = 3 if "3d" in op.name else 2, draw(st.integers(1, 2))
    channels_last, batch, filters = draw(st.booleans()), draw(COUNTS), draw(COUNTS)
    channels = groups * (1 if "depthwise" in op.name else draw(st.integers(1, 2)))
    # With an empty operand, Paddle may answer with a negative size.
    spatial = draw(ints(count, 1 if batch and filters else 5, 6))
    kernel, window = draw(ints(count, 1, 3)), drawn_window(draw, count)
    if draw(st.booleans()):
        window |= paddle_padding(draw, count)
    else:
        window["output_size"] = near_the_plain_size(draw, spatial, kernel, window)
    return dict(
        window,
        x=images(batch, channels, spatial, channels_last),
        filter=images(nearly(draw, channels), filters, kernel),
        groups=groups,
        data_format=draw(st.sampled_from(["NHWC"] if channels_last else ["NCHW", "NDHWC"])),
    )


@documented("paddle.conv2d_transpose_bias")
def test_transposed_convolution_with_a_bias():
    operands = floats(n, 4, h, w), floats(4, 8, 2, 2), floats(8)
    found = shapes_of("paddle.conv2d_transpose_bias", *operands, strides=[2, 2])
    assert found == [(n, 8, 2 * h, 2 * w)]


@pytest.mark.parametrize(
    "change",
    [
        dict(x=ones(1, 3, 5, 5)),
        dict(bias=ones(4)),
        dict(output_size=[10, 12]),
        dict(paddings=[6, 0]),
    ],
)
def test_what_a_transposed_convolution_with_a_bias_refuses(change):
    refuses("paddle.conv2d_transpose_bias", WITH_BIAS, **change)


@needs_paddle
def test_paddle_counts_the_channels_as_it_builds_a_transposed_convolution_with_a_bias():
    assert paddle_builds("paddle.conv2d_transpose_bias", WITH_BIAS)
    assert not paddle_builds("paddle.conv2d_transpose_bias", WITH_BIAS | dict(x=ones(1, 3, 5, 5)))


def test_paddle_gives_an_empty_batch_any_output_size_that_covers_it():
    operands = floats(0, 1, 5, 5), floats(1, 1, 1, 1)
    assert shapes_of("paddle.conv2d_transpose", *operands, output_size=[5, 6]) == [(0, 1, 5, 6)]


def test_onnxruntime_adds_no_output_padding_to_an_empty_image():
    given = dict(w=ones(1, 1, 3), strides=[3], output_padding=[2])
    refuses_at_run_time("onnx.ConvTranspose", x=ones(1, 1, 0), **given)

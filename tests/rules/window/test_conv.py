import numpy as np
import pytest
from hypothesis import strategies as st

from infer_rules import ModelError, ShapeError
from tests.rules.harness import agrees, checks, documented, ones, refuses
from tests.rules.window.drawing import (
    COUNTS,
    applied,
    dilates_same_padding,
    floats,
    h,
    images,
    ints,
    n,
    nearly,
    onnx_padding,
    paddle_format,
    paddle_padding,
    shapes_of,
    sizes,
    stated,
    w,
)


def onnx_arguments(draw, dtype="float32", channels_last=False):
    count, group = draw(st.integers(1, 3)), draw(st.integers(1, 2))
    kernel, depth = (
        draw(ints(count, 1, 3)),
        draw(COUNTS if dtype == "float32" else st.integers(1, 2)),
    )
    x = images(draw(COUNTS), nearly(draw, depth * group), draw(sizes(count)), channels_last, dtype)
    return dict(
        x=x,
        w=images(nearly(draw, draw(COUNTS) * group), depth, kernel, dtype=dtype),
        group=group,
        kernel_shape=draw(st.sampled_from([None, kernel])),
        strides=draw(st.none() | ints(count, 1, 3)),
        dilations=draw(st.none() | ints(count, 1, 2)),
        **onnx_padding(draw, [2] * count),
    )


def bias(draw, arguments, dtype="float32"):
    return ones(nearly(draw, len(arguments["w"])), dtype=dtype) if draw(st.booleans()) else None


def is_beyond_onnxruntime(given):
    """ONNX allows dilation with SAME padding, and ConvInteger with a zero point per filter."""
    is_per_filter = "w_scale" not in given and np.size(given.get("w_zero_point")) > 1
    return dilates_same_padding(given) or is_per_filter


def hangs_or_is_beyond_onnxruntime(given):
    """The float kernel never returns from a window of size 0."""
    return 0 in given["w"].shape[2:] or is_beyond_onnxruntime(given)


@checks("onnx.Conv", excused=hangs_or_is_beyond_onnxruntime)
def test_conv(draw, op):
    arguments = onnx_arguments(draw)
    return dict(arguments, b=bias(draw, arguments))


@checks("com.microsoft.FusedConv", excused=hangs_or_is_beyond_onnxruntime)
def test_fused_conv(draw, op):
    if draw(st.booleans()):
        return dict(onnx_arguments(draw), activation="Relu")
    batch, spatial = draw(COUNTS), draw(sizes(2))
    addend = images(batch, nearly(draw, 3), spatial)
    return dict(x=images(batch, 2, spatial), w=ones(3, 2, 1, 1), z=addend, activation="Relu")


@checks("onnx.ConvInteger", excused=is_beyond_onnxruntime)
def test_conv_integer(draw, op):
    zero_point = st.sampled_from([None, ones(dtype="uint8"), ones(nearly(draw, 1), dtype="uint8")])
    return dict(
        onnx_arguments(draw, "uint8"), x_zero_point=draw(zero_point), w_zero_point=draw(zero_point)
    )


@checks("onnx.QLinearConv", "com.microsoft.QLinearConv", excused=is_beyond_onnxruntime)
def test_qlinear_conv(draw, op):
    dtype = draw(st.sampled_from(["uint8", "int8"]))
    channels_last = op.name.startswith("com") and draw(st.booleans())
    arguments = onnx_arguments(draw, dtype, channels_last)
    for name in "xwy":
        arguments[f"{name}_scale"] = ones()
        arguments[f"{name}_zero_point"] = np.zeros((), dtype)
    if draw(st.booleans()):
        arguments["w_scale"] = ones(nearly(draw, len(arguments["w"])))
    if channels_last:
        arguments["channels_last"] = True
    return dict(arguments, b=bias(draw, arguments, "int32"))


@checks("paddle.conv2d", "paddle.conv3d", "paddle.depthwise_conv2d")
def test_paddle_conv(draw, op):
    count, groups = 3 if "3d" in op.name else 2, draw(st.integers(1, 2))
    channels_last, depth, batch = draw(st.booleans()), draw(COUNTS), draw(COUNTS)
    # With an empty input, Paddle checks nothing and may answer with a negative size.
    spatial = draw(ints(count, 1, 9) if batch and depth else ints(count, 5, 9))
    return dict(
        input=images(batch, nearly(draw, depth * groups), spatial, channels_last),
        filter=images(nearly(draw, draw(COUNTS) * groups), depth, draw(ints(count, 1, 3))),
        strides=draw(ints(count, 1, 3)),
        dilations=draw(ints(count, 1, 2)),
        groups=groups,
        data_format=paddle_format(count, channels_last),
        **paddle_padding(draw, count),
    )


@documented("com.microsoft.NhwcConv", "com.microsoft.NhwcFusedConv")
def test_the_two_channels_last_convolutions_lay_their_weights_out_differently():
    x = floats(n, h, w, 3)
    assert shapes_of("com.microsoft.NhwcConv", x, floats(8, 5, 1, 3)) == [(n, h - 4, w, 8)]
    assert shapes_of("com.microsoft.NhwcFusedConv", x, floats(8, 3, 5, 1)) == [(n, h - 4, w, 8)]


@documented("paddle.depthwise_conv2d_bias", "paddle.depthwise_conv3d_bias")
def test_depthwise_convolution_with_a_bias():
    operands = floats(n, 4, h, w), floats(8, 1, 3, 3), floats(8)
    assert shapes_of("paddle.depthwise_conv2d_bias", *operands, groups=4) == [(n, 8, h - 2, w - 2)]
    operands = floats(n, 4, 5, h, w), floats(4, 1, 3, 1, 1), floats(4)
    assert shapes_of("paddle.depthwise_conv3d_bias", *operands, groups=4) == [(n, 4, 3, h, w)]


@pytest.mark.parametrize(
    ("name", "weights"), [("NhwcConv", ones(8, 3, 3, 2)), ("NhwcFusedConv", ones(8, 2, 3, 3))]
)
@pytest.mark.parametrize(
    "change", [dict(x=ones(1, 5, 5, 3)), dict(x=ones(1, 2, 5, 2)), dict(b=ones(7))]
)
def test_what_a_channels_last_convolution_refuses(name, weights, change):
    refuses(f"com.microsoft.{name}", dict(x=ones(1, 5, 5, 2), w=weights, b=ones(8)), **change)


@pytest.mark.parametrize("count", [2, 3])
def test_what_a_depthwise_convolution_with_a_bias_refuses(count):
    name, kernel = f"paddle.depthwise_conv{count}d_bias", [3] * count
    valid = dict(
        input=images(1, 4, [5] * count), filter=images(8, 1, kernel), bias=ones(8), groups=4
    )
    refuses(name, valid, input=images(1, 3, [5] * count))
    refuses(name, valid, input=images(1, 4, [1] * count), dilations=[2] * count)
    refuses(name, valid, filter=images(6, 1, kernel), bias=ones(6))
    refuses(name, valid, bias=ones(4))


def test_five_strided_convolutions_give_one_division():
    x = floats(n, 3, h, w)
    for _ in range(5):
        [x] = applied("onnx.Conv", x, floats(3, 3, 3, 3), strides=[2, 2], pads=[1] * 4).results
    assert str(x) == "float32[n, 3, (h + 31)//32, (w + 31)//32]"


def test_only_paddle_lets_a_window_overhang():
    tight, kernel = floats(1, 1, 2, 2), floats(1, 1, 3, 3)
    assert shapes_of("paddle.conv2d", tight, kernel, strides=[2, 2]) == [(1, 1, 1, 1)]
    with pytest.raises(ShapeError, match="the window fits"):
        applied("onnx.Conv", tight, kernel, strides=[2, 2])
    x, fits = floats(n, 1, h, w), {"h >= 3", "w >= 3"}
    assert stated(applied("paddle.conv2d", x, kernel, strides=[2, 2]), assumed=True) == fits
    assert stated(applied("onnx.Conv", x, kernel, strides=[2, 2])) == fits


@pytest.mark.parametrize(
    "attributes",
    [{"strides": [0, 1]}, {"strides": [1]}, {"pads": [1, 1]}, {"group": 0}, {"auto_pad": "SAME"}],
)
def test_senseless_attributes_are_named(attributes):
    with pytest.raises(ModelError, match=next(iter(attributes))):
        applied("onnx.Conv", floats(n, 1, h, w), floats(1, 1, 3, 3), **attributes)


def test_the_addend_of_an_empty_result_is_not_checked():
    assert agrees(
        "com.microsoft.FusedConv",
        x=ones(0, 2, 1, 6),
        w=ones(3, 2, 1, 1),
        z=ones(0, 4, 1, 6),
        activation="Relu",
    )

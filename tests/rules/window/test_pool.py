from hypothesis import strategies as st

from tests.rules.harness import agrees, checks, needs_paddle, ones, refuses_at_run_time
from tests.rules.window.drawing import (
    COUNTS,
    RARELY,
    applied,
    dilates_same_padding,
    floats,
    h,
    images,
    ints,
    is_same_padded,
    n,
    nearly,
    onnx_padding,
    paddle_format,
    paddle_padding,
    pads_a_whole_kernel,
    shapes_of,
    sizes,
    stated,
    w,
    zeros,
)


def onnx_arguments(draw, dtype="float32", channels_last=False):
    count = draw(st.integers(1, 3))
    kernel = draw(ints(count, 1, 4))
    return dict(
        x=images(draw(COUNTS), draw(COUNTS), draw(sizes(count)), channels_last, dtype),
        kernel_shape=kernel,
        strides=draw(st.none() | ints(count, 1, 3)),
        **onnx_padding(draw, [size - 1 for size in kernel]),
    )


def quantization(dtype, channels_last):
    zero = zeros(dtype=dtype)
    return dict(
        x_scale=ones(),
        x_zero_point=zero,
        y_scale=ones(),
        y_zero_point=zero,
        channels_last=channels_last,
    )


def is_beyond_onnxruntime(given):
    """With SAME padding it gives other sizes than ONNX for a dilation, and may refuse gaps."""
    pairs = zip(given.get("strides", ()), given["kernel_shape"], strict=False)
    has_gaps = is_same_padded(given) and any(stride > kernel for stride, kernel in pairs)
    return has_gaps or dilates_same_padding(given) or pads_a_whole_kernel(given)


@checks(
    "onnx.MaxPool",
    "onnx.AveragePool",
    "onnx.LpPool",
    "com.microsoft.NhwcMaxPool",
    excused=is_beyond_onnxruntime,
)
def test_onnx_pool(draw, op):
    arguments = onnx_arguments(draw, "uint8", True) if "Nhwc" in op.name else onnx_arguments(draw)
    dilations = draw(st.none() | ints(len(arguments["kernel_shape"]), 1, 2))
    return dict(arguments, dilations=dilations, ceil_mode=draw(st.booleans()))


@checks("com.microsoft.MaxpoolWithMask", excused=is_beyond_onnxruntime)
def test_max_pool_with_mask(draw, op):
    arguments = onnx_arguments(draw)
    spatial = [nearly(draw, size) for size in arguments["x"].shape[2:]]
    return dict(arguments, mask=images(1, 1, spatial, dtype="int32"))


@checks("com.microsoft.QLinearAveragePool", excused=is_beyond_onnxruntime)
def test_qlinear_average_pool(draw, op):
    dtype, channels_last = draw(st.sampled_from(["uint8", "int8"])), draw(st.booleans())
    arguments = onnx_arguments(draw, dtype, channels_last) | quantization(dtype, channels_last)
    return dict(arguments, ceil_mode=draw(st.booleans()))


@checks("onnx.GlobalAveragePool", "onnx.GlobalMaxPool", "onnx.GlobalLpPool")
def test_global_pool(draw, op):
    return dict(x=images(draw(COUNTS), draw(COUNTS), draw(sizes(draw(st.integers(1, 3))))))


@checks("com.microsoft.QLinearGlobalAveragePool")
def test_qlinear_global_average_pool(draw, op):
    x = images(draw(COUNTS), draw(COUNTS), draw(sizes(draw(st.integers(1, 3)))), dtype="uint8")
    return dict(x=x, **quantization("uint8", draw(st.booleans())))


def paddle_arguments(draw, count, channels_last=False):
    batch, channels = draw(COUNTS), draw(COUNTS)
    # With an empty input, Paddle checks nothing and may answer with a negative size.
    spatial = draw(ints(count, 1 if batch and channels else 4, 9))
    return dict(
        x=images(batch, channels, spatial, channels_last),
        kernel_size=draw(ints(count, 1, 4)),
        strides=draw(ints(count, 1, 3)),
        ceil_mode=draw(st.booleans()),
        global_pooling=draw(RARELY),
        adaptive=draw(RARELY),
    )


@checks("paddle.pool2d", "paddle.pool3d", "paddle.lp_pool2d")
def test_paddle_pool(draw, op):
    count, channels_last = 3 if "3d" in op.name else 2, draw(st.booleans())
    kinds = [dict(pooling_type="max"), dict(pooling_type="avg")]
    kind = (
        dict(pooling_type="lp", norm_type=2.0) if "lp" in op.name else draw(st.sampled_from(kinds))
    )
    return dict(
        paddle_arguments(draw, count, channels_last) | paddle_padding(draw, count) | kind,
        exclusive=False,
        data_format=paddle_format(count, channels_last),
    )


@checks("paddle.max_pool2d_with_index", "paddle.max_pool3d_with_index")
def test_max_pool_with_index(draw, op):
    count = 3 if "3d" in op.name else 2
    return dict(paddle_arguments(draw, count), paddings=draw(ints(count, 0, 2)))


@checks("paddle.fractional_max_pool2d", "paddle.fractional_max_pool3d")
def test_fractional_max_pool(draw, op):
    count = 3 if "3d" in op.name else 2
    return dict(
        x=images(draw(COUNTS), draw(COUNTS), draw(ints(count, 4, 7))),
        output_size=draw(ints(count, 2, 4)),
        kernel_size=draw(st.none() | ints(count, 1, 2)),
        random_u=0.3,
    )


def test_only_paddle_keeps_a_window_that_starts_in_the_padding():
    x, window = floats(n, 1, h, 5), dict(strides=[2, 2], ceil_mode=True)
    found = shapes_of("onnx.MaxPool", x, kernel_shape=[2, 2], pads=[1] * 4, **window)
    assert found == [(n, 1, h // 2 + 1, 3)]
    found = shapes_of(
        "paddle.max_pool2d_with_index", x, kernel_size=[2, 2], paddings=[1, 1], **window
    )
    assert found == [(n, 1, (h + 3) // 2, 4)]


def test_a_window_is_assumed_to_fit_only_where_truncation_would_differ():
    outcome = applied("onnx.MaxPool", floats(1, 1, h, w), kernel_shape=[3, 3], strides=[2, 1])
    assert outcome.results[0].shape == (1, 1, (h - 1) // 2, w - 2)
    assert stated(outcome, assumed=True) == {"h >= 3"}
    assert shapes_of("onnx.MaxPool", floats(1, 1, 2), kernel_shape=[3], strides=[2]) == [(1, 1, 1)]


def test_dilated_same_padding_is_left_between_onnxruntime_and_the_specification():
    window = dict(kernel_shape=[3], strides=[2], dilations=[2], auto_pad="SAME_UPPER")
    [size] = shapes_of("onnx.AveragePool", floats(1, 1, 6), **window)[0][2:]
    assert (size.lo, size.hi) == (2, 3)


@needs_paddle
def test_fractional_windows_need_room():
    given = dict(output_size=[3, 3], kernel_size=[2, 2], random_u=0.3)
    refuses_at_run_time("paddle.fractional_max_pool2d", x=ones(1, 1, 3, 5), **given)


@needs_paddle
def test_same_padding_is_not_claimed_for_an_empty_kernel():
    """Paddle gives one more place than the plain formula."""
    given = dict(strides=[2, 2], paddings=[0, 0], padding_algorithm="SAME", ceil_mode=False)
    kind = dict(pooling_type="avg", exclusive=False, global_pooling=False, adaptive=False)
    assert agrees(
        "paddle.pool2d", x=ones(1, 1, 4, 4), kernel_size=[2, 0], data_format="NCHW", **given, **kind
    )

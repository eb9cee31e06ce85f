from symshape.testing import tensors
from tests.rules.fused.cases import one_of
from tests.rules.harness import checks, ones

# The kernels crash when they look for the greatest of no elements.
INPUTS = tensors(rank=(0, 4), sizes=(1, 4))
CHANNELS = tensors(rank=(2, 4), sizes=(1, 4))


@checks("paddle.fake_quantize_abs_max", "paddle.fake_quantize_dequantize_abs_max")
def test_abs_max(draw, op):
    return dict(x=draw(INPUTS))


@checks(
    "paddle.fake_quantize_moving_average_abs_max",
    "paddle.fake_quantize_dequantize_moving_average_abs_max",
    "paddle.moving_average_abs_max_scale",
)
def test_moving_average(draw, op):
    scale = dict(in_scale=ones(1)) if "fake" in op.name else {}
    state = one_of(draw, ones(1), ones())
    history = dict(in_accum=state, in_state=state, is_test=one_of(draw, False, True))
    return dict(x=draw(INPUTS), **scale, **history)


@checks("paddle.fake_quantize_range_abs_max")
def test_range(draw, op):
    window = dict(iter=ones(1, dtype="int64"), window_size=one_of(draw, 2, 5))
    return dict(x=draw(INPUTS), in_scale=ones(1), **window)


@checks(
    "paddle.fake_channel_wise_quantize_abs_max",
    "paddle.fake_channel_wise_quantize_dequantize_abs_max",
)
def test_channel_wise(draw, op):
    return dict(x=draw(CHANNELS), quant_axis=one_of(draw, 0, 1, 2))


@checks("paddle.fake_channel_wise_dequantize_max_abs")
def test_channel_wise_dequantize(draw, op):
    x, axis = draw(CHANNELS), one_of(draw, 0, 1)
    scales = one_of(draw, [ones(x.shape[axis])], [ones(x.shape[1]), ones(1)])
    return dict(x=x, scales=scales, quant_bits=[8] * len(scales), quant_axis=axis)


@checks("paddle.fake_dequantize_max_abs", "paddle.dequantize_abs_max", "paddle.dequantize_log")
def test_dequantize(draw, op):
    x = draw(INPUTS).astype("float32" if "fake" in op.name else "int8")
    if op.name.endswith("log"):
        return dict(x=x, dict=ones(128))
    return dict(x=x, scale=ones(1), max_range=127.0)


@checks("paddle.quantize_linear", "paddle.dequantize_linear")
def test_linear(draw, op):
    x, axis = draw(CHANNELS), one_of(draw, -1, 0, 1)
    scale = one_of(draw, ones(1), ones()) if axis < 0 else ones(x.shape[axis])
    history = dict(in_accum=ones(1), in_state=ones(1), is_test=one_of(draw, True, False))
    return dict(x=x, scale=scale, zero_point=scale, quant_axis=axis, **history)

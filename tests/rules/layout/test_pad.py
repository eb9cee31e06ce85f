import numpy as np
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.layout.drawing import distinct_axes, nearly, operands

AMOUNTS = st.sampled_from([0, 0, 0, 1, 1, 2, 3, -1, -2])


@checks("paddle.pad")
def test_paddle_pad(draw, op):
    x = draw(operands(rank=(1, 3)))
    paddings = draw(nearly([draw(st.integers(0, 2)) for _ in range(2 * x.ndim)], least=-1))
    return dict(x=x, paddings=paddings, pad_value=draw(st.sampled_from([0.0, 7.0, 0.5])))


@checks("paddle.pad3d")
def test_pad3d(draw, op):
    return dict(
        x=draw(operands(rank=5, sizes=(0, 3))),
        paddings=[draw(st.sampled_from([0, 0, 0, 1, 1, 2, -1])) for _ in range(6)],
        mode=draw(st.sampled_from(["constant", "reflect", "replicate", "circular"])),
        pad_value=7.0,
        data_format=draw(st.sampled_from(["NCDHW", "NDHWC"])),
    )


@checks("onnx.Pad")
def test_onnx_pad(draw, op):
    x = draw(operands(rank=(1, 3)) if op.version >= 11 else tensors(rank=(1, 3)))
    mode = draw(st.sampled_from(["constant", "reflect", "edge", "wrap"][: 3 + (op.version >= 19)]))
    arguments = dict(data=x, mode=mode)
    count = x.ndim
    if op.version >= 11 and draw(st.booleans()):
        arguments["constant_value"] = np.array(7, x.dtype)
    if op.version >= 18 and draw(st.booleans()):
        arguments["axes"] = draw(distinct_axes(x.ndim, min_size=1))
        count = len(arguments["axes"])
    return dict(arguments, pads=[draw(AMOUNTS) for _ in range(2 * count)])


def leaves_a_size_unset(given):
    """Paddle returns early if x or the box is empty, and its result then has a size of -1."""
    return -1 in given["shape"] and 0 in (*given["shape"], *given["x"].shape)


@checks("paddle.crop", excused=leaves_a_size_unset)
def test_crop(draw, op):
    x = draw(operands(rank=(1, 3)))
    offsets = [draw(st.integers(0, size)) // 2 for size in x.shape]
    shape = [draw(st.integers(-1, n - start)) for n, start in zip(x.shape, offsets, strict=True)]
    return dict(x=x, shape=draw(nearly(shape)), offsets=draw(nearly(offsets, least=-1)))


@checks("onnx.CenterCropPad")
def test_center_crop_pad(draw, op):
    x = draw(operands(rank=(1, 3)))
    named = draw(distinct_axes(x.ndim))
    shape = [draw(st.integers(0, 5)) for _ in named or x.shape]
    return dict(input_data=x, shape=shape, axes=named or None)


def test_the_padding_of_a_tensor_that_may_be_empty_may_hold_the_pad_value():
    x = Tensor((1, 1, 1, 1, symbol("n")), DType.INT32, extremes=(0, 3))
    call = Call("paddle.pad3d", dict(paddings=[0, 1, 0, 0, 0, 0], mode="reflect", pad_value=7.0))
    assert str(call.apply([x]).results[0].extremes[1]) == "3 if n >= 1 else 7"

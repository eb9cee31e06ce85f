from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.layout.drawing import nearly

FORMATS = st.sampled_from(["NCHW", "NHWC"])
FACTORS = st.sampled_from([1, 2, 2, 3])


def _image(draw, factors, data_format="NCHW"):
    """An image whose sizes are mostly multiples of the factors, which are in the order NCHW."""
    n, c, h, w = draw(nearly([draw(st.sampled_from([1, 2, 1, 2, 0])) * k for k in factors]))
    return draw(tensors((n, c, h, w) if data_format == "NCHW" else (n, h, w, c)))


@checks("paddle.pixel_shuffle")
def test_pixel_shuffle(draw, op):
    k, layout = draw(FACTORS), draw(FORMATS)
    return dict(x=_image(draw, (1, k * k, 1, 1), layout), upscale_factor=k, data_format=layout)


@checks("paddle.pixel_unshuffle")
def test_pixel_unshuffle(draw, op):
    k, layout = draw(FACTORS), draw(FORMATS)
    return dict(x=_image(draw, (1, 1, k, k), layout), downscale_factor=k, data_format=layout)


@checks("onnx.DepthToSpace", "onnx.SpaceToDepth")
def test_onnx_blocks(draw, op):
    k = draw(FACTORS)
    factors = (1, k * k, 1, 1) if op.name == "onnx.DepthToSpace" else (1, 1, k, k)
    return dict(
        input=_image(draw, factors), blocksize=k, mode=draw(st.sampled_from(["DCR", "CRD"]))
    )


@checks("paddle.channel_shuffle")
def test_channel_shuffle(draw, op):
    k, layout = draw(FACTORS), draw(FORMATS)
    return dict(x=_image(draw, (1, k, 1, 1), layout), groups=k, data_format=layout)


@checks("paddle.shuffle_channel")
def test_shuffle_channel(draw, op):
    k = draw(FACTORS)
    return dict(x=_image(draw, (1, k, 1, 1)), group=k)


@checks("paddle.temporal_shift")
def test_temporal_shift(draw, op):
    k, layout = draw(FACTORS), draw(FORMATS)
    return dict(x=_image(draw, (k, 1, 1, 1), layout), seg_num=k, data_format=layout)

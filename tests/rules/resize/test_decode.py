from hypothesis import strategies as st

from infer_rules import DType, Tensor
from tests.rules.harness import checks, documented, ones, refuses
from tests.rules.window.drawing import (
    applied,
    n,
)

ENCODED = Tensor([n], DType.UINT8)


@checks("paddle.read_file")
def test_read_file(draw, op):
    return dict(filename=draw(st.just(__file__)))


@documented("onnx.ImageDecoder")
def test_image_decoder_puts_the_channels_last():
    [colour] = applied("onnx.ImageDecoder", ENCODED).results
    [gray] = applied("onnx.ImageDecoder", ENCODED, pixel_format="Grayscale").results
    assert (str(colour), str(gray)) == (
        "uint8[height_0, width_1, 3]",
        "uint8[height_0, width_1, 1]",
    )


@documented("paddle.decode_jpeg")
def test_decode_jpeg_puts_the_channels_first():
    [colour] = applied("paddle.decode_jpeg", ENCODED, mode="rgb").results
    [unchanged] = applied("paddle.decode_jpeg", ENCODED, mode="unchanged").results
    assert str(colour) == "uint8[3, height_0, width_1]"
    assert str(unchanged) == "uint8[channels_0, height_1, width_2]"


def test_only_paddle_refuses_to_decode_no_bytes():
    valid = dict(x=ones(9, dtype="uint8"), mode="rgb")
    refuses("paddle.decode_jpeg", valid, x=ones(0, dtype="uint8"))
    assert not applied("onnx.ImageDecoder", ENCODED).statements

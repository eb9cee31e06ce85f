"""Reading and decoding image files, whose sizes only their bytes tell."""

from constraints import Dim
from infer_rules import Context, DType, ModelError, Tensor, onnx, paddle


def _decoded_sizes(ctx: Context) -> tuple[Dim, Dim]:
    height = ctx.fresh("height", "the height of the decoded image")
    return height, ctx.fresh("width", "the width of the decoded image")


@onnx("ImageDecoder", '(Tensor encoded_stream, str pixel_format = "RGB")', since=20)
def image_decoder(ctx: Context, encoded_stream: Tensor, pixel_format: str) -> Tensor:
    channels = {"RGB": 3, "BGR": 3, "Grayscale": 1}.get(pixel_format)
    if channels is None:
        raise ModelError(f"pixel_format cannot be {pixel_format[:40]!r}")
    encoded_stream.ranked(1)  # bytes that cannot be decoded give an empty image
    return Tensor((*_decoded_sizes(ctx), channels), DType.UINT8)


@paddle("decode_jpeg", "(Tensor x, str mode, Place place)")
def decode_jpeg(ctx: Context, x: Tensor, mode: str) -> Tensor:
    ctx.require(x.ranked(1)[0] >= 1, "there are bytes to decode")
    channels: Dim | None = {"rgb": 3, "gray": 1}.get(mode)
    if channels is None:
        channels = ctx.fresh("channels", "the channels of the decoded image", 1, 3)
    return Tensor((channels, *_decoded_sizes(ctx)), DType.UINT8)


@paddle("read_file", '(str filename = "", DataType dtype = uint8, Place place = none)', random=True)
def read_file(ctx: Context) -> Tensor:
    return Tensor((ctx.fresh("bytes", "the length of the file"),), DType.UINT8)

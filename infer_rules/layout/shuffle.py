"""Shuffles of an image: between channels and pixels, among channels, or along time."""

from collections.abc import Callable

from constraints import Dim, eq, negate
from infer_rules import (
    Context,
    ModelError,
    Shape,
    Tensor,
    Trait,
    aten,
    onnx,
    paddle,
)
from infer_rules.core.fitting import is_empty
from infer_rules.layout.elements import any_order


def _as_nchw(x: Tensor, data_format: str) -> Shape:
    if data_format not in ("NCHW", "NHWC"):
        raise ModelError(f"data_format must be NCHW or NHWC, not {data_format[:40]!r}")
    a, b, c, d = x.ranked(4)
    return (a, b, c, d) if data_format == "NCHW" else (a, d, b, c)


def _image(x: Tensor, data_format: str, n: Dim, c: Dim, h: Dim, w: Dim) -> Tensor:
    return any_order(x, (n, c, h, w) if data_format == "NCHW" else (n, h, w, c))


def _parts(ctx: Context, size: Dim, factor: int, what: str) -> Dim:
    if factor < 1:
        raise ModelError(f"{what} cannot be divided by {factor}")
    ctx.require(eq(size % factor, 0), f"{what} is a multiple of {factor}")
    return size // factor


def depth_to_space(ctx: Context, x: Tensor, block: int, data_format: str = "NCHW") -> Tensor:
    n, c, h, w = _as_nchw(x, data_format)
    channels = _parts(ctx, c, block * abs(block), "the number of channels")
    return _image(x, data_format, n, channels, h * block, w * block)


def space_to_depth(ctx: Context, x: Tensor, block: int, data_format: str = "NCHW") -> Tensor:
    n, c, h, w = _as_nchw(x, data_format)
    height, width = _parts(ctx, h, block, "the height"), _parts(ctx, w, block, "the width")
    return _image(x, data_format, n, c * block**2, height, width)


@paddle("pixel_shuffle", '(Tensor x, int upscale_factor = 1, str data_format = "NCHW")')
def paddle_pixel_shuffle(ctx: Context, x: Tensor, upscale_factor: int, data_format: str) -> Tensor:
    return depth_to_space(ctx, x, upscale_factor, data_format)


@paddle("pixel_unshuffle", '(Tensor x, int downscale_factor = 1, str data_format = "NCHW")')
def paddle_pixel_unshuffle(
    ctx: Context, x: Tensor, downscale_factor: int, data_format: str
) -> Tensor:
    return space_to_depth(ctx, x, downscale_factor, data_format)


@onnx("DepthToSpace", '(Tensor input, int blocksize, str mode = "DCR")')
def onnx_depth_to_space(ctx: Context, input: Tensor, blocksize: int) -> Tensor:
    return depth_to_space(ctx, input, blocksize)


@onnx("SpaceToDepth", '(Tensor input, int blocksize, str mode = "DCR")')
def onnx_space_to_depth(ctx: Context, input: Tensor, blocksize: int) -> Tensor:
    return space_to_depth(ctx, input, blocksize)


@paddle("channel_shuffle", '(Tensor x, int groups, str data_format = "NCHW")')
def paddle_channel_shuffle(ctx: Context, x: Tensor, groups: int, data_format: str) -> Tensor:
    _parts(ctx, _as_nchw(x, data_format)[1], groups, "the number of channels")
    return any_order(x, x.shape)


@paddle("shuffle_channel", "(Tensor x, int group = 1)")
def paddle_shuffle_channel(ctx: Context, x: Tensor) -> Tensor:
    return Tensor(x.ranked(4), x.dtype)


@paddle(
    "temporal_shift",
    '(Tensor x, int seg_num, float shift_ratio = 0.25, str data_format = "NCHW")',
)
def paddle_temporal_shift(ctx: Context, x: Tensor, seg_num: int, data_format: str) -> Tensor:
    _parts(ctx, _as_nchw(x, data_format)[0], seg_num, "the number of frames")
    return x.like()


@aten("pixel_shuffle", "(Tensor self, int upscale_factor)", traits=Trait.PURE)
def aten_pixel_shuffle(ctx: Context, self: Tensor, upscale_factor: int) -> Tensor:
    return _with_any_batch(self, lambda image: depth_to_space(ctx, image, upscale_factor))


@aten("pixel_unshuffle", "(Tensor self, int downscale_factor)", traits=Trait.PURE)
def aten_pixel_unshuffle(ctx: Context, self: Tensor, downscale_factor: int) -> Tensor:
    result = _with_any_batch(self, lambda image: space_to_depth(ctx, image, downscale_factor))
    if result.shape == self.shape or (empty := is_empty(self.shape)) is True:
        return any_order(self, self.shape)  # The CPU kernel leaves an empty tensor as it is.
    ctx.assume(negate(empty), "the image is not empty")
    return result


def _with_any_batch(x: Tensor, shuffle: Callable[[Tensor], Tensor]) -> Tensor:
    image = shuffle(Tensor((1, *x.ranked_at_least(3)[-3:]), x.dtype))
    return any_order(x, x.shape[:-3] + image.shape[1:])


@aten(
    "channel_shuffle native_channel_shuffle",
    "(Tensor self, int groups)",
    traits=Trait.PURE | Trait.MAY_VIEW,
)
def aten_channel_shuffle(ctx: Context, self: Tensor, groups: int) -> Tensor:
    _parts(ctx, self.ranked_at_least(3)[1], groups, "the number of channels")
    return any_order(self, self.shape)

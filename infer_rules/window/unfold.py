"""Laying an image's windows out as columns, and summing columns back into an image."""

from collections.abc import Sequence
from math import prod

from constraints import Dim, divisible, eq, truncdiv
from infer_rules import Context, Shape, Tensor, Trait, aten, axis_of, onnx, paddle, replaced
from infer_rules.core.operands import positive, share
from infer_rules.window.images import split_image
from infer_rules.window.sliding import (
    Ints,
    Window,
    all_positive,
    aten_windows,
    onnx_windows,
    per_axis,
    require_padding,
    truncated_places,
)

MACS = 0


def _paddle_windows(kernel: Ints, strides: Ints, paddings: Ints, dilations: Ints) -> list[Window]:
    """These two ops list their padding in ONNX's order."""
    all_positive(kernel, 2, "kernel_sizes")
    per_axis(paddings, 4, "paddings")
    return onnx_windows(kernel, strides, dilations, paddings)


def _paddle_places(ctx: Context, size: Dim, window: Window) -> Dim:
    room = window.room(size)
    ctx.require(room > -window.stride, "there is a place for the window")
    return truncated_places(ctx, room, window.stride)


@paddle("unfold", "(Tensor x, int[] kernel_sizes, int[] strides, int[] paddings, int[] dilations)")
def unfold(
    ctx: Context, x: Tensor, kernel_sizes: Ints, strides: Ints, paddings: Ints, dilations: Ints
) -> Tensor:
    batch, channels, *sizes = x.ranked(4)
    windows = _paddle_windows(kernel_sizes, strides, paddings, dilations)
    places = [_paddle_places(ctx, n, window) for n, window in zip(sizes, windows, strict=True)]
    return Tensor((batch, channels * prod(kernel_sizes), prod(places)), x.dtype)


def _folded(ctx: Context, x: Tensor, sizes: Shape, kernel: Shape, places: Sequence[Dim]) -> Tensor:
    batch, rows, columns = x.ranked(3)
    for size in sizes + kernel:
        ctx.require(size >= 1, "the image and the window are not empty")
    ctx.require(eq(batch, 0) | (rows >= 1), "there is a channel")
    ctx.require(divisible(rows, prod(kernel)), "a column holds whole windows")
    ctx.require_equal(columns, prod(places), "there is a column for each place of the window")
    return Tensor((batch, rows // prod(kernel), *sizes), x.dtype)


@paddle(
    "fold",
    "(Tensor x, int[] output_sizes, int[] kernel_sizes, int[] strides, int[] paddings,"
    " int[] dilations)",
)
def fold(
    ctx: Context,
    x: Tensor,
    output_sizes: Ints,
    kernel_sizes: Ints,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
) -> Tensor:
    windows = _paddle_windows(kernel_sizes, strides, paddings, dilations)
    places = []
    for size, window in zip(per_axis(output_sizes, 2, "output_sizes"), windows, strict=True):
        # Paddle counts the places as if the padding after each axis were the one before it.
        places.append(_paddle_places(ctx, size, window._replace(after=window.before)))
        if truncdiv(window.room(size), window.stride) + 1 != places[-1]:
            ctx.require(eq(x.numel, 0), "uneven padding does not change the number of places")
    return _folded(ctx, x, output_sizes, kernel_sizes, places)


@onnx(
    "Col2Im",
    "(Tensor input, IntArray image_shape, IntArray block_shape, int[] dilations = {},"
    " int[] pads = {}, int[] strides = {})",
    since=18,
)
def col2im(
    ctx: Context,
    input: Tensor,
    image_shape: Shape,
    block_shape: Shape,
    dilations: Ints,
    pads: Ints,
    strides: Ints,
) -> Tensor:
    ctx.require_equal(len(block_shape), len(image_shape), "the block has the image's rank")
    ctx.require(input.ranked(3)[1] >= 1, "there is a channel")
    windows = onnx_windows(block_shape, strides, dilations, pads)
    places = [window.places(ctx, size) for size, window in zip(image_shape, windows, strict=True)]
    return _folded(ctx, input, image_shape, block_shape, places)


def _windows_on_axis(ctx: Context, x: Tensor, axis: int, size: int, step: int) -> Tensor:
    positive(step, "step")
    ctx.require(size >= 0, "the window's size is not negative")
    axis = axis_of(axis, x.rank)
    places = Window(size, step).places(ctx, x.shape[axis])
    return Tensor((*replaced(x.shape, axis, places), size), x.dtype)


@onnx(
    "UnfoldTensor", "(Tensor input, int dim = -1, int size, int step = 1)", domain="com.microsoft"
)
def unfold_tensor(ctx: Context, input: Tensor, dim: int, size: int, step: int) -> Tensor:
    return _windows_on_axis(ctx, input, dim, size, step)


@paddle("tensor_unfold", "(Tensor input, int64_t axis, int64_t size, int64_t step)")
def tensor_unfold(ctx: Context, input: Tensor, axis: int, size: int, step: int) -> Tensor:
    if not input.rank:  # a scalar counts as a vector of one, and gives its only window
        windows = _windows_on_axis(ctx, input.reshaped([1]), axis, size, step)
        return Tensor(windows.shape[1:], input.dtype)
    return _windows_on_axis(ctx, input, axis, size, step)


_ATEN_WINDOW = "int[] kernel_size, int[] dilation, int[] padding, int[] stride"


def _aten_places(
    ctx: Context, sizes: Shape, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints
) -> list[Dim]:
    require_padding(padding)
    windows = aten_windows(all_positive(kernel_size, 2, "kernel_size"), stride, dilation, padding)
    return [window.places(ctx, size) for size, window in zip(sizes, windows, strict=True)]


@aten("im2col", f"(Tensor self, {_ATEN_WINDOW})", traits=Trait.PURE)
def aten_im2col(ctx: Context, self: Tensor, **window: Ints) -> Tensor:
    (*batch, channels), sizes = split_image(self, 2)
    for size in channels, *sizes:
        ctx.require(size >= 1, "the image is not empty")
    columns = prod(_aten_places(ctx, sizes, **window))
    return Tensor((*batch, channels * prod(window["kernel_size"]), columns), self.dtype)


@aten("col2im", f"(Tensor self, IntArray output_size, {_ATEN_WINDOW})", traits=Trait.PURE)
def aten_col2im(ctx: Context, self: Tensor, output_size: Shape, **window: Ints) -> Tensor:
    *batch, rows, columns = self.ranked(2, 3)
    for size in per_axis(output_size, 2, "output_size"):
        ctx.require(size >= 0, "no size is negative")
    ctx.require(rows >= 1, "there is a channel")
    places = prod(_aten_places(ctx, output_size, **window))
    ctx.require_equal(columns, places, "there is a column for each place of the window")
    channels = share(ctx, rows, prod(window["kernel_size"]), "a column holds whole windows")
    return Tensor((*batch, channels, *output_size), self.dtype)

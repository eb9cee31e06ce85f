"""Deformable convolution: every tap of the window moves by a learned offset."""

from math import prod

from constraints import Dim, any_of, divisible, eq
from infer_rules import Context, Shape, Tensor, onnx, paddle, same_shape
from infer_rules.core.operands import positive
from infer_rules.window.conv import (
    conv_macs,
    filter_bank,
    onnx_kernel,
    paddle_conv_macs,
    require_bias,
)
from infer_rules.window.images import parts
from infer_rules.window.sliding import (
    Ints,
    Window,
    onnx_windows,
    paddle_windows,
    require_padding,
    truncated_places,
)

_OFFSETS = "each tap has an offset on each axis"


def _places(
    ctx: Context,
    sizes: Shape,
    windows: list[Window],
    offset: Tensor,
    mask: Tensor | None,
    offset_groups: int,
) -> Shape:
    """The result's sizes, which the offsets and the mask have too."""
    rank = len(sizes) + 2
    taps: Dim = prod([window.kernel for window in windows]) * positive(
        offset_groups, "offset_group"
    )
    places = offset.ranked(rank)[2:]
    ctx.require(taps >= 1, "the kernel is not empty")
    if mask is not None:
        same_shape(ctx, mask.ranked(rank)[1:], (taps, *places), "each tap has a mask")
    return tuple(
        ctx.require_equal(
            truncated_places(ctx, window.room(size), window.stride),
            given,
            "each place of the window has offsets",
        )
        for size, window, given in zip(sizes, windows, places, strict=True)
    )


@onnx(
    "DeformConv",
    "(Tensor x, Tensor w, Tensor offset, Tensor b = none, Tensor mask = none,"
    " int[] dilations = {}, int group = 1, int[] kernel_shape = {}, int offset_group = 1,"
    " int[] pads = {}, int[] strides = {})",
    since=19,
    macs=conv_macs,
)
def onnx_deform_conv(
    ctx: Context,
    x: Tensor,
    w: Tensor,
    offset: Tensor,
    b: Tensor | None,
    mask: Tensor | None,
    dilations: Ints,
    group: int,
    kernel_shape: Ints,
    offset_group: int,
    pads: Ints,
    strides: Ints,
) -> Tensor:
    batch, channels, sizes = parts(x.ranked_at_least(3))
    filters, kernel = filter_bank(ctx, channels, w.ranked(x.rank), group)
    require_bias(ctx, b, filters)
    require_padding(pads)
    windows = onnx_windows(onnx_kernel(ctx, kernel, kernel_shape, pads), strides, dilations, pads)
    places = _places(ctx, sizes, windows, offset, mask, offset_group)
    ctx.require_equal(offset.shape[1], prod(kernel) * offset_group * len(sizes), _OFFSETS)
    for size in filters, channels, *sizes:
        ctx.require(size >= 1, "the image and the filters are not empty")
    ctx.require(divisible(channels, offset_group), "the channels divide into the offset groups")
    for operand in filter(None, (offset, mask)):
        batch = ctx.require_equal(batch, operand.shape[0], "each image has offsets and masks")
    return Tensor((batch, filters, *places), x.dtype)


@paddle(
    "deformable_conv",
    "(Tensor x, Tensor offset, Tensor filter, Tensor mask = none, int[] strides, int[] paddings,"
    " int[] dilations, int deformable_groups, int groups, int im2col_step)",
    macs=paddle_conv_macs,
)
def paddle_deformable_conv(
    ctx: Context,
    x: Tensor,
    offset: Tensor,
    filter: Tensor,
    mask: Tensor | None,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
    deformable_groups: int,
    groups: int,
    im2col_step: int,
) -> Tensor:
    batch, channels, sizes = parts(x.ranked(4))
    filters, kernel = filter_bank(ctx, channels, filter.ranked(4), groups)
    windows = paddle_windows(kernel, strides, dilations, paddings)
    places = _places(ctx, sizes, windows, offset, mask, deformable_groups)
    # Paddle ignores one spare channel for each tap.
    counts = [
        eq(offset.shape[1], prod(kernel) * (2 * deformable_groups + spare)) for spare in (0, 1)
    ]
    ctx.require(any_of(counts), _OFFSETS)
    for count in places:
        ctx.require(count >= 1, "there is a place for the window")
    ctx.require(divisible(filters, deformable_groups), "the filters divide into the offset groups")
    whole_steps = (batch <= im2col_step) | divisible(batch, im2col_step)
    ctx.require(whole_steps, "the batch divides into steps of im2col_step images")
    return Tensor((batch, filters, *places), x.dtype)

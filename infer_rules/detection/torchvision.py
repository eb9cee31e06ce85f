"""The ops that torchvision adds to PyTorch: suppression, regions and deformable convolution."""

from math import prod
from typing import Any

from constraints import Dim, divisible, eq
from infer_rules import Context, DType, Tensor, aten
from infer_rules.core.nouns import nouns
from infer_rules.core.operands import positive, require_shape, share
from infer_rules.creation.fill import requested
from infer_rules.detection.nms import nms
from infer_rules.detection.regions import box_count
from infer_rules.window.conv import conv_macs, filter_bank
from infer_rules.window.sliding import aten_windows, require_padding, truncated_places

_REGIONS = (
    "Tensor input, Tensor rois, float spatial_scale, Scalar(int) pooled_height,"
    " Scalar(int) pooled_width"
)


@aten("torchvision::nms", "(Tensor dets, Tensor scores, float iou_threshold)")
@nouns(kept="kept_boxes")
def torchvision_nms(ctx: Context, dets: Tensor, scores: Tensor) -> Tensor:
    require_shape(ctx, scores, dets.shape[:1], "each box has a score")
    return nms(ctx, dets)


@aten("torchvision::roi_align", f"({_REGIONS}, int sampling_ratio, bool aligned)")
def roi_align(
    ctx: Context, input: Tensor, rois: Tensor, pooled_height: Dim, pooled_width: Dim
) -> Tensor:
    """Each region is the number of its image, and then its box."""
    shape = box_count(ctx, rois, 5), input.ranked(4)[1], pooled_height, pooled_width
    return requested(ctx, shape, input.dtype)


@aten("torchvision::roi_pool", f"({_REGIONS}) -> Tensor(out), Tensor(argmax)")
def roi_pool(
    ctx: Context, spatial_scale: float, rois: Tensor, **arguments: Any
) -> tuple[Tensor, Tensor]:
    ctx.assume(eq(rois.ranked(2)[1], 5), "a region has 5 numbers")  # this kernel does not check
    pooled = roi_align(ctx, rois=rois, **arguments)
    return pooled, pooled.like(DType.INT32)


_MAPPED = " -> Tensor(out), Tensor(channel_mapping)"


@aten("torchvision::ps_roi_align", f"({_REGIONS}, int sampling_ratio){_MAPPED}")
@aten("torchvision::ps_roi_pool", f"({_REGIONS}){_MAPPED}")
def position_sensitive_pool(
    ctx: Context, input: Tensor, rois: Tensor, pooled_height: Dim, pooled_width: Dim
) -> tuple[Tensor, Tensor]:
    count, channels, height, width = roi_align(ctx, input, rois, pooled_height, pooled_width).shape
    each = share(ctx, channels, height * width, "each place of the result has its own channels")
    pooled = Tensor((count, each, height, width), input.dtype)
    return pooled, pooled.like(DType.INT32)


@aten(
    "torchvision::deform_conv2d",
    "(Tensor input, Tensor weight, Tensor offset, Tensor mask, Tensor bias, int stride_h,"
    " int stride_w, int pad_h, int pad_w, int dilation_h, int dilation_w, int groups,"
    " int offset_groups, bool use_mask)",
    macs=lambda weight, result: conv_macs(weight, result),
)
def deform_conv(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    offset: Tensor,
    mask: Tensor,
    groups: int,
    offset_groups: int,
    use_mask: bool,
    **others: Any,
) -> Tensor:
    batch, channels, *sizes = input.ranked(4)
    filters, kernel = filter_bank(ctx, channels, weight.ranked(4), groups)
    stride, dilation, pad = (
        (others[f"{name}_h"], others[f"{name}_w"]) for name in ("stride", "dilation", "pad")
    )
    require_padding(pad)
    taps: Dim = positive(offset_groups, "offset_groups") * prod(kernel)
    ctx.require(taps >= 1, "the kernel is not empty")
    ctx.require(divisible(channels, offset_groups), "the channels divide into the offset groups")
    windows = aten_windows(kernel, stride, dilation, pad)
    places = [
        truncated_places(ctx, window.room(size), window.stride)
        for size, window in zip(sizes, windows, strict=True)
    ]
    for count in places:
        ctx.require(count >= 1, "there is a place for the window")
    require_shape(ctx, offset, (batch, 2 * taps, *places), "each tap has an offset on each axis")
    if use_mask:
        require_shape(ctx, mask, (batch, taps, *places), "each tap has a mask")
    ctx.require(eq(batch, 0) | eq(others["bias"].numel, filters), "each filter has a bias")
    return Tensor((batch, filters, *places), input.dtype)

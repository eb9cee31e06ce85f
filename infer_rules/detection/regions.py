"""Pooling each region of interest of a feature map to a fixed size."""

from math import prod
from typing import Any

from constraints import Dim, eq, total
from infer_rules import Context, DType, Shape, Tensor, onnx, paddle
from infer_rules.window.sliding import Ints, all_positive


def box_count(ctx: Context, boxes: Tensor, numbers: int = 4) -> Dim:
    """The rows of a list of boxes."""
    count, corners = boxes.ranked(2)
    ctx.require_equal(corners, numbers, f"a box has {numbers} numbers")
    return count


def known_total(counts: Tensor) -> Dim | None:
    """The sum of a tensor's elements, where they are all known."""
    items = [item for item in counts.data or () if isinstance(item, Dim)]
    return total(items) if counts.data is not None and len(items) == len(counts.data) else None


def _onnx_pooled(ctx: Context, x: Tensor, count: Dim, sizes: Shape) -> Tensor:
    batch, channels, _, _ = x.ranked(4)
    ctx.require(eq(count, 0) | (batch >= 1), "each region has an image")
    return Tensor((count, channels, *sizes), x.dtype)


def _indexed_count(ctx: Context, rois: Tensor, batch_indices: Tensor) -> Dim:
    indices = batch_indices.ranked(1)[0]
    return ctx.require_equal(box_count(ctx, rois), indices, "each region has a batch index")


@onnx(
    "RoiAlign",
    "(Tensor x, Tensor rois, Tensor batch_indices, int output_height = 1, int output_width = 1,"
    ' str coordinate_transformation_mode = "half_pixel", str mode = "avg",'
    " int sampling_ratio = 0, float spatial_scale = 1.0)",
    since=10,
)
def onnx_roi_align(
    ctx: Context,
    x: Tensor,
    rois: Tensor,
    batch_indices: Tensor,
    output_height: int,
    output_width: int,
) -> Tensor:
    count = _indexed_count(ctx, rois, batch_indices)
    return _onnx_pooled(ctx, x, count, (output_height, output_width))


@onnx("MaxRoiPool", "(Tensor x, Tensor rois, int[] pooled_shape, float spatial_scale = 1.0)")
def max_roi_pool(ctx: Context, x: Tensor, rois: Tensor, pooled_shape: Ints) -> Tensor:
    all_positive(pooled_shape, 2, "pooled_shape")
    return _onnx_pooled(ctx, x, box_count(ctx, rois, 5), pooled_shape)


@onnx(
    "CropAndResize",
    "(Tensor x, Tensor rois, Tensor batch_indices, IntArray crop_size,"
    ' float extrapolation_value = 0.0, str mode = "bilinear")',
    domain="com.microsoft",
)
def crop_and_resize(
    ctx: Context, x: Tensor, rois: Tensor, batch_indices: Tensor, crop_size: Shape
) -> Tensor:
    ctx.require_equal(len(crop_size), 2, "crop_size is a height and a width")
    for size in crop_size:
        ctx.require(size >= 1, "the crop is not empty")
    return _onnx_pooled(ctx, x, _indexed_count(ctx, rois, batch_indices), crop_size)


_PADDLE_OPERANDS = (
    "Tensor x, Tensor boxes, Tensor boxes_num = none, int pooled_height = 1, int pooled_width = 1"
)


@paddle(
    "roi_align",
    f"({_PADDLE_OPERANDS}, float spatial_scale = 1.0, int sampling_ratio = -1,"
    " bool aligned = false)",
)
def paddle_roi_align(
    ctx: Context,
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor | None,
    pooled_height: int,
    pooled_width: int,
) -> Tensor:
    batch, channels, _, _ = x.ranked(4)
    count = box_count(ctx, boxes)
    sizes = all_positive((pooled_height, pooled_width), 2, "the pooled height and width")
    if boxes_num is not None and (counted := eq(boxes_num.ranked(1)[0], batch)) is not True:
        idle = eq(count, 0) | eq(x.numel, 0)
        ctx.require(idle | counted, "each image has a count of boxes")
    return Tensor((count, channels, *sizes), x.dtype)


@paddle(
    "roi_pool",
    f"({_PADDLE_OPERANDS}, float spatial_scale = 1.0) -> Tensor(out), Tensor(arg_max)",
)
def roi_pool(ctx: Context, spatial_scale: float, **arguments: Any) -> tuple[Tensor, Tensor]:
    pooled = paddle_roi_align(ctx, **arguments)
    return pooled, pooled.like(DType.INT64)


@paddle("psroi_pool", f"({_PADDLE_OPERANDS}, int output_channels = 1, float spatial_scale = 1.0)")
def psroi_pool(
    ctx: Context,
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor | None,
    pooled_height: int,
    pooled_width: int,
    output_channels: int,
) -> Tensor:
    batch, channels, _, _ = x.ranked(4)
    count = box_count(ctx, boxes)
    shape = all_positive((output_channels, pooled_height, pooled_width), 3, "the pooled sizes")
    ctx.require_equal(channels, prod(shape), "each bin of each result has its own channel")
    if boxes_num is not None:
        ctx.require_equal(boxes_num.ranked(1)[0], batch, "each image has a count of boxes")
        if (counted := known_total(boxes_num)) is not None:
            ctx.require_equal(counted, count, "the counts add up to the boxes")
    return Tensor((count, *shape), x.dtype)

"""TensorRT's plug-ins that exported detectors contain. Their results have fixed sizes."""

from collections.abc import Callable
from functools import partial

from constraints import Dim, eq
from infer_rules import Context, DType, Tensor, onnx
from infer_rules.core.costs import uncounted
from infer_rules.core.dialect import RuleFunction
from infer_rules.core.operands import positive, require_shape
from infer_rules.core.registry import Cost


def _plugin(name: str, signature: str, macs: Cost = None) -> Callable[[RuleFunction], RuleFunction]:
    """TensorRT finds a plug-in by its name alone, and exporters write either of two domains."""

    def register(rule: RuleFunction) -> RuleFunction:
        bind = partial(onnx, name, signature, macs=macs)
        return bind()(bind(domain="TRT")(rule))

    return register


_DETECTIONS = "Tensor(count), Tensor(kept_boxes), Tensor(kept_scores), Tensor(kept_classes)"


def _scored_boxes(ctx: Context, boxes: Tensor, scores: Tensor) -> tuple[Dim, Dim]:
    """The batch, and the boxes of one image. The classes may share a box or each have their own."""
    batch, count, *by_class, corners = boxes.ranked(3, 4)
    ctx.require_equal(corners, 4, "a box has four coordinates")
    images, scored, classes, *rest = scores.ranked(3, 4)
    for size in rest:
        ctx.require_equal(size, 1, "a box has one score for each class")
    for size in by_class:
        ctx.require(eq(size, 1) | eq(size, classes), "the classes share a box, or each has one")
    batch = ctx.require_equal(batch, images, "each image has scores")
    return batch, ctx.require_equal(count, scored, "each box has scores")


def _detections(batch: Dim, most: int, dtype: DType, class_type: DType) -> tuple[Tensor, ...]:
    """The kept boxes, their scores and their classes, all padded to the same number."""
    kept = (batch, most)
    return Tensor((*kept, 4), dtype), Tensor(kept, dtype), Tensor(kept, class_type)


@_plugin(
    "EfficientNMS_TRT",
    f"(Tensor boxes, Tensor scores, Tensor anchors = none, int max_output_boxes) -> {_DETECTIONS}",
)
def efficient_nms(
    ctx: Context, boxes: Tensor, scores: Tensor, anchors: Tensor | None, max_output_boxes: int
) -> tuple[Tensor, ...]:
    batch, count = _scored_boxes(ctx, boxes, scores)
    if anchors is not None:
        images = anchors.ranked(3)[0]
        require_shape(ctx, anchors, (images, count, 4), "each box has an anchor")
        ctx.require(eq(images, 1) | eq(images, batch), "the images share anchors, or each has some")
    most = positive(max_output_boxes, "max_output_boxes")
    return Tensor((batch, 1), DType.INT32), *_detections(batch, most, boxes.dtype, DType.INT32)


_BATCHED = f"(Tensor boxes, Tensor scores, int keepTopK) -> {_DETECTIONS}"


@_plugin("BatchedNMSDynamic_TRT", _BATCHED)
def batched_nms_dynamic(
    ctx: Context, boxes: Tensor, scores: Tensor, keepTopK: int
) -> tuple[Tensor, ...]:
    boxes.ranked(4)
    batch, _ = _scored_boxes(ctx, boxes, scores)
    most = positive(keepTopK, "keepTopK")
    return Tensor((batch, 1), DType.INT32), *_detections(batch, most, boxes.dtype, boxes.dtype)


@_plugin("BatchedNMS_TRT", _BATCHED)
def batched_nms(ctx: Context, boxes: Tensor, scores: Tensor, keepTopK: int) -> tuple[Tensor, ...]:
    count, *kept = batched_nms_dynamic(ctx, boxes, scores, keepTopK)
    return Tensor(count.shape[:1], count.dtype), *kept


_LEVELS = "(Tensor boxes, Tensor[] maps, int pooled_size = 7)"


@_plugin("MultilevelCropAndResize_TRT", _LEVELS)
@_plugin("PyramidROIAlign_TRT", _LEVELS)
def pyramid_roi_align(
    ctx: Context, boxes: Tensor, maps: tuple[Tensor, ...], pooled_size: int
) -> Tensor:
    batch, count, corners = boxes.ranked(3)
    ctx.require_equal(corners, 4, "a box has four coordinates")
    channels = maps[0].ranked(4)[1]
    for level in maps:
        channels = ctx.require_equal(
            channels, level.ranked(4)[1], "all levels have as many channels"
        )
    side = positive(pooled_size, "pooled_size")
    return Tensor((batch, count, channels, side, side), boxes.dtype)


@_plugin(
    "ROIAlign_TRT",
    "(Tensor x, Tensor rois, Tensor batch_indices, int output_height = 1, int output_width = 1)",
)
def roi_align(
    ctx: Context,
    x: Tensor,
    rois: Tensor,
    batch_indices: Tensor,
    output_height: int,
    output_width: int,
) -> Tensor:
    (count,) = batch_indices.ranked(1)
    require_shape(ctx, rois, (count, 4), "each box has four coordinates and an image")
    sizes = positive(output_height, "output_height"), positive(output_width, "output_width")
    return Tensor((rois.shape[0], x.ranked(4)[1], *sizes), x.dtype)


@_plugin(
    "MultiscaleDeformableAttnPlugin_TRT",
    "(Tensor value, Tensor level_shapes, Tensor level_starts, Tensor locations, Tensor weights)",
    macs=uncounted,
)
def deformable_attention(ctx: Context, value: Tensor, locations: Tensor, weights: Tensor) -> Tensor:
    batch, _, heads, size = value.ranked(4)
    _, queries, _, levels, points, _ = locations.ranked(6)
    sampled = (batch, queries, heads, levels, points)
    require_shape(ctx, locations, (*sampled, 2), "each head of each query has points in a plane")
    require_shape(ctx, weights, sampled, "each point has a weight")
    return Tensor((batch, queries, heads, size), value.dtype)


@_plugin(
    "DisentangledAttention_TRT",
    "(Tensor c2c, Tensor c2p, Tensor p2c, int span = none, float factor = none)",
)
def disentangled_attention(ctx: Context, c2c: Tensor, c2p: Tensor, p2c: Tensor) -> Tensor:
    """It adds the scores between contents and positions to those between contents."""
    heads, length, _ = c2c.ranked(3)
    for scores in c2p, p2c:
        wanted = (heads, length, scores.ranked(3)[2])
        require_shape(ctx, scores, wanted, "each token of each head has scores for the positions")
    return c2c.like()

"""YOLO's head: every cell of a feature map predicts a box and class scores for each anchor."""

from infer_rules import Context, DType, ModelError, Shape, Tensor, paddle, same_shape
from infer_rules.window.sliding import Ints

_BOX_AND_OBJECTNESS = 5


def _cells(ctx: Context, x: Tensor, anchors: int, per_anchor: int) -> Shape:
    """The batch, the height and the width."""
    batch, channels, height, width = x.ranked(4)
    ctx.require_equal(channels, anchors * per_anchor, "each anchor has its channels")
    return batch, height, width


@paddle(
    "yolo_box",
    "(Tensor x, Tensor img_size, int[] anchors = {}, int class_num = 1, float conf_thresh = 0.01,"
    " int downsample_ratio = 32, bool clip_bbox = true, float scale_x_y = 1.0,"
    " bool iou_aware = false, float iou_aware_factor = 0.5) -> Tensor(boxes), Tensor(scores)",
)
def yolo_box(
    ctx: Context, x: Tensor, img_size: Tensor, anchors: Ints, class_num: int, iou_aware: bool
) -> tuple[Tensor, Tensor]:
    per_cell = len(anchors) // 2
    batch, height, width = _cells(ctx, x, per_cell, _BOX_AND_OBJECTNESS + iou_aware + class_num)
    batch, _ = same_shape(ctx, (batch, 2), img_size.shape, "each image has a height and a width")
    count = per_cell * height * width
    return Tensor((batch, count, 4), x.dtype), Tensor((batch, count, class_num), x.dtype)


@paddle("yolo_box_head", "(Tensor x, int[] anchors, int class_num)")
def yolo_box_head(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@paddle(
    "yolo_loss",
    "(Tensor x, Tensor gt_box, Tensor gt_label, Tensor gt_score = none, int[] anchors = {},"
    " int[] anchor_mask = {}, int class_num = 1, float ignore_thresh = 0.7,"
    " int downsample_ratio = 32, bool use_label_smooth = true, float scale_x_y = 1.0)"
    " -> Tensor(loss), Tensor(objectness_mask), Tensor(gt_match_mask)",
)
def yolo_loss(
    ctx: Context,
    x: Tensor,
    gt_box: Tensor,
    gt_label: Tensor,
    gt_score: Tensor | None,
    anchors: Ints,
    anchor_mask: Ints,
    class_num: int,
) -> tuple[Tensor, Tensor, Tensor]:
    if any(index >= len(anchors) // 2 for index in anchor_mask):
        raise ModelError("attribute anchor_mask names an anchor that anchors lacks")
    batch, height, width = _cells(ctx, x, len(anchor_mask), _BOX_AND_OBJECTNESS + class_num)
    side = ctx.require_equal(height, width, "the feature map is square")
    truths = same_shape(ctx, gt_box.shape, (*gt_label.ranked(2), 4), "each true box has a label")
    if gt_score is not None:
        same_shape(ctx, gt_score.shape, truths[:2], "each true box has a score")
    objectness = Tensor((batch, len(anchor_mask), side, side), x.dtype)
    return Tensor((batch,), x.dtype), objectness, Tensor((batch, truths[1]), DType.INT32)


@paddle(
    "yolo_box_post",
    "(Tensor boxes0, Tensor boxes1, Tensor boxes2, Tensor image_shape, Tensor image_scale,"
    " int[] anchors0, int[] anchors1, int[] anchors2, int class_num, float conf_thresh,"
    " int downsample_ratio0, int downsample_ratio1, int downsample_ratio2, bool clip_bbox,"
    " float scale_x_y, float nms_threshold) -> Tensor(out), Tensor(nms_rois_num)",
)
def paddle_yolo_box_post(ctx: Context, image_shape: Tensor) -> tuple[Tensor, Tensor]:
    """Each box is a class, a score and four coordinates. If there is none, one row stands in."""
    boxes = ctx.fresh("boxes", "the number of boxes that pass the threshold", 1)
    batch = image_shape.ranked_at_least(1)[0]
    return Tensor((boxes, 6), DType.FLOAT32), Tensor((batch,), DType.INT32)

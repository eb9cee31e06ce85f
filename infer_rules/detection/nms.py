"""Non-maximum suppression: keep the best of the boxes that overlap."""

from constraints import Dim, any_of, eq, maximum, minimum
from infer_rules import Context, DType, Tensor, onnx, paddle
from infer_rules.core.nouns import nouns
from infer_rules.detection.regions import box_count


def _capped(count: Dim, top_k: int) -> Dim:
    """Paddle spells "no limit" as a negative number."""
    return count if top_k < 0 else minimum(count, top_k)


def counts_by_image(batch: Dim, count: Dim) -> Tensor:
    """How many of `count` rows belong to each image."""
    return Tensor((batch,), DType.INT32, [count] if batch == 1 else None)


def _kept(ctx: Context, most: Dim, least: Dim = 0) -> Dim:
    return ctx.fresh("kept", "the number of kept boxes", least, most)


@onnx(
    "NonMaxSuppression",
    "(Tensor boxes, Tensor scores, Scalar(int) max_output_boxes_per_class = 0,"
    " Tensor iou_threshold = none, Tensor score_threshold = none, int center_point_box = 0)",
    since=10,
)
@nouns(kept="kept_boxes")
def non_max_suppression(
    ctx: Context,
    boxes: Tensor,
    scores: Tensor,
    max_output_boxes_per_class: Dim,
    iou_threshold: Tensor | None,
) -> Tensor:
    if iou_threshold is not None:  # onnxruntime reads past the end of an empty one
        ctx.assume(iou_threshold.numel >= 1, "the threshold holds a number")
    batch, count, corners = boxes.ranked(3)
    scored_batch, classes, scored = scores.ranked(3)
    ctx.require_equal(corners, 4, "a box has 4 numbers")
    batch = ctx.require_equal(batch, scored_batch, "the boxes and the scores have one batch")
    count = ctx.require_equal(count, scored, "each box has a score")
    per_class = minimum(count, maximum(max_output_boxes_per_class, 0))
    return Tensor((_kept(ctx, batch * classes * per_class), 3), DType.INT64)


@paddle("nms", "(Tensor x, float threshold = 1.0)")
@nouns(kept="kept_boxes")
def nms(ctx: Context, x: Tensor) -> Tensor:
    count = box_count(ctx, x)
    return Tensor((_kept(ctx, count, minimum(count, 1)),), DType.INT64)


def _detections(
    ctx: Context, most: Dim, batch: Dim, corners: Dim, dtype: DType
) -> tuple[Tensor, ...]:
    """Rows of a class, a score and a box; where each box came from; the rows of each image."""
    kept = _kept(ctx, most)
    rows = Tensor((kept, corners + 2), dtype)
    return rows, Tensor((kept, 1), DType.INT32), counts_by_image(batch, kept)


def _batch_and_most(
    ctx: Context, bboxes: Tensor, scores: Tensor, nms_top_k: int, keep_top_k: int
) -> tuple[Dim, Dim]:
    """The batch, and the most detections in it, where all classes share an image's boxes."""
    batch, classes, scored = scores.ranked(3)
    ctx.require(bboxes.shape[0] >= batch, "each scored image has boxes")
    count = ctx.require_equal(bboxes.shape[1], scored, "each box has a score")
    return batch, batch * _capped(classes * _capped(count, nms_top_k), keep_top_k)


@paddle(
    "multiclass_nms3",
    "(Tensor bboxes, Tensor scores, Tensor rois_num = none, float score_threshold, int nms_top_k,"
    " int keep_top_k, float nms_threshold = 0.3, bool normalized = true, float nms_eta = 1.0,"
    " int background_label = 0) -> Tensor(out), Tensor(index), Tensor(nms_rois_num)",
)
@nouns(kept="kept_boxes")
def multiclass_nms(
    ctx: Context,
    bboxes: Tensor,
    scores: Tensor,
    rois_num: Tensor | None,
    nms_top_k: int,
    keep_top_k: int,
) -> tuple[Tensor, ...]:
    corners = bboxes.ranked(3)[2]
    if len(scores.ranked(2, 3)) == 3:
        polygon = any_of(eq(corners, n) for n in (4, 8, 16, 24, 32))
        ctx.require(polygon, "a box has 4, 8, 16, 24 or 32 numbers")
        batch, most = _batch_and_most(ctx, bboxes, scores, nms_top_k, keep_top_k)
    else:  # the boxes of all images in one list, with a box for each class
        corners = ctx.require_equal(corners, 4, "a box has 4 numbers")
        classes = ctx.require_equal(bboxes.shape[1], scores.shape[1], "each class has a score")
        batch = _images(ctx, rois_num)
        most = scores.shape[0] * classes
        most = most if keep_top_k < 0 else minimum(most, batch * keep_top_k)
    return _detections(ctx, most, batch, corners, bboxes.dtype)


def _images(ctx: Context, rois_num: Tensor | None) -> Dim:
    if rois_num is None:
        return ctx.fresh("images", "the number of images in the input's LoD")
    return rois_num.numel


@paddle(
    "matrix_nms",
    "(Tensor bboxes, Tensor scores, float score_threshold, int nms_top_k, int keep_top_k,"
    " float post_threshold = 0.0, bool use_gaussian = false, float gaussian_sigma = 2.0,"
    " int background_label = 0, bool normalized = true)"
    " -> Tensor(out), Tensor(index), Tensor(roisnum)",
)
@nouns(kept="kept_boxes")
def matrix_nms(
    ctx: Context, bboxes: Tensor, scores: Tensor, nms_top_k: int, keep_top_k: int
) -> tuple[Tensor, ...]:
    corners = ctx.require_equal(bboxes.ranked(3)[2], 4, "a box has 4 numbers")
    batch, most = _batch_and_most(ctx, bboxes, scores, nms_top_k, keep_top_k)
    return _detections(ctx, most, batch, corners, bboxes.dtype)

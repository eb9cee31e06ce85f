"""Region proposals: making them, spreading them over a feature pyramid, and gathering them."""

from math import prod

from constraints import Dim, eq, minimum, ne, total
from infer_rules import Context, DType, ModelError, Tensor, paddle
from infer_rules.detection.nms import counts_by_image
from infer_rules.detection.regions import box_count, known_total

_MAX_LEVELS = 64  # each level halves the one before


@paddle(
    "generate_proposals",
    "(Tensor scores, Tensor bbox_deltas, Tensor im_shape, Tensor anchors, Tensor variances,"
    " int pre_nms_top_n, int post_nms_top_n, float nms_thresh, float min_size, float eta,"
    " bool pixel_offset = true) -> Tensor(rpn_rois), Tensor(rpn_roi_probs), Tensor(rpn_rois_num)",
)
def generate_proposals(
    ctx: Context,
    scores: Tensor,
    bbox_deltas: Tensor,
    im_shape: Tensor,
    anchors: Tensor,
    variances: Tensor,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    nms_thresh: float,
) -> tuple[Tensor, Tensor, Tensor]:
    batch, per_place, height, width = scores.ranked(4)
    count: Dim = 0
    by_image = Tensor((), DType.INT64)  # what Paddle answers when there are no scores
    if 0 not in scores.shape:
        ctx.assume(scores.numel >= 1, "there is an anchor to score")
        ctx.require(im_shape.ranked(2)[0] >= batch, "each scored image has a shape")
        most = per_place * height * width
        if pre_nms_top_n > 0:
            most = minimum(most, pre_nms_top_n)
        for numbers in prod(bbox_deltas.ranked(4)[1:]), anchors.numel, variances.numel:
            enough = (numbers >= 4 * most) | (numbers < 4)  # Paddle checks no index into no rows
            ctx.require(enough, "each candidate has deltas, an anchor and variances")
        if post_nms_top_n > 0 and nms_thresh > 0:
            most = minimum(most, post_nms_top_n)
        # An image with no proposal gets a box of zeros.
        count = ctx.fresh("proposals", "the number of proposals", batch, batch * most)
        by_image = counts_by_image(batch, count)
    return Tensor((count, 4), scores.dtype), Tensor((count, 1), scores.dtype), by_image


def _counted_boxes(ctx: Context, rois: Tensor, rois_num: Tensor | None) -> Dim:
    count, _ = rois.ranked(2)
    if rois_num is not None and (counted := known_total(rois_num)) is not None:
        if counted == 0:  # Paddle reads only the boxes that are counted
            return 0
        ctx.assume(eq(counted, count), "the counts of the images add up to the boxes")
    return count


@paddle(
    "distribute_fpn_proposals",
    "(Tensor fpn_rois, Tensor rois_num = none, int min_level, int max_level, int refer_level,"
    " int refer_scale, bool pixel_offset)"
    " -> Tensor[](multi_fpn_rois), Tensor[](multi_level_rois_num), Tensor(restore_index)",
)
def distribute_fpn_proposals(
    ctx: Context, fpn_rois: Tensor, rois_num: Tensor | None, min_level: int, max_level: int
) -> tuple[list[Tensor], list[Tensor] | None, Tensor]:
    if not 0 <= max_level - min_level < _MAX_LEVELS:
        raise ModelError(f"a pyramid cannot have the levels {min_level} to {max_level}")
    count = _counted_boxes(ctx, fpn_rois, rois_num)
    if rois_num is not None:  # Paddle would count a lone box once for every image
        ctx.assume(ne(count, 1) | (rois_num.numel <= 1), "several images do not share just one box")
    shares = [
        ctx.fresh("level", f"the number of boxes on level {level}", 0, count)
        for level in range(min_level, max_level)
    ]
    shares.append(count - total(shares))
    ctx.require(shares[-1] >= 0, "each box is on one level")
    by_image = [counts_by_image(rois_num.numel, share) for share in shares] if rois_num else None
    levels = [Tensor((share, 4), fpn_rois.dtype) for share in shares]
    return levels, by_image, Tensor((count, 1), DType.INT32)


@paddle(
    "collect_fpn_proposals",
    "(Tensor[] multi_level_rois, Tensor[] multi_level_scores,"
    " Tensor[] multi_level_rois_num = none, int post_nms_topn)"
    " -> Tensor(fpn_rois), Tensor(rois_num)",
)
def collect_fpn_proposals(
    ctx: Context,
    multi_level_rois: tuple[Tensor, ...],
    multi_level_scores: tuple[Tensor, ...],
    multi_level_rois_num: tuple[Tensor, ...] | None,
    post_nms_topn: int,
) -> tuple[Tensor, Tensor | None]:
    counts = multi_level_rois_num or [None] * len(multi_level_rois)
    if not multi_level_rois or len(counts) != len(multi_level_rois):
        raise ModelError("it needs boxes, and as many levels of counts as of boxes")
    for rois in multi_level_rois:
        box_count(ctx, rois)
    for scores in multi_level_scores:
        ctx.require_equal(scores.ranked(2)[1], 1, "a box has one score")
    levels = zip(multi_level_rois, counts, strict=True)
    kept = minimum(total(_counted_boxes(ctx, *level) for level in levels), post_nms_topn)
    by_image = None if counts[0] is None else counts_by_image(counts[0].numel, kept)
    return Tensor((kept, 4), multi_level_rois[0].dtype), by_image

"""Anchor boxes: laying them over a feature map, and coding boxes relative to them."""

from bisect import bisect_left, insort
from math import inf

from infer_rules import Context, DType, ModelError, Tensor, paddle, same_shape
from infer_rules.detection.regions import box_count

Floats = tuple[float, ...]

_SAME_RATIO = 1e-6


def _ratio_count(aspect_ratios: Floats, flip: bool) -> int:
    """Paddle starts from the square, and adds each ratio that it does not have yet."""
    kept = [1.0]
    for ratio in aspect_ratios:
        nearest = bisect_left(kept, ratio - _SAME_RATIO)
        if nearest == len(kept) or not abs(kept[nearest] - ratio) < _SAME_RATIO:
            insort(kept, ratio)
            if flip:
                insort(kept, 1 / ratio if ratio else inf)
    return len(kept)


def _boxes_and_variances(features: Tensor, per_place: int) -> tuple[Tensor, Tensor]:
    boxes = Tensor((*features.ranked(4)[2:], per_place, 4), features.dtype)
    return boxes, boxes


@paddle(
    "prior_box",
    "(Tensor input, Tensor image, float[] min_sizes, float[] max_sizes = {},"
    " float[] aspect_ratios = {}, float[] variances = {}, bool flip = true, bool clip = true,"
    " float step_w = 0.0, float step_h = 0.0, float offset = 0.5,"
    " bool min_max_aspect_ratios_order = false) -> Tensor(out), Tensor(var)",
)
def prior_box(
    ctx: Context,
    input: Tensor,
    image: Tensor,
    min_sizes: Floats,
    max_sizes: Floats,
    aspect_ratios: Floats,
    flip: bool,
) -> tuple[Tensor, Tensor]:
    image.ranked(4)
    if max_sizes and len(max_sizes) != len(min_sizes):
        raise ModelError("max_sizes needs as many items as min_sizes, or none")
    count = _ratio_count(aspect_ratios, flip) * len(min_sizes) + len(max_sizes)
    return _boxes_and_variances(input, count)


@paddle(
    "anchor_generator",
    "(Tensor input, float[] anchor_sizes, float[] aspect_ratios, float[] variances,"
    " float[] stride = {16.0, 16.0}, float offset = 0.5)"
    " -> Tensor(anchors), Tensor(variances_out)",
)
def anchor_generator(
    ctx: Context, input: Tensor, anchor_sizes: Floats, aspect_ratios: Floats
) -> tuple[Tensor, Tensor]:
    return _boxes_and_variances(input, len(anchor_sizes) * len(aspect_ratios))


@paddle(
    "box_coder",
    "(Tensor prior_box, Tensor prior_box_var = none, Tensor target_box,"
    ' str code_type = "encode_center_size", bool box_normalized = true, int axis = 0,'
    " float[] variance = {}) -> Tensor(output_box)",
)
def box_coder(
    ctx: Context,
    prior_box: Tensor,
    prior_box_var: Tensor | None,
    target_box: Tensor,
    code_type: str,
    axis: int,
) -> Tensor:
    priors = box_count(ctx, prior_box)
    if prior_box_var is not None:
        priors, _ = same_shape(ctx, (priors, 4), prior_box_var.shape, "each prior has variances")
    if code_type == "encode_center_size":
        return Tensor((box_count(ctx, target_box), priors, 4), target_box.dtype)
    if code_type != "decode_center_size" or axis not in (0, 1):
        raise ModelError(f"it cannot {code_type[:40]!r} along axis {axis}")
    rows, columns, _ = target_box.ranked(3)
    wanted = (priors, columns, 4) if axis else (rows, priors, 4)
    shape = same_shape(ctx, target_box.shape, wanted, "each prior has codes of four numbers")
    return Tensor(shape, target_box.dtype)


@paddle("box_clip", "(Tensor input, Tensor im_info) -> Tensor(output)")
def box_clip(ctx: Context, input: Tensor, im_info: Tensor) -> Tensor:
    ctx.require_equal(input.ranked_at_least(1)[-1], 4, "a box has 4 numbers")
    ctx.require_equal(im_info.ranked(2)[1], 3, "an image has a height, a width and a scale")
    return input.like()


@paddle(
    "bipartite_match",
    '(Tensor dist_mat, str match_type = "bipartite", float dist_threshold = 0.5)'
    " -> Tensor(col_to_row_match_indices), Tensor(col_to_row_match_dist)",
)
def bipartite_match(ctx: Context, dist_mat: Tensor) -> tuple[Tensor, Tensor]:
    instances = ctx.fresh("instances", "the number of instances in the matrix's LoD, or 1", 1)
    shape = (instances, dist_mat.ranked(2)[1])
    return Tensor(shape, DType.INT32), Tensor(shape, dist_mat.dtype)

from math import prod

from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.detection.boxes import boxes, boxes_per_image
from tests.rules.fused.cases import filled
from tests.rules.harness import agrees, checks, needs_paddle, ones
from tests.rules.window.drawing import COUNTS, SIZES, applied, floats, ints, n, stated


def reads_some_anchors(given):
    return 0 < given["pre_nms_top_n"] < prod(given["scores"].shape[1:])


# Only the anchors with the best scores are looked up, so the scores decide whether one is missing.
@checks("paddle.generate_proposals", excused=reads_some_anchors)
def test_generate_proposals(draw, op):
    batch, per_place, height, width = [draw(COUNTS) for _ in range(4)]
    return dict(
        scores=draw(tensors((batch, per_place, height, width))),
        bbox_deltas=draw(tensors((batch, 4 * per_place, height, width))),
        im_shape=50 * ones(batch, 2),
        anchors=boxes(draw, height, width, per_place, largest=10),
        variances=ones(height, width, per_place, 4),
        pre_nms_top_n=draw(st.integers(-1, 6)),
        post_nms_top_n=draw(st.integers(-1, 4)),
        nms_thresh=draw(st.sampled_from([0.0, 0.5, 1.0])),
        min_size=draw(st.sampled_from([0.0, 1000.0])),
        eta=1.0,
    )


def shares_one_box(given):
    return len(given["fpn_rois"]) == 1 < len(given["rois_num"])


# Paddle counts a lone box once for every image, and the rule assumes that there is no such box.
@checks("paddle.distribute_fpn_proposals", excused=shares_one_box)
def test_distribute_fpn_proposals(draw, op):
    counts = boxes_per_image(draw)
    return dict(
        fpn_rois=boxes(draw, sum(counts), largest=100),
        rois_num=counts,
        min_level=2,
        max_level=draw(st.integers(2, 4)),
        refer_level=3,
        refer_scale=64,
        pixel_offset=draw(st.booleans()),
    )


@checks("paddle.collect_fpn_proposals")
def test_collect_fpn_proposals(draw, op):
    batch, levels = draw(ints(2, 1, 3))
    counts = [boxes_per_image(draw, batch) for _ in range(levels)]
    return dict(
        multi_level_rois=[boxes(draw, sum(level)) for level in counts],
        multi_level_scores=[draw(tensors((sum(level), 1))) for level in counts],
        multi_level_rois_num=counts,
        post_nms_topn=draw(SIZES),
    )


def test_the_levels_add_up_to_the_boxes():
    levels = dict(min_level=2, max_level=5, result_count=3)
    outcome = applied("paddle.distribute_fpn_proposals", floats(n, 4), **levels)
    counts = [level.shape[0] for level in outcome.results[0].items]
    assert sum(counts) == n
    assert str(counts[-1] >= 0) in stated(outcome)


@needs_paddle
def test_boxes_that_no_image_counts_are_not_read():
    rois, counts = ones(2, 4), filled(0, 2)
    levels = dict(min_level=2, max_level=3, refer_level=3, refer_scale=64, pixel_offset=True)
    assert agrees("paddle.distribute_fpn_proposals", fpn_rois=rois, rois_num=counts, **levels)
    level = dict(multi_level_rois=[rois], multi_level_scores=[ones(2, 1)], post_nms_topn=5)
    assert agrees("paddle.collect_fpn_proposals", multi_level_rois_num=[counts], **level)

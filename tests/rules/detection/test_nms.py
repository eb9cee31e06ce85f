from hypothesis import strategies as st

from infer_rules import DType, Tensor
from symshape.testing import tensors
from tests.rules.detection.boxes import boxes, boxes_per_image
from tests.rules.harness import checks, ones
from tests.rules.window.drawing import COUNTS, SIZES, applied, floats, n, stated, zeros

THRESHOLDS = st.sampled_from([0.0, 0.5, 1.0])


@checks("onnx.NonMaxSuppression")
def test_non_max_suppression(draw, op):
    batch, count = draw(COUNTS), draw(SIZES)
    return dict(
        boxes=boxes(draw, batch, count),
        scores=draw(tensors((batch, draw(COUNTS), count))),
        max_output_boxes_per_class=draw(st.none() | st.integers(-1, 9)),
        iou_threshold=ones() * draw(THRESHOLDS) + zeros(1, dtype="float32"),
    )


@checks("paddle.nms")
def test_nms(draw, op):
    return dict(x=boxes(draw, draw(SIZES)), threshold=draw(THRESHOLDS))


@checks("paddle.multiclass_nms3", "paddle.matrix_nms")
def test_multiclass_nms(draw, op):
    batch, classes, count = draw(COUNTS), draw(COUNTS), draw(SIZES)
    arguments = dict(
        bboxes=boxes(draw, batch, count),
        scores=draw(tensors((batch, classes, count))),
        score_threshold=draw(THRESHOLDS),
        nms_top_k=draw(st.integers(-1, 5)),
        keep_top_k=draw(st.integers(-1, 9)),
        background_label=draw(st.integers(-1, 0)),
    )
    if op.name == "paddle.matrix_nms":
        return arguments
    if draw(st.booleans()):
        counts = boxes_per_image(draw)
        scores = draw(tensors((sum(counts), classes)))
        arguments |= dict(bboxes=boxes(draw, sum(counts), classes), scores=scores, rois_num=counts)
    return dict(arguments, nms_threshold=draw(THRESHOLDS))


def test_the_number_of_kept_boxes_is_bounded():
    limit = Tensor([], DType.INT64, [100])
    outcome = applied("onnx.NonMaxSuppression", floats(1, n, 4), floats(1, 80, n), limit)
    assert stated(outcome) == {"kept_0 <= 80*n"}
    assert outcome.results[0].shape[0].hi == 8000


def test_a_lone_image_has_all_the_detections():
    operands, limits = (floats(1, n, 4), floats(1, 80, n)), dict(nms_top_k=9, keep_top_k=100)
    rows, _, counts = applied("paddle.matrix_nms", *operands, result_count=3, **limits).results
    assert counts.data == rows.shape[:1]

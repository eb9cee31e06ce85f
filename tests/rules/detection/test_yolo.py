from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.fused.declared import Case, against_declared
from tests.rules.harness import checks, documented, ones
from tests.rules.window.drawing import (
    COUNTS,
    floats,
    h,
    images,
    ints,
    n,
    shapes_of,
    sizes,
    w,
    zeros,
)


@checks("paddle.yolo_box")
def test_yolo_box(draw, op):
    batch, anchors, classes, iou_aware = draw(COUNTS), *draw(ints(2, 1, 3)), draw(st.booleans())
    return dict(
        x=images(batch, anchors * (5 + classes + iou_aware), draw(sizes(2))),
        img_size=ones(batch, 2, dtype="int32"),
        anchors=[4, 6] * anchors,
        class_num=classes,
        iou_aware=iou_aware,
    )


@checks("paddle.yolo_loss")
def test_yolo_loss(draw, op):
    batch, truths, side, (anchors, classes) = (
        draw(COUNTS),
        draw(COUNTS),
        draw(st.integers(1, 4)),
        draw(ints(2, 1, 3)),
    )
    return dict(
        x=ones(batch, anchors * (5 + classes), side, side),
        gt_box=draw(tensors((batch, truths, 4))),
        gt_label=zeros(batch, truths, dtype="int32"),
        gt_score=ones(batch, truths) if draw(st.booleans()) else None,
        anchors=[4, 6] * 3,
        anchor_mask=list(range(anchors)),
        class_num=classes,
    )


@documented("paddle.yolo_box_head")
def test_yolo_box_head_keeps_its_shape():
    assert shapes_of("paddle.yolo_box_head", floats(n, 255, h, w)) == [(n, 255, h, w)]


test_declared = against_declared({"yolo_box_post": Case(dict(image_shape=(3, 2)))})

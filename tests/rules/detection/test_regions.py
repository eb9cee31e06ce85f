import numpy as np
from hypothesis import strategies as st

from tests.rules.detection.boxes import boxes, boxes_per_image
from tests.rules.harness import checks
from tests.rules.window.drawing import (
    COUNTS,
    images,
    ints,
    sizes,
    zeros,
)


def features(draw):
    return images(draw(COUNTS), draw(COUNTS), draw(ints(2, 1, 6)))


def has_no_pixels(given):
    return 0 in (*given["x"].shape[2:], given.get("output_height"), given.get("output_width"))


# The reference evaluator, which runs the newest RoiAlign, fails on these. onnxruntime does not.
@checks("onnx.RoiAlign", "com.microsoft.CropAndResize", excused=has_no_pixels)
def test_indexed_regions(draw, op):
    count, height, width = draw(COUNTS), draw(COUNTS), draw(COUNTS)
    arguments = dict(x=features(draw), rois=boxes(draw, count))
    indices = zeros(count)
    if op.name == "onnx.RoiAlign":
        return dict(arguments, batch_indices=indices, output_height=height, output_width=width)
    size = np.array([height, width], "int32")
    return dict(arguments, batch_indices=indices.astype("int32"), crop_size=size)


@checks("onnx.MaxRoiPool")
def test_max_roi_pool(draw, op):
    rois = zeros(draw(COUNTS), 5, dtype="float32")
    return dict(x=features(draw), rois=rois, pooled_shape=draw(ints(2, 1, 3)))


@checks("paddle.roi_align", "paddle.roi_pool", "paddle.psroi_pool")
def test_counted_regions(draw, op):
    counts = boxes_per_image(draw)
    height, width, channels = *draw(ints(2, 1, 2)), draw(st.integers(2, 3))
    batch, spatial = len(counts), draw(sizes(2))
    arguments = dict(
        x=images(batch, channels * height * width, spatial),
        boxes=boxes(draw, sum(counts)),
        boxes_num=counts,
        pooled_height=height,
        pooled_width=width,
    )
    return dict(arguments, output_channels=channels) if "psroi" in op.name else arguments

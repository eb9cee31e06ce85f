"""torchvision is no dependency, so its ops are checked against what its manual says."""

import numpy as np
import pytest

from tests.rules.harness import agrees_with, documented, ones, refuses

_REGIONS = dict(
    input=ones(2, 12, 9, 8), rois=ones(7, 5), spatial_scale=1.0, pooled_height=2, pooled_width=3
)
_SAMPLED = _REGIONS | dict(sampling_ratio=2)


@documented("torchvision.nms")
def test_nms():
    valid = dict(dets=ones(5, 4), scores=ones(5), iou_threshold=0.5)
    for kept in 1, 5:
        assert agrees_with(np.arange(kept), "torchvision.nms", **valid)
    refuses("torchvision.nms", valid, scores=ones(4))
    refuses("torchvision.nms", valid, dets=ones(5, 5))


@documented(*[f"torchvision.{ps}roi_{kind}" for ps in ("", "ps_") for kind in ("align", "pool")])
@pytest.mark.parametrize(
    ("name", "valid", "channels", "types"),
    [
        ("roi_align", _SAMPLED | dict(aligned=True), 12, ["float32"]),
        ("roi_pool", _REGIONS, 12, ["float32", "int32"]),
        ("ps_roi_align", _SAMPLED, 2, ["float32", "int32"]),
        ("ps_roi_pool", _REGIONS, 2, ["float32", "int32"]),
    ],
)
def test_regions(name, valid, channels, types):
    results = tuple(ones(7, channels, 2, 3, dtype=dtype) for dtype in types)
    assert agrees_with(results, f"torchvision.{name}", **valid)
    if name != "roi_pool":
        refuses(f"torchvision.{name}", valid, rois=ones(7, 4))
    if name.startswith("ps_"):
        refuses(f"torchvision.{name}", valid, input=ones(2, 13, 9, 8))


@documented("torchvision.deform_conv2d")
def test_deformable_convolution():
    valid = dict(
        input=ones(2, 4, 10, 9),
        weight=ones(6, 2, 3, 2),
        offset=ones(2, 24, 5, 7),
        mask=ones(2, 12, 5, 7),
        bias=ones(6),
        **dict(stride_h=2, stride_w=1, pad_h=1, pad_w=0, dilation_h=1, dilation_w=2),
        **dict(groups=2, offset_groups=2, use_mask=True),
    )
    assert agrees_with(ones(2, 6, 5, 7), "torchvision.deform_conv2d", **valid)
    for name in "input", "weight", "offset", "mask":
        refuses("torchvision.deform_conv2d", valid, **{name: valid[name][:, 1:]})

import numpy as np
from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.resize.test_resize import SCALES, are_rounded
from tests.rules.window.drawing import (
    COUNTS,
    images,
    sizes,
)

METHODS = {
    "paddle.linear_interp": [("linear", 1)],
    "paddle.bilinear_interp": [("bilinear", 2)],
    "paddle.bicubic_interp": [("bicubic", 2)],
    "paddle.trilinear_interp": [("trilinear", 3)],
    "paddle.nearest_interp": [("nearest", 2), ("nearest", 3)],
    "paddle.interp_antialias": [("bilinear", 2), ("bicubic", 2)],
}


def has_no_formula(given):
    """A scale is rounded, or Paddle leaves unset the computed sizes of an empty input."""
    if (
        given.keys() & {"out_size", "size_tensor", "scale_tensor", "scale"}
        and 0 in given["x"].shape[:2]
    ):
        return True
    is_scaled = not given.keys() & {"out_size", "size_tensor"}
    return is_scaled and are_rounded(given.get("scale_tensor", given.get("scale", ())))


@checks(*METHODS, excused=has_no_formula)
def test_interpolate(draw, op):
    method, count = draw(st.sampled_from(METHODS[op.name]))
    channels_last = draw(st.booleans())
    scales = st.lists(st.sampled_from(SCALES), min_size=count, max_size=count)
    sources = dict(
        out_size=np.array(draw(sizes(count)), "int32"),
        size_tensor=[np.array([size], "int32") for size in draw(sizes(count))],
        scale_tensor=np.array(draw(scales)[: draw(st.sampled_from([1, count]))], "float32"),
        scale=draw(scales),
    )
    given = draw(st.lists(st.sampled_from(list(sources)), max_size=2))
    # An empty input that a scale shrinks to nothing comes out with the size -1.
    counts = st.integers(1, 2) if given == ["scale"] else COUNTS
    return dict(
        {name: sources[name] for name in given},
        **dict(zip(["out_d", "out_h", "out_w"], draw(sizes(3)), strict=True)),
        x=images(draw(counts), draw(counts), draw(sizes(count)), channels_last),
        data_format=draw(st.sampled_from(["NHWC", "NCDHW"] if channels_last else ["NCHW"])),
        interp_method=method,
        align_corners=draw(st.booleans()),
    )

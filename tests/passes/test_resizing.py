"""A Resize that is unrolled for a compiler gives onnxruntime's numbers, in every mode."""

from itertools import product

import numpy as np
import pytest

from tests.passes.models import assert_rewritten, parsed

COORDINATES = [
    "asymmetric",
    "half_pixel",
    "pytorch_half_pixel",
    "align_corners",
    "half_pixel_symmetric",
]
WAYS = [
    *[f'nearest_mode = "{way}"' for way in ("floor", "ceil", "round_prefer_ceil")],
    'mode = "nearest"',
    'mode = "linear"',
    'mode = "cubic"',
    'mode = "cubic", cubic_coeff_a = -0.5, exclude_outside = 1',
    'mode = "linear", antialias = 1',
    'mode = "cubic", antialias = 1',
    'mode = "cubic", antialias = 1, exclude_outside = 1',
]
SHAPES = (1, 1, 2, 4), (2, 1, 4, 6), (1, 1, 1, 5), (1, 1, 7, 23)


def resize(settings, operands, opset=19, dtype="float"):
    return parsed(
        f"""({dtype}[n, 1, h, w] x) => ({dtype}[?, ?, ?, ?] y)
        <int64[4] more = {{0, 0, 3, 0}}, int64[4] parts = {{1, 1, 1, 3}}, int64[2] box = {{9, 8}},
         float[4] scales = {{1, 1, 2.5, 0.375}}, float[0] none = {{}}, float[3] ones = {{1, 1, 1}},
         float[8] roi = {{0, 0, 0.125, -0.25, 1, 1, 0.875, 1.25}}, float[1] five = {{5.5}},
         int64[1] last = {{3}}> {{
        s = Shape(x)  taller = Add(s, more)  sizes = Div(taller, parts)
        width = Gather(s, last)  f = Cast<to = 1>(width)  ratio = Div(five, f)
        computed = Concat<axis = 0>(ones, ratio)
        y = Resize<{settings}>(x, {operands}) }}""",
        opset,
    )


def assert_unrolled(model, target="tvm", **more):
    assert_rewritten(model, target, SHAPES, without="Resize", **more)


# Rounding is where coordinates go wrong. A filter's weights do not depend on their kind.
MODES = [*product(COORDINATES, WAYS[:5]), *product(["half_pixel"], WAYS[5:])]


@pytest.mark.parametrize("operands", [", , sizes", ", scales"])
@pytest.mark.parametrize("coordinates, way", MODES)
def test_each_mode(coordinates, way, operands):
    assert_unrolled(resize(f'{way}, coordinate_transformation_mode = "{coordinates}"', operands))


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_a_crop_fills_what_lies_outside(mode):
    crop = 'coordinate_transformation_mode = "tf_crop_and_resize", extrapolation_value = 9.0'
    assert_unrolled(resize(f'mode = "{mode}", {crop}', "roi, , sizes"))


def test_an_older_opset_with_empty_scales():
    settings = 'coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "floor"'
    assert_unrolled(resize(settings, "none, none, sizes", opset=11))


@pytest.mark.parametrize("target", ["tvm", "iree"])
@pytest.mark.parametrize("policy", ["not_larger", "not_smaller"])
def test_a_kept_aspect_ratio(policy, target):
    settings = f'mode = "linear", axes = [3, 2], keep_aspect_ratio_policy = "{policy}"'
    assert_unrolled(resize(settings, ", , box"), target)


def test_computed_scales():
    assert_unrolled(resize('mode = "linear"', ", computed"))


def test_integers_are_gathered():
    assert_unrolled(resize('mode = "nearest"', ", scales", dtype="int32"), dtype=np.int32)

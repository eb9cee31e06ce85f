"""Whole models that find a size through floats, as their exporters write them."""

import pytest

import symshape
from tests.formats.models import onnx_model

WINDOWS = """(float[b, h, w, 2] x) => (float[?, ?, ?, ?, ?, ?] y) {{
    batch = Shape<end = 1>(x)
    height = Shape<start = 1, end = 2>(x)
    width = Shape<start = 2, end = 3>(x)
    rows = Div(height, seven)
    columns = Div(width, seven)
    cut = Concat<axis = 0>(batch, rows, seven, columns, seven, two)
    tiles = Reshape(x, cut)
    windows = Reshape(tiles, each)
    count = Shape<end = 1>(windows)
    area = Mul(height, width)
    side = Cast<to = 1>(seven)
    real_area = Cast<to = 1>(area)
    real_count = Cast<to = 1>(count)
    strips = Div(real_area, side)
    per_image = Div(strips, side)
    real_images = Div(real_count, per_image)
    images = Cast<to = 7>(real_images)
    target = Concat<axis = 0>(images, rows, columns, seven, seven, {channels})
    y = Reshape(windows, target)
}}"""


@pytest.mark.parametrize("channels", ["two", "rest"])
def test_windows_divided_by_those_of_one_image_give_the_batch(channels):
    constants = dict(seven=[7], two=[2], rest=[-1], each=[-1, 7, 7, 2])
    report = symshape.infer(onnx_model(WINDOWS.format(channels=channels), **constants)).to_dict()
    assert report["outputs"]["y"]["shape"] == ["b", "h//7", "w//7", 7, 7, 2]


GRID_OF_TOKENS = """(float[b, n, 8] x) => (float[?, ?, ?, ?] y) {
    batch = Shape<end = 1>(x)
    count = Shape<start = 1, end = 2>(x)
    real = Cast<to = 1>(count)
    root = Sqrt(real)
    side = Cast<to = 7>(root)
    target = Concat<axis = 0>(batch, side, side, eight)
    y = Reshape(x, target)
}"""


def test_a_count_that_is_no_square_breaks_a_constraint():
    report = symshape.infer(onnx_model(GRID_OF_TOKENS, eight=[8])).to_dict()
    assert report["outputs"]["y"]["shape"] == ["b", "floor(n**0.5)", "floor(n**0.5)", 8]
    facts = [symshape.parse_condition(fact["expr"]) for fact in report["constraints"]]
    kept = [n for n in range(1, 40) if all(symshape.evaluate(f, {"b": 2, "n": n}) for f in facts)]
    assert kept == [1, 4, 9, 16, 25, 36]

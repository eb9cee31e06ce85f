import json
import pickle
from xml.etree import ElementTree

import pytest

import symshape

NAME = '<img src="x"/> & $a$ \x1b'


@pytest.mark.parametrize(
    "function", [symshape.infer, symshape.contract, symshape.explain, symshape.evaluate_model]
)
def test_a_name_is_shown_as_text(function):
    build = symshape.Builder()
    build.output(build.op("onnx.Relu", build.input(NAME, ["batch", 8])), "y")
    page = ElementTree.fromstring(function(build.program)._repr_html_())
    assert {each.tag for each in page.iter()} == {"div", "p", "table", "tr", "td"}
    text = "".join(page.itertext())
    assert '<img src="x"/> & $a$ \\x1b' in text and "float32[batch, 8]" in text


def test_a_contract_is_still_its_data(unet):
    found = symshape.contract(unet, profile="batch=1 h=32 w=32")
    before = json.dumps(found)
    assert "h % 16 == 0" in found._repr_html_() and "--minShapes" in found._repr_html_()
    stored = pickle.loads(pickle.dumps(found))
    assert type(stored) is dict and json.dumps(stored) == before


def test_a_long_table_is_cut():
    build = symshape.Builder()
    for number in range(230):
        build.input(f"x{number}", [1])
    assert "and 30 more" in symshape.infer(build.program)._repr_html_()

import numpy as np
import onnxruntime
import pytest

import symshape
from tests.formats.models import onnx_model
from tests.rules.harness import checked_in_programs

FALLS_BACK = """(optional(float[n]) given, float[m] other) => (float[] y, bool has) {
    has = OptionalHasElement(given)
    y = If(has) <
        then_branch = a() => (float[] held) { held = OptionalGetElement(given) },
        else_branch = b() => (float[] twice) { twice = Concat<axis = 0>(other, other) }
    >
}"""
WRAPS = """(bool flag, float[m] x) => (float[] y, bool has) {
    boxed = If(flag) <
        then_branch = a() => (optional(float[]) full) { full = Optional(x) },
        else_branch = b() => (optional(float[]) none) { none = Optional<type = float[]>() }
    >
    has = OptionalHasElement(boxed)
    y = OptionalGetElement(boxed)
}"""


def run(model, **feeds):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)


@checked_in_programs("onnx.OptionalHasElement", "onnx.OptionalGetElement")
def test_an_optional_input_chooses_a_size():
    model = onnx_model(FALLS_BACK)
    report = symshape.infer(model).to_dict()
    assert report["inputs"]["given"]["present"] == "given_present"
    assert report["outputs"]["y"]["shape"] == ["n if given_present == 1 else 2*m"]
    assert report["constraints"] == []
    other = np.zeros(3, "float32")
    assert run(model, given=np.zeros(2, "float32"), other=other)[0].shape == (2,)
    assert run(model, given=None, other=other)[0].shape == (6,)


@checked_in_programs("onnx.Optional")
def test_taking_from_an_optional_requires_the_arm_that_fills_it():
    model = onnx_model(WRAPS)
    report = symshape.infer(model).to_dict()
    assert report["outputs"]["y"]["shape"] == ["m"]
    assert [fact["expr"] for fact in report["constraints"]] == ["flag_0 == 1"]
    x = np.zeros(3, "float32")
    assert run(model, flag=np.array(True), x=x)[0].shape == (3,)
    with pytest.raises(Exception, match="OptionalGetElement"):
        run(model, flag=np.array(False), x=x)

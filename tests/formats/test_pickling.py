"""What the library gives can pass between processes."""

import json
import pickle

import pytest

import symshape
from tests.formats.models import encoder, onnx_model, paddle_document

BRANCH = """(float[n] x, bool flag) => (float[?] y) {
    y = If (flag) <
        then_branch = yes () => (float[?] a) { same = Identity (x)  a = Relu (same) },
        else_branch = no () => (float[?] b) { b = Concat <axis = 0> (x, x) }
    >
}"""


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


def chain(length):
    build = symshape.Builder()
    value = build.input("x", ["n", 3])
    for _ in range(length):
        value = build.op("onnx.Relu", value)
    build.output(value, "y")
    return build, value


def test_a_deep_program_keeps_its_values_and_can_be_edited():
    build, last = chain(3000)
    report = symshape.infer(build.program)
    last, program = copied((last, build.program))
    assert program.value("y") is last
    assert symshape.infer(program).to_json() == report.to_json() == copied(report).to_json()
    program.replace_all_uses(last, program.value("x"))
    program.erase(last.defining_op)
    assert len(program.ops) == 2999
    assert copied(last).defining_op.name == "onnx.Relu"


def test_an_error_keeps_its_ops():
    build, last = chain(3000)
    build.op("onnx.MatMul", last, build.weight([4, 4]))
    with pytest.raises(symshape.ShapeError) as caught:
        symshape.infer(build.program)
    error = copied(caught.value)
    assert (str(error), [op.name for op in error.ops]) == (str(caught.value), ["onnx.MatMul"])
    explanation = symshape.explain(build.program)
    assert str(copied(explanation)) == str(explanation)


@pytest.mark.parametrize(
    "make", [encoder, lambda: onnx_model(BRANCH), lambda: json.dumps(paddle_document()).encode()]
)
def test_a_loaded_program_can_still_be_written(make):
    shapes = {"x": {1: "k", 2: "k,4", 3: "2,k,4"}[symshape.load(make()).inputs["x"].declared.rank]}
    written = symshape.simplify(copied(symshape.load(make())), shapes=shapes)
    assert written == symshape.simplify(make(), shapes=shapes)

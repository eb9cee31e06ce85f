"""What a pass tells a program's shared analysis holds for everything made from that program."""

import json

import onnx
import pytest

import symshape
from symshape import Builder, ShapeConstraintIRAnalysis, Tensor

CUSTOM = """g (float[n, 4] x) => (float[?, ?] y) {
    a = Relu(x)
    b = my.Custom(a)
    y = Neg(b) }"""


@pytest.fixture
def program(graph):
    model = graph(CUSTOM)
    model.opset_import.add(domain="my", version=1)
    program = symshape.load(model)
    analysis = ShapeConstraintIRAnalysis.of(program)
    analysis.assume("n <= 512")
    analysis.set_shape_or_data(program.value("b"), Tensor([2 * analysis.symbol("n"), 4], "float32"))
    return program


def labels(info):
    return [dim.dim_param or dim.dim_value for dim in info.type.tensor_type.shape.dim]


def stored(model):
    return json.loads(model.metadata_props[0].value)["contract"]


def test_declarations_and_set_answers_reach_every_product(program):
    assert symshape.infer(program).to_dict()["outputs"]["y"]["shape"] == ["2*n", 4]
    assert [line["expr"] for line in symshape.contract(program)["declarations"]] == ["n <= 512"]
    assert symshape.upper_bounds(program) == {"n": 512}
    assert symshape.evaluate_model(program, sizes={"n": 3})["outputs"]["y"]["shape"] == [6, 4]
    assert "n <= 512 is declared" in symshape.codegen(program)
    annotated = symshape.annotate(program)
    assert labels(annotated.graph.output[0]) == ["2*n", 4] and stored(annotated) == ["n <= 512"]
    assert stored(symshape.simplify(program)) == ["n <= 512"]


def test_the_choices_of_one_call_apply_to_them_and_do_not_stay(program):
    report = symshape.infer(program, shapes={"x": "rows,4"}, assume="rows >= 2").to_dict()
    assert report["outputs"]["y"]["shape"] == ["2*rows", 4]
    assert [line["expr"] for line in report["constraints"]] == ["rows <= 512", "rows >= 2"]
    assert ShapeConstraintIRAnalysis.of(program).bounds("n") == (0, 512)


def test_annotate_writes_the_edits_and_leaves_the_program_as_it_is(program):
    before, a = program.source.SerializeToString(), program.value("a")
    program.replace_all_uses(a, Builder(program).op("onnx.Tanh", a, results=["t"]))
    annotated = symshape.annotate(program)
    assert [node.op_type for node in annotated.graph.node] == ["Relu", "Tanh", "Custom", "Neg"]
    assert {info.name: labels(info)[0] for info in annotated.graph.value_info} == {
        "a": "n",
        "t": "n",
        "b": "2*n",
    }
    onnx.checker.check_model(annotated)
    assert program.source.SerializeToString() == before


def test_a_program_is_annotated_as_its_file_is(unet, sampler):
    for path in unet, sampler:
        assert symshape.annotate(symshape.load(path)) == symshape.annotate(path)

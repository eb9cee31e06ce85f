"""Fresh symbols are named for what they count, and their earlier names still work."""

import json

import pytest

import symshape

COUNTS = """g (float[n] x, float[m] z) => (int64[?, ?] a, int64[?, ?] b) {
    r = Relu(x)
    a = NonZero(r)
    b = NonZero(z)
}"""
LONGEST = """g (float[n] x) => (int64[?] y) <int64 zero = {0}, int64 one = {1}> {
    lengths = Cast<to = 7>(x)
    longest = ReduceMax<keepdims = 0>(lengths)
    y = Range(zero, longest, one)
}"""


def second_count(analysis):
    return str(analysis.get_shape_or_data(analysis.program.value("b")).shape[1])


def test_ops_are_numbered_in_the_order_of_the_program(graph):
    analysis = symshape.ShapeConstraintIRAnalysis(symshape.load(graph(COUNTS)))
    assert second_count(analysis) == "nonzero_count_2"


@pytest.mark.parametrize("size", ["0", "5"])
def test_a_fixed_size_changes_no_name(graph, size):
    report = symshape.infer(graph(COUNTS), shapes={"x": size}).to_dict()
    assert report["outputs"]["b"]["shape"] == [1, "nonzero_count_2"]


def test_an_erased_op_keeps_its_number(graph):
    program = symshape.load(graph(COUNTS.replace("int64[?, ?] a, ", "")))
    program.erase(program.value("a").defining_op)
    assert second_count(symshape.ShapeConstraintIRAnalysis(program)) == "nonzero_count_2"


def test_an_input_keeps_a_name_that_a_symbol_would_have(graph):
    report = symshape.infer(graph(COUNTS.replace("[n]", "[nonzero_count]"))).to_dict()
    assert report["outputs"]["a"]["shape"] == [1, "nonzero_count_"]


def test_an_earlier_name_works_in_a_declaration_and_in_a_stored_contract(graph):
    model = graph(COUNTS)
    stored = {"format_version": 1, "contract": ["nonzero_2 <= 4"], "definitions": {}}
    model.metadata_props.add(key="symshape", value=json.dumps(stored))
    symbols = symshape.infer(model, assume="nonzero_3 <= 7").to_dict()["symbols"]
    assert (symbols["nonzero_count"]["max"], symbols["nonzero_count_2"]["max"]) == (4, 7)
    with pytest.raises(symshape.ModelError, match="nonzero_1"):
        symshape.infer(model, assume="nonzero_1 <= 7")


@pytest.mark.parametrize("name", ["reduce_max_value", "value_2"])
@pytest.mark.parametrize("size", ["n", "1"])
def test_an_element_can_be_declared_wherever_its_symbol_is_made(graph, name, size):
    report = symshape.infer(graph(LONGEST), shapes={"x": size}, assume=f"{name} == 9")
    assert report.to_dict()["outputs"]["y"]["shape"] == [9]

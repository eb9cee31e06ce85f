"""Unknowns name their cause, and the advice works when it is followed."""

import json

import onnx
import pytest

import symshape
from symshape.cli import main
from symshape.reporting.table import describe
from tests.explanation.models import parsed


def without_rank():
    model = parsed("g (float[n] x) => (float[?, ?] y) { y = Transpose<perm = [1, 0]>(x) }")
    model.graph.input[0].type.tensor_type.ClearField("shape")
    return model


COUNTED = parsed("g (float[n, m] x) => (int64[?, ?] y) { y = NonZero(x) }")
SETTLED = {
    "squeeze": parsed("g (float[n, 1] x) => (float[?] y) { s = Squeeze(x)\n y = Relu(s) }"),
    "target": parsed("g (float[n] x, int64[k] s) => (float[?] y) { y = Reshape(x, s) }"),
    "arms": parsed("""g (float[n, m] x, bool flag) => (float[?] y) {
        y = If<then_branch = a () => (float p) { p = ReduceSum<keepdims = 0>(x) },
               else_branch = b () => (float[?, ?] q) { q = Relu(x) }>(flag) }"""),
    "default": parsed("""g (float[n] x, int64[1] r) => (float[?] y) <int64[1] r = {3}> {
        y = Tile(x, r) }"""),
    "rank": without_rank(),
}


@pytest.mark.parametrize("case", SETTLED)
def test_following_the_advice_gives_what_it_says(case, tmp_path, capsys):
    onnx.save(SETTLED[case], path := tmp_path / "model.onnx")
    [value] = symshape.explain(path, "y").to_dict()["values"]
    [advice] = value["advice"]
    assert main(["infer", str(path), "--format", "json", *advice["options"]]) == 0
    settled = describe(json.loads(capsys.readouterr().out)["outputs"]["y"])
    assert settled == advice["gives"] != value["type"]
    assert "?" not in settled


def test_an_unknown_leads_back_to_where_it_began():
    [value] = symshape.explain(SETTLED["squeeze"], "y").to_dict()["values"]
    lost = value["unknown"]
    assert (lost["value"], lost["op"], lost["through"]) == ("s", "onnx.Squeeze", 1)


def test_advice_that_the_model_rules_out_is_not_given():
    [value] = symshape.explain(SETTLED["squeeze"], "y", assume="n <= 1").to_dict()["values"]
    assert [advice["options"] for advice in value["advice"]] == [["--assume", "n >= 1"]]


def test_an_op_without_a_rule_gets_no_declaration():
    model = parsed("g (float[n] x) => (float[?] y) { s = my.Thing(x)\n y = Relu(s) }")
    explanation = symshape.explain(model, "y")
    assert explanation.to_dict()["values"][0]["advice"] == []
    assert "my.Thing has no rule" in str(explanation)
    assert "--rules" in str(explanation)


def test_a_size_from_contents_has_its_op_and_bounds():
    [symbol] = symshape.explain(COUNTED, "y").to_dict()["symbols"].values()
    assert (symbol["op"], symbol["min"], symbol["max"]) == ("onnx.NonZero", 0, "m*n")


def test_no_advice_fixes_a_count_that_the_data_decides():
    assert symshape.explain(COUNTED, "y").to_dict()["values"][0]["advice"] == []


def test_no_advice_fixes_the_number_of_a_trip():
    build = symshape.Builder()
    x = build.input("x", ["n"])

    def step(trip, going, rows):
        return going, build.op("onnx.Concat", [rows, x], axis=0, results=["grown"])

    build.output(build.op("onnx.Loop", build.input("k", [], "int64"), None, x, body=step))
    [value] = symshape.explain(build.program, "grown").to_dict()["values"]
    assert "trip" in value["type"] and not value.get("advice")

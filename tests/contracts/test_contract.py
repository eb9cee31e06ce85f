import json
import pickle
import re
import subprocess
import sys
from itertools import product

import numpy as np
import onnx
import onnxruntime
import pytest

import symshape
from symshape.contracts.contract import Contract


def texts(contract, key="requirements"):
    return [line["expr"] for line in contract[key]]


def holds(contract, key, sizes):
    return all(symshape.evaluate(symshape.parse_condition(t), sizes) for t in texts(contract, key))


def assert_agrees_with_onnxruntime(model, grid):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    contract, verdicts = symshape.contract(model), set()
    for numbers in product(*grid.values()):
        sizes = dict(zip(grid, numbers, strict=True))
        feeds = {
            name: np.ones(
                [symshape.evaluate(symshape.parse_dim(str(size)), sizes) for size in x["shape"]],
                x["dtype"],
            )
            for name, x in contract["inputs"].items()
        }
        try:
            ran = bool(session.run(None, feeds))
        except Exception:  # noqa: BLE001  (its errors have no other base)
            ran = False
        if holds(contract, "assumptions", sizes):
            accepted = holds(contract, "requirements", sizes)
            assert accepted == ran or (ran and not holds(contract, "refusals_assume", sizes)), sizes
            verdicts.add(accepted)
    assert verdicts == {True, False}


def test_a_unet_needs_multiples(unet):
    contract = symshape.contract(unet)
    assert texts(contract) == ["batch >= 1", "h >= 16", "h % 16 == 0", "w >= 16", "w % 16 == 0"]
    (cause,) = contract["requirements"][2]["causes"]
    assert (cause["op"], cause["at"]) == ("onnx.Concat", "skip")


def test_a_unet_runs_where_its_contract_says(unet):
    grid = {"batch": [0, 1], "h": [0, 1, 15, 16, 17, 32], "w": [0, 1, 16, 24]}
    assert_agrees_with_onnxruntime(onnx.load(unet), grid)


def test_a_decoder_runs_where_its_contract_says(decoder):
    assert texts(symshape.contract(decoder)) == ["past + seq <= 16"]
    grid = {"batch": [0, 1, 2], "seq": [0, 1, 8, 9], "past": [0, 1, 8, 17]}
    assert_agrees_with_onnxruntime(decoder, grid)


def test_an_assumed_limit_that_the_requirements_prove_takes_their_place(graph):
    """The exporter computes the pooled length by a division that rounds towards 0."""
    model = graph("""g (float[b, 8, n] x) => (float[?, ?, ?, ?] y)
        <int64[1] one = {1}, int64[1] two = {2}, int64[1] rest = {-1}, int64[1] four = {4}> {
        pooled = MaxPool<kernel_shape = [2], strides = [2]>(x)
        batch = Shape<end = 1>(x)
        length = Shape<start = 2>(x)
        room = Sub(length, two)
        steps = Div(room, two)
        count = Add(steps, one)
        parted = Concat<axis = 0>(batch, count, rest, four)
        heads = Reshape(pooled, parted)
        halves = Concat<axis = 0>(rest, count, two, four)
        rows = Reshape<allowzero = 1>(pooled, halves)
        y = Add(heads, rows)
    }""")
    contract = symshape.contract(model)
    assert texts(contract) == ["b >= 1", "n >= 2"]
    assert [cause["op"] for cause in contract["requirements"][1]["causes"]] == ["onnx.MaxPool"]
    assert_agrees_with_onnxruntime(model, {"b": [1, 2], "n": [1, 2, 3, 4]})


def test_an_assumption_that_a_requirement_hides_is_listed(graph):
    model = graph("""g (float[n, a, 2] x, float[n, b, 2] y) => (float[?, ?, ?] z) {
        z = Concat<axis = 2>(x, y) }""")
    contract = symshape.contract(model)
    assert (texts(contract), texts(contract, "assumptions")) == (["a == b"], [])
    assert "n >= 1" in texts(contract, "refusals_assume")
    assert_agrees_with_onnxruntime(model, {"n": [0, 1], "a": [0, 1, 2], "b": [0, 1, 2]})


def test_each_column_of_joined_indices_fits_its_own_axis(graph):
    model = graph("""g (float[n, m] x, float[k] y) => (float[?] z)
        <int64 zero = {0}, int64 one = {1}, int64[1] last = {1}> {
            shape = Shape(y)
            count = Gather(shape, zero)
            places = Range(zero, count, one)
            column = Unsqueeze(places, last)
            doubled = Add(column, one)
            index = Concat<axis = 1>(column, doubled)
            z = GatherND(x, index)
        }""")
    assert_agrees_with_onnxruntime(model, {name: range(5) for name in "nmk"})


def test_two_bounds_make_one_line_with_two_causes(sampler):
    contract = symshape.contract(sampler, shapes={"logits": "2,seq,50"})
    line = next(line for line in contract["requirements"] if "count_0" in line["expr"])
    assert line["expr"] == "1 <= count_0 <= 50"
    assert [cause["expr"] for cause in line["causes"]] == ["count_0 >= 1", "count_0 <= 50"]


def test_choices_read_as_a_set(graph):
    model = graph("""g (float[p] a, float[s] b, float[m] mask) => (float[?] y) {
        all = Concat<axis = 0>(a, b)
        masked = Add(all, mask)
        y = MatMul(masked, all) }""")
    assert texts(symshape.contract(model)) == ["m in {1, p + s}"]


def test_a_size_from_contents_is_apart_and_projected(graph):
    model = graph("""g (float[n] x) => (float[?, ?] y) <int64[1] k = {5}> {
        found = NonZero(x)
        places = Cast<to = 1>(found)
        [best] y, i = TopK(places, k) }""")
    contract = symshape.contract(model)
    (name,) = contract["symbols"]
    assert (texts(contract), texts(contract, "on_contents")) == (["n >= 5"], [f"{name} >= 5"])
    assert contract["requirements"][0]["causes"][0]["at"] == "best"


def test_declarations_are_apart(unet):
    contract = symshape.contract(unet, assume="h % 32 == 0")
    assert texts(contract, "declarations") == ["h % 32 == 0"]
    assert "h % 16 == 0" in texts(contract)


def test_what_the_runtime_does_not_check_is_listed(decoder, sampler):
    assert symshape.contract(decoder)["unchecked"] == [
        {"size": "batch", "axes": [["x", 0], ["cache", 0], ["mask", 0]]},
        {"size": "past + seq", "axes": [["mask", 1]]},
    ]
    assert symshape.contract(sampler)["unchecked"] == [{"size": 50, "axes": [["logits", 2]]}]


def test_far_limits_share_a_row(graph, command, tmp_path):
    model = graph("""g (float[1, 1, h, w] x) => (float[?, ?, ?, ?] y)
        <float[4] scales = {1, 1, 2, 2}> { y = Resize(x, , scales) }""")
    onnx.save(model, tmp_path / "m.onnx")
    status, out, _ = command("contract", str(tmp_path / "m.onnx"))
    assert status == 0
    assert "  h, w <= " in out


def test_the_command_prints_the_same_data(unet, command):
    status, out, _ = command("contract", unet, "--format", "json")
    assert (status, json.loads(out)) == (0, symshape.contract(unet))


def test_an_ordinary_contract_needs_no_sympy(unet):
    code = "import sys, symshape; symshape.contract(sys.argv[1]); print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, unet], text=True) == "False\n"


IMPLIED = """g (float[a] x, float[b] y) => (float[?] z)
    <int64[1] zero = {0}, int64 three = {3}> {
        size = Shape(x)
        fourth = Gather(x, three)
        z, k = TopK(y, size)
        first = Gather(y, zero) }"""


def test_every_command_states_the_same_lines(graph):
    """`b >= 1` follows from the other two, so only the JSON report lists it."""
    model, lines = graph(IMPLIED), ["a >= 4", "a <= b"]
    report = symshape.infer(model)
    assert "b >= 1" in [line["expr"] for line in report.to_dict()["constraints"]]
    assert [line["expr"] for line in symshape.contract(model)["requirements"]] == lines
    for table in str(report), str(pickle.loads(pickle.dumps(symshape.infer(model)))):
        assert re.findall(r"\w [<>]= \w", table) == lines
    assert json.loads(symshape.simplify(model).metadata_props[0].value)["contract"] == lines
    assert re.findall(r"requires (\w [<>]= \w)", symshape.codegen(model)) == lines


def test_the_json_report_does_not_pay_for_the_reduction(graph, monkeypatch):
    monkeypatch.setattr("constraints.queries.reduced", None)
    report = symshape.infer(graph(IMPLIED))
    assert len(report.to_dict()["constraints"]) == 3
    with pytest.raises(TypeError):
        str(report)


def test_a_contract_describes_one_state_of_the_analysis(graph):
    analysis = symshape.ShapeConstraintIRAnalysis(symshape.load(graph(IMPLIED)))
    before = Contract.of(analysis)
    assert Contract.of(analysis) is before
    analysis.program.erase(analysis.program.value("fourth").defining_op)
    assert "a >= 4" not in [str(fact.condition) for fact in Contract.of(analysis).requirements]
    assert "a >= 4" in [str(fact.condition) for fact in before.requirements]

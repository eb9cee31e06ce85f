"""The benchmark's scorer, on the runs that onnxruntime makes of a tiny model."""

import json

import onnx
import pytest

from benchmarks.compare.recording import Model, record
from benchmarks.compare.scoring import evaluate, score
from benchmarks.compare.tools import with_onnx, with_symshape

TEXT = """
    <ir_version: 9, opset_import: ["": 18]>
    g (float[3, seq] args_0) => (float[?, ?] pairs, int64[?, ?] found)
    <int64[2] rows = {-1, 2}, float zero = {0}> {
        pairs = Reshape(args_0, rows)
        positive = Greater(args_0, zero)
        found = NonZero(positive)
    }"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("compare") / "model.onnx"
    onnx.save(onnx.parser.parse_model(TEXT), path)
    record(path, Model(object, [("float32", 3, "seq")]))
    return path


@pytest.fixture
def truth(path):
    return json.loads(path.with_name("truth.json").read_text())


@pytest.fixture
def answer(path):
    return list(with_symshape(path))[-1]


def test_the_runtime_tells_bad_inputs_and_sizes_that_depend_on_data(truth):
    assert {run["inputs"]["args_0"][1] % 2 for run in truth["runs"]} == {0}
    assert {bad["inputs"]["args_0"][1] % 2 for bad in truth["refused"]} == {1}
    assert truth["data_dependent"] == [["found", 1]]


def test_a_right_answer_is_perfect_and_refuses_the_bad_inputs(answer, truth):
    found = score(answer, truth)
    assert found.perfect and found.values == {"pairs", "positive", "found"}
    assert found.bad_refused == len(truth["refused"])


def test_an_answer_without_formulas_is_unsolved_but_not_wrong(path, truth):
    found = score(list(with_onnx(path))[-1], truth)
    assert (found.unsolved, found.wrong, found.bad_refused) == ({"pairs"}, set(), 0)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("pairs", ["min(3*seq//2, 24)", 2]),  # right at the usual size alone
        ("pairs", ["3*seq//2", 2, 1]),
        ("found", [2, "seq"]),
    ],
)
def test_a_planted_wrong_claim_is_found(answer, truth, name, shape):
    found = score(answer._replace(shapes=answer.shapes | {name: shape}), truth)
    assert found.wrong == {name} and not found.perfect


def test_a_condition_that_refuses_a_good_input_is_counted(answer, truth):
    found = score(answer._replace(conditions=["seq != 16"]), truth)
    assert found.good_refused and not found.wrong and not found.perfect


def test_a_formula_is_not_run_as_code():
    with pytest.raises(Exception, match="not defined"):
        evaluate("__import__('os')", {})

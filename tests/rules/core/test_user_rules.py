"""Rules that users register: when they are used, and what is said of their slips."""

import subprocess
import sys

import numpy as np
import pytest

import symshape
from infer_rules.core import registry
from symshape import ModelError, Tensor
from symshape.cli import main
from tests.formats.models import onnx_model

RELU = "(float[n] x) => (float[?] y) { y = Relu (x) }"


@pytest.fixture(autouse=True)
def own_rules(monkeypatch):
    monkeypatch.setattr(registry, "_user_rules", {})


def register(function, name="Relu", **options):
    symshape.onnx(name, "(Tensor x)", **options)(function)


def output(model):
    return symshape.infer(model).to_dict()["outputs"]["y"]


def test_a_rule_holds_from_its_opset_on_whatever_is_built_in():
    register(lambda ctx, x: Tensor([1], "int64"), since=7)
    register(lambda ctx, x: Tensor([np.int64(2), 1], np.float16), since=17)
    assert output(onnx_model(RELU, opset=16))["shape"] == [1]
    assert output(onnx_model(RELU, opset=18)) == {"dtype": "float16", "shape": [2, 1]}
    assert registry.find_rule("onnx.Relu", 6).is_builtin
    assert [r.since for r in registry.all_rules() if r.name == "onnx.Relu"][1:] == [7, 17]


def test_an_analysis_follows_a_rule_that_is_registered_later():
    program = symshape.load(onnx_model(RELU))
    analysis, y = symshape.ShapeConstraintIRAnalysis(program), program.value("y")
    assert analysis.refined(y).rank == 1
    register(lambda ctx, x: Tensor([], x.dtype))
    assert analysis.refined(y).rank == 0


def test_a_rule_stands_in_for_a_function_of_the_model():
    model = onnx_model("""(float[n] x) => (float[?] y) { y = mine.Twice (x) }
        <domain: "mine", opset_import: ["": 18]> Twice (a) => (b) { b = Add (a, a) }""")
    register(lambda ctx, x: Tensor([5], x.dtype), "Twice", domain="mine")
    assert output(model)["shape"] == [5]


def test_an_installed_rule_is_used_from_the_first_model_on(tmp_path):
    rule = 'symshape.onnx("Relu", "(Tensor x)")(lambda ctx, x: symshape.Tensor([9], x.dtype))'
    (tmp_path / "mine.py").write_text(f"import symshape\n{rule}")
    (folder := tmp_path / "mine-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (folder / "entry_points.txt").write_text("[symshape.rules]\nmine = mine\n")
    code = f"""
import sys, symshape
sys.path.append({str(tmp_path)!r})
build = symshape.Builder()
y = build.op("onnx.Relu", build.input("x", ["n"]))
assert symshape.ShapeConstraintIRAnalysis(build.program).refined(y).shape == (9,)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda ctx, x: None, "returns nothing"),
        (lambda ctx, x: x.shape, "a result is a Tensor"),
        (lambda ctx, x: Tensor([2.5], x.dtype), "the size 2.5"),
        (lambda ctx, x: Tensor([2], "float23"), "no element type"),
        (lambda ctx, x: Tensor([2], "int64", [1]), "1 elements"),
        (lambda ctx, x: x.shape[3], r"test_user_rules.py:\d+ with IndexError"),
        (lambda ctx, x: ctx.require("n > 1", "it is long"), "a condition"),
        (lambda ctx, data: data, r"parameters \(x\)"),
    ],
)
def test_a_slip_gets_a_message(rule, message):
    with pytest.raises(ModelError, match=message):
        output(register(rule) or onnx_model(RELU))


def test_a_rule_that_no_op_could_find_is_reported(tmp_path, capsys):
    with pytest.raises(ModelError, match="domain"):
        register(lambda ctx, x: x, "mine.Twice")
    (path := tmp_path / "rules.py").write_text("")
    assert main(["ops", "--rules", str(path)]) == 0
    assert "registers no rule" in capsys.readouterr().err


def test_a_requirement_is_not_taken_for_a_bound_that_reads_alike():
    def rule(ctx, x):
        rows = ctx.fresh("rows", "the rows", hi=x.shape[0])
        ctx.require(symshape.divisible(rows, 3), "the rows come in threes")
        return Tensor([rows], x.dtype)

    register(rule)
    (line,) = symshape.contract(onnx_model(RELU))["on_contents"]
    assert line["expr"] == "relu_rows % 3 == 0"

"""The differential test catches a fault that is planted in any part of symshape."""

from copy import deepcopy

import pytest
from onnx import helper

import symshape
from symshape import Tensor
from symshape.testing.programs.recipes import Body, Recipe, Step, Value
from tests.differential.__main__ import fault_of, main
from tests.differential.promise import Fault
from tests.differential.test_random_programs import counts_of, shortfalls
from tests.differential.trial import Trial, drawn
from tests.planting import plant_rule


def assert_caught(part, message, *, op=None, format="onnx"):
    """On the programs of the quick run, or on those of them that have the op."""
    with pytest.raises(Fault, match=message):
        for seed in range(400):
            recipe = drawn(format, seed)
            if op is None or any(step.op == op for step in recipe.body.steps):
                Trial(recipe, seed).run([part])


def plant(monkeypatch, name, spoil):
    """Pass what a public function returns through `spoil`."""
    right = getattr(symshape, name)
    monkeypatch.setattr(symshape, name, lambda *args, **more: spoil(right(*args, **more)))


def wrong_at_zero(ctx, x):
    return Tensor([symshape.maximum(size, 1) for size in x.shape], x.dtype)


def requires_too_much(ctx, x):
    ctx.require(x.numel >= 2, "it has two elements")
    return x.like()


def refuses_all(ctx, x):
    ctx.require(False, "it is wrong")


def assumes_too_much(ctx, x):
    ctx.assume(x.numel <= 3, "it is small")
    return x.like()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (wrong_at_zero, "formula: the shape of"),
        (lambda ctx, x: Tensor((*x.shape, 1), x.dtype), "formula: the rank of|contradiction"),
        (lambda ctx, x: Tensor(x.shape, symshape.DType("float64")), "element type"),
        (requires_too_much, r"constraint of onnx.Softmax.*it has two elements"),
        (refuses_all, r"contradiction: it runs"),
    ],
)
def test_a_wrong_rule(monkeypatch, rule, message):
    plant_rule(monkeypatch, "onnx.Softmax", rule)
    assert_caught("report", message, op="Softmax")


def test_an_assumption_that_excludes_the_usual_sizes(monkeypatch):
    x, out = Value("x", "float32", 1), Value("out", "float32", 1)
    recipe = Recipe("onnx", {x: ["a"]}, Body([x], [Step("Softmax", [out], [x], {})], [out]))
    Trial(recipe, 0).run(["report"])
    plant_rule(monkeypatch, "onnx.Softmax", assumes_too_much)
    with pytest.raises(Fault, match=r"it is small.*excludes the usual sizes"):
        Trial(recipe, 0).run(["report"])


@pytest.mark.needs("paddle")
def test_a_wrong_rule_for_paddle(monkeypatch):
    plant_rule(monkeypatch, "paddle.softmax", wrong_at_zero)
    assert_caught("report", "formula: the shape of", op="nn.functional.softmax", format="paddle")


def test_a_contract_that_leaves_out_a_requirement(monkeypatch):
    plant(monkeypatch, "contract", lambda terms: terms | {"requirements": []})
    assert_caught("contract", "contract: it accepts")


def test_a_contract_that_refuses_too_much(monkeypatch):
    line = {"expr": "a != 1", "causes": [{"reason": "it is planted"}]}
    plant(
        monkeypatch,
        "contract",
        lambda terms: terms | {"requirements": [line, *terms["requirements"]]},
    )
    assert_caught("contract", "it is planted")


def test_an_annotation_of_the_wrong_type(monkeypatch):
    def spoil(model):
        for info in model.graph.value_info[:1]:
            info.type.tensor_type.elem_type = helper.TensorProto.UINT16
        return model

    plant(monkeypatch, "annotate", spoil)
    assert_caught("annotate", r"annotated: .*it does not load")


def test_an_annotation_that_calls_unequal_sizes_equal(monkeypatch):
    def spoil(model):
        for info in model.graph.value_info:
            for dim in info.type.tensor_type.shape.dim:
                if dim.dim_param:
                    dim.dim_param = "same"
        return model

    plant(monkeypatch, "annotate", spoil)
    assert_caught("annotate", r"annotated: .*it fails")


@pytest.mark.parametrize("error", [symshape.ShapeError, symshape.ModelError, KeyError])
def test_a_simplify_that_raises(monkeypatch, error):
    def spoil(model):
        raise error("it is planted")

    plant(monkeypatch, "simplify", spoil)
    assert_caught("simplify", "simplify (raises|finds a contradiction).*it is planted")


def test_a_simplify_that_does_nothing(monkeypatch):
    def idle(model, **choices):
        return deepcopy(model.source if isinstance(model, symshape.Program) else model)

    monkeypatch.setattr(symshape, "simplify", idle)
    passes = ["a branch resolved", "a copy removed", "a size folded", "a dead op removed"]
    assert {f"programs with {each}" for each in passes} <= {
        *shortfalls(counts_of("onnx", range(10)))
    }


def rewriting(op_type, new_type):
    def spoil(model):
        for node in model.graph.node:
            if node.op_type == op_type:
                node.CopyFrom(helper.make_node(new_type, node.input[:1], node.output))
        return model

    return spoil


@pytest.mark.parametrize("part", ["simplify", "tvm"])
def test_a_rewrite_that_changes_contents(monkeypatch, part):
    plant(monkeypatch, "simplify", rewriting("Softmax", "Identity"))
    assert_caught(part, r"simplified.*, and was", op="Softmax")


def test_a_rewrite_that_drops_a_check(monkeypatch):
    """Nothing reads the sum, but it refuses sizes that do not broadcast."""
    x, y, total, out = (Value(name, "float32", 1) for name in ("x", "y", "total", "out"))
    steps = [Step("Add", [total], [x, y], {}), Step("Neg", [out], [x], {})]
    recipe = Recipe("onnx", {x: ["a"], y: ["b"]}, Body([x, y], steps, [out]))
    Trial(recipe, 0).run(["simplify"])
    plant(monkeypatch, "simplify", rewriting("Add", "Identity"))
    with pytest.raises(Fault, match="it runs, and the original fails"):
        Trial(recipe, 0).run(["simplify"])


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (" // ", " * ", "generated Python"),
        ("if not t", "if False and t", "generated Python: it accepts"),
        ("if not t", "if t", "generated Python: it runs"),
    ],
)
def test_wrong_generated_code(monkeypatch, right, wrong, message):
    plant(monkeypatch, "codegen", lambda source: source.replace(right, wrong))
    assert_caught("python", message)


def test_the_command_shrinks_a_failing_program(monkeypatch, capsys, tmp_path):
    plant_rule(monkeypatch, "onnx.Softmax", refuses_all)

    def is_long_and_fails(seed):
        ops = [step.op for step in drawn("onnx", seed).body.steps]
        return "Softmax" in ops[10:] and fault_of(Trial(drawn("onnx", seed), seed), [])

    seed = next(filter(is_long_and_fails, range(5000)))
    assert main(["onnx", str(seed), "--save", str(tmp_path)]) == 1
    assert f"seed {seed}: report finds a contradiction" in capsys.readouterr().out
    small = symshape.load(tmp_path / f"onnx-{seed}.onnx")
    assert "onnx.Softmax" in [op.name for op in small.ops[:3]]

"""The public strategies for whole programs, and `check_program`.

tests/differential tries many more programs, and more of symshape on each.
"""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symshape
from symshape import Tensor
from symshape.testing import RuleError, check_program, onnx_programs, paddle_programs
from symshape.testing.programs import checking
from symshape.testing.programs.drawing import built
from symshape.testing.programs.recipes import Body, Recipe, Step, Value
from tests.planting import plant_rule
from tests.rules.harness import needs_paddle


@pytest.mark.parametrize("control_flow", [False, True])
@pytest.mark.parametrize(
    "programs", [onnx_programs, pytest.param(paddle_programs, marks=needs_paddle)]
)
def test_programs_agree_with_their_runtime(programs, control_flow):
    counts, regions = [], []

    @settings(max_examples=30)
    @given(programs(control_flow=control_flow), st.integers(0, 255))
    def check(model, seed):
        counts.append(check_program(model, seed))
        regions.extend(op for op in symshape.load(model).ops if op.regions)

    check()
    assert sum(map(bool, counts)) >= 0.6 * len(counts), "most programs must run"
    assert bool(regions) == control_flow


X, SHAPE, ROWS, SMALL = (
    Value("x", "float32", 2),
    Value("shape", "int64", 1),
    Value("rows", "int64", 0),
    Value("small", "bool", 0),
)
FIRST, SECOND, EITHER, Y = (
    Value(name, "float32", 2) for name in ("first", "second", "either", "y")
)


def program(format, steps):
    return built(Recipe(format, {X: ["a", "a"]}, Body([X], steps, [Y])))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda ctx, x: Tensor((*x.shape, 1), x.dtype), "Relu.* differs"),
        (lambda ctx, x: ctx.require(x.numel >= 1, "it is full") or x.like(), "it is full"),
        (lambda ctx, x: ctx.require(False, "it is wrong"), "onnxruntime runs it"),
    ],
)
def test_a_planted_fault_is_found(monkeypatch, function, message):
    plant_rule(monkeypatch, "onnx.Relu", function)
    with pytest.raises(RuleError, match=message):
        for seed in range(20):
            check_program(program("onnx", [Step("Relu", [Y], [X], {})]), seed)


def test_an_older_onnxruntime_is_excused_on_empty_tensors_alone(monkeypatch):
    monkeypatch.setattr(checking, "_ONNXRUNTIME_OF_THE_RULES", (99, 0))
    model = program("onnx", [Step("Relu", [Y], [X], {})])
    plant_rule(monkeypatch, "onnx.Relu", lambda ctx, x: ctx.require(x.numel >= 1, "") or x.like())
    assert all(check_program(model, seed) for seed in range(20))
    plant_rule(monkeypatch, "onnx.Relu", lambda ctx, x: Tensor((*x.shape, 1), x.dtype))
    with pytest.raises(RuleError, match="differs"):
        check_program(model)


def branch_and_relu(limit, first, second):
    """A Paddle program that takes the first step if x has fewer rows than the limit."""
    arms = {"then_branch": Body([], [first], [FIRST]), "else_branch": Body([], [second], [SECOND])}
    steps = [
        Step("shape", [SHAPE], [X], {}),
        Step("__getitem__", [ROWS], [SHAPE, 0], {}),
        Step("__lt__", [SMALL], [ROWS, limit], {}),
        Step("cond", [EITHER], [SMALL], arms),
        Step("nn.functional.relu", [Y], [EITHER], {}),
    ]
    return program("paddle", steps)


@needs_paddle
def test_a_run_in_which_paddle_loses_an_empty_result_is_not_compared():
    model = branch_and_relu(2, Step("abs", [FIRST], [X], {}), Step("neg", [SECOND], [X], {}))
    # With this seed, an empty input follows one that is not.
    assert check_program(model, seed=0)


@needs_paddle
def test_a_fault_is_found_beside_a_branch_that_would_yield_an_empty_result(monkeypatch):
    plant_rule(monkeypatch, "paddle.relu", lambda ctx, x: Tensor((*x.shape, 1), x.dtype))
    untaken, taken = Step("ones", [FIRST], [[0, 0]], {}), Step("concat", [SECOND], [[X, X]], {})
    with pytest.raises(RuleError, match=r"relu.* differs"):
        check_program(branch_and_relu(0, untaken, taken))


def test_a_boolean_input_is_only_0_or_1(graph):
    model = graph("g (bool flag) => (int64 y) { y = Cast<to = 7>(flag) }")
    assert all(check_program(model, seed) for seed in range(4))

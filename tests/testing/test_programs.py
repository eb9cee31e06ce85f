"""Random programs. With 500 examples a test, as in the thorough profile, these are 5,000."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from infer_rules import Tensor
from symshape.testing import RuleError, check_program, onnx_programs, paddle_programs
from symshape.testing.programs.drawing import _as_paddle
from symshape.testing.programs.recipes import Body, Recipe, Step
from tests.planting import plant_rule
from tests.rules.harness import needs_paddle

BATCHES = range(5)


def run_batch(programs, batch):
    counts = []

    @seed(batch)
    @given(programs, st.integers(0, 255))
    def check(model, sizes):
        counts.append(check_program(model, sizes))

    check()
    assert sum(map(bool, counts)) >= 0.7 * len(counts), "most programs must run"


@pytest.mark.parametrize("batch", BATCHES)
def test_onnx_programs_agree_with_onnxruntime(batch):
    run_batch(onnx_programs(control_flow=batch > 1), batch)


@needs_paddle
@pytest.mark.parametrize("batch", BATCHES)
def test_paddle_programs_agree_with_paddle(batch):
    run_batch(paddle_programs(control_flow=batch > 1), batch)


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

    @settings(max_examples=200, phases=["generate"])
    @given(onnx_programs(control_flow=False), st.integers(0, 255))
    def check(model, sizes):
        check_program(model, sizes)

    with pytest.raises(RuleError, match=message):
        check()


@needs_paddle
def test_a_run_in_which_paddle_loses_an_empty_result_is_not_compared():
    arms = [Body((), [Step("relu", result, (0,))], result) for result in (4, 5)]
    steps = [
        Step("constant", 1, (), (2,)),
        Step("size", 2, (0,), (0,)),
        Step("less", 3, (2, 1)),
        Step("branch", 6, (3,), tuple(arms)),
    ]
    # With this seed, an empty input follows one that is not.
    assert check_program(_as_paddle(Recipe({0: ("a", "a")}, Body((0,), steps, 6))), seed=0)


@needs_paddle
def test_a_fault_is_found_beside_a_branch_that_would_yield_an_empty_result(monkeypatch):
    plant_rule(monkeypatch, "paddle.relu", lambda ctx, x: Tensor((*x.shape, 1), x.dtype))
    untaken = Body((), [Step("constant", 4, (), (0,)), Step("ones", 5, (4,))], 5)
    taken = Body((), [Step("concat", 6, (0, 0), (0,))], 6)
    steps = [
        Step("constant", 1, (), (0,)),
        Step("size", 2, (0,), (0,)),
        Step("less", 3, (2, 1)),
        Step("branch", 7, (3,), (untaken, taken)),
        Step("relu", 8, (7,)),
    ]
    with pytest.raises(RuleError, match=r"relu.* differs"):
        check_program(_as_paddle(Recipe({0: ("a",)}, Body((0,), steps, 8))))

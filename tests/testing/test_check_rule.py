import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from infer_rules import ShapeError, Tensor, onnx, paddle
from infer_rules.random.multinomial import paddle_multinomial
from symshape.testing import (
    EVERYTHING,
    NOTHING,
    REFERENCE,
    RUNTIME,
    Hiding,
    RuleError,
    check_rule,
    hidings,
    tensors,
)
from symshape.testing.examples import example_of
from symshape.testing.symbolic_inputs import hidden
from tests.rules.harness import needs_paddle


def draw_rows(x, num_samples, replacement):
    if num_samples < 1:
        raise ValueError("nothing to draw")
    out = np.empty((*x.shape[:-1], num_samples), np.int64)
    for row in np.ndindex(x.shape[:-1]):
        out[row] = np.random.default_rng(0).choice(x.shape[-1], num_samples, replace=replacement)
    return out


@given(x=tensors(rank=(1, 2)), count=st.integers(0, 6), replace=st.booleans(), hide=hidings())
@example(x=np.ones((0, 5)), count=7, replace=False, hide=EVERYTHING)  # no row, so no shortage
def test_multinomial_agrees_with_drawing(x, count, replace, hide):
    verdict = check_rule(
        paddle_multinomial, draw_rows, hide, x=x, num_samples=count, replacement=replace
    )
    assert not verdict.imprecision


def test_the_snippet_in_a_failure_reproduces_it(no_rules):
    onnx("Transpose", "(Tensor x)")(lambda ctx, x: x.like())
    with pytest.raises(RuleError) as first:
        check_rule("onnx.Transpose", RUNTIME, EVERYTHING, x=np.array([[1, np.inf, 3]], "float32"))
    message, snippet = str(first.value).split("To reproduce:\n")
    assert "[x_0, x_1] = [1, 3], and has the shape [3, 1]" in message
    with pytest.raises(RuleError) as second:
        exec(snippet, {})
    assert str(second.value) == str(first.value)


def test_a_mutable_attribute_comes_in_every_form(no_rules):
    paddle("mine.tile", "(Tensor x, IntArray times)")(lambda ctx, x: x)
    tiled = example_of("mine.tile", {"x": np.ones(2), "times": [3]})
    forms = set()
    for hiding in [Hiding(0, contents, seed) for contents in (0, 1) for seed in range(12)]:
        inputs = hidden(tiled, hiding)
        forms.add(str((inputs.attributes | inputs.operands)["times"]))
    assert forms == {
        "[3]",
        "int64[1] = [3]",
        "int64[1] = [times_at0]",
        "list(int64[] = [3])",
        "list(int64[] = [times0_at0])",
    }


def test_an_example_that_breaks_an_assumption_is_not_compared(no_rules):
    @paddle("mine.trim", "(Tensor x)")
    def trim(ctx, x):
        ctx.assume(x.shape[0] >= 1, "there is a first element")
        return Tensor([x.shape[0] - 1], x.dtype)

    assert check_rule(trim, lambda x: x[1:], EVERYTHING, x=np.ones(2)).compared
    assert not check_rule(trim, lambda x: x[1:], EVERYTHING, x=np.ones(0)).compared


def test_the_version_decides_between_attribute_and_input(no_rules):
    for version in (11, 13):
        arguments = {"x": np.ones(2, "float32"), "axes": [0]}

        @onnx("Unsqueeze", "(Tensor x, IntArray axes)", since=version)
        def rule(ctx, x):
            return Tensor((1, *x.shape), x.dtype)

        for oracle in (RUNTIME, REFERENCE):
            assert check_rule(f"onnx.Unsqueeze-{version}", oracle, NOTHING, **arguments).compared


@needs_paddle
def test_results_that_an_eager_call_leaves_out_are_compared(no_rules):
    @paddle(
        "layer_norm",
        "(Tensor x, Tensor scale = none, Tensor bias = none, float epsilon = 0.0001,"
        " int begin_norm_axis = 1) -> Tensor(out), Tensor(mean), Tensor(variance)",
    )
    def rule(ctx, x):
        return x.like(), x.like(), x.like()

    with pytest.raises(RuleError, match="the result mean"):
        check_rule(rule, RUNTIME, NOTHING, x=np.ones((2, 3), "float32"))


@pytest.mark.parametrize(
    ("rule", "arguments", "message"),
    [
        ("onnx.Nothing", {}, "has no rule"),
        (draw_rows, {}, "draw_rows is not registered"),
        ("paddle.multinomial", {"y": 1}, "has no parameter y"),
    ],
)
def test_a_mistake_in_the_call_is_named(rule, arguments, message):
    with pytest.raises((LookupError, TypeError), match=message):
        check_rule(rule, draw_rows, NOTHING, **arguments)


def test_a_refusal_that_rests_on_a_failed_assumption_is_not_compared(no_rules):
    @onnx("Picky", "(Tensor x)", domain="test.corners")
    def picky(ctx, x):
        ctx.assume(x.shape[0] >= 1, "there is a row")
        raise ShapeError("it takes no rows")

    assert not check_rule(picky, lambda x: x, EVERYTHING, x=np.ones(0)).compared
    with pytest.raises(RuleError, match="refuses"):
        check_rule(picky, lambda x: x, EVERYTHING, x=np.ones(2))

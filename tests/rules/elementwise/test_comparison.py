import numpy as np
import pytest
from hypothesis import strategies as st

from infer_rules import DType
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import NUMBERS, RARELY, numbers, operands, run, scalar
from tests.rules.harness import agrees, checks, needs_paddle, ones, refuses

COMPARISONS = (
    *[f"onnx.{name}" for name in ("Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual")],
    *[f"paddle.{name}" for name in ("equal", "not_equal", "less_than", "greater_than")],
    *[f"paddle.{name}" for name in ("less_equal", "greater_equal")],
)


@checks(*COMPARISONS)
def test_comparisons(draw, op):
    x, y = operands(draw, 2, draw(dtypes(*NUMBERS)))
    return dict(x=x, y=y)


@pytest.mark.parametrize("name", COMPARISONS)
def test_compared_operands_broadcast(name):
    refuses(name, dict(x=ones(2, 3), y=ones(1, 3)), y=ones(3, 3))


@checks("onnx.IsNaN", "onnx.IsInf", "paddle.isnan", "paddle.isinf", "paddle.isfinite")
def test_kinds_of_numbers(draw, op):
    special = st.sampled_from([0.0, 1.5, np.inf, -np.inf, np.nan])
    given = dict(x=draw(tensors(rank=(0, 2), sizes=(0, 3), elements=special)))
    if op.name == "onnx.IsInf":
        given |= dict(detect_negative=draw(st.booleans()), detect_positive=draw(st.booleans()))
    return given


@checks("paddle.isclose", "paddle.allclose", "paddle.equal_all")
def test_whole_tensors(draw, op):
    dtype = draw(dtypes("float32", *["int64"] * (op.name == "paddle.equal_all")))
    x = draw(numbers(dtype=dtype))
    y = draw(numbers(None if draw(RARELY) else x.shape, dtype))
    return dict(x=x, y=x if draw(RARELY) else y)


@checks("paddle.is_empty")
def test_is_empty(draw, op):
    return dict(x=draw(tensors(sizes=(0, 2))))


@needs_paddle
def test_allclose_does_not_compare_the_shape_of_an_empty_operand():
    assert agrees("paddle.allclose", x=ones(2), y=ones(3, 0))


@pytest.mark.parametrize("name", ["Equal", "LessOrEqual", "GreaterOrEqual", "Max", "Min"])
def test_a_nan_does_not_count_as_equal_to_everything(name):
    one, nan = (scalar(item, DType.FLOAT32) for item in (1.0, float("nan")))
    assert run(f"onnx.{name}", one, nan).data is None
    assert run(f"onnx.{name}", nan, one).data is None


def test_a_nan_has_no_sign():
    assert run("onnx.Sign", scalar(float("nan"), DType.FLOAT32)).data is None

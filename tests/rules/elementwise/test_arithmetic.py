import numpy as np
import pytest
from hypothesis import strategies as st

from constraints import evaluate, symbol
from infer_rules import DType, ShapeError, Tensor
from infer_rules.core.call import Call
from symshape.testing import dtypes, shapes, tensors
from tests.rules.elementwise.drawing import NUMBERS, RARELY, m, n, numbers, operands, run, scalar
from tests.rules.harness import checks, checks_with_defaults, ones, refuses


@checks(
    *[f"onnx.{name}" for name in ("Add", "Sub", "Mul")],
    *[f"paddle.{name}" for name in ("add", "subtract", "multiply")],
    *[f"paddle.{name}" for name in ("minimum", "maximum", "fmin", "fmax")],
)
def test_total_functions(draw, op):
    x, y = operands(draw, 2, draw(dtypes(*NUMBERS)))
    return dict(x=x, y=y)


@checks(
    "onnx.Div",
    "onnx.Mod",
    *[f"paddle.{name}" for name in ("divide", "floor_divide", "trunc_divide", "remainder")],
)
def test_division(draw, op):
    # Paddle's Python function casts integers to floats before the op `divide` sees them.
    dtype = draw(dtypes(*NUMBERS[2 * (op.name == "paddle.divide") :]))
    x, y = operands(draw, 2, dtype)
    given = dict(x=x, y=y if draw(RARELY) else np.where(y == 0, y + 3, y))
    if op.name == "onnx.Mod":
        given["fmod"] = draw(st.booleans()) or ("float" in dtype and op.version < 28)
    return given


@checks("paddle.add", "paddle.multiply")
def test_promotion(draw, op):
    kinds = dtypes(*NUMBERS, "complex64", "complex128", "uint8", "int8", "bool")
    x, y = (draw(tensors(draw(st.sampled_from([(), (2,)])), kinds)) for _ in range(2))
    return dict(x=x, y=y)


@checks("onnx.Sum", "onnx.Min", "onnx.Max", "onnx.Mean")
def test_variadic(draw, op):
    takes_integers = op.name in ("onnx.Min", "onnx.Max") and op.version >= 12
    dtype = draw(dtypes("float32", *["int64"] * takes_integers))
    return dict(inputs=operands(draw, draw(st.integers(1, 3)), dtype))


def has_an_empty_term_of_another_rank(given):
    """Paddle passes over such a term, and the rule assumes that there is none."""
    terms = given["inputs"]
    return len({x.ndim for x in terms}) > 1 and not all(x.size for x in terms)


@checks("paddle.add_n", excused=has_an_empty_term_of_another_rank)
def test_add_n(draw, op):
    shape, dtype = draw(shapes((0, 2), (0, 3))), draw(dtypes("float32", "int64"))
    count = draw(st.integers(1, 3))
    return dict(
        inputs=[draw(numbers(None if draw(RARELY) else shape, dtype)) for _ in range(count)]
    )


def test_add_n_does_not_broadcast():
    refuses("paddle.add_n", dict(inputs=[ones(2, 3)] * 2), inputs=[ones(2, 3), ones(1, 3)])


test_opaque = checks_with_defaults(
    *[f"paddle.{name}" for name in ("copysign", "heaviside", "nextafter", "gammaincc")],
    "paddle.atan2",
    "paddle.lerp",
)


def test_integer_division_truncates():
    (quotient,) = run("onnx.Div", scalar(n - 7), scalar(2)).data
    assert [evaluate(quotient, {"n": size}) for size in (0, 6, 7, 10)] == [-3, 0, 0, 1]
    assert run("onnx.Div", scalar(n + 7), scalar(2)).data == ((n + 7) // 2,)
    assert run("paddle.divide", scalar(-7), scalar(2)) == scalar(-3)


def test_a_divisor_must_not_be_zero():
    (statement,) = Call("onnx.Mod", {}).apply([Tensor([2, 3], DType.INT64), scalar(n)]).statements
    assert statement.condition == (n >= 1)
    with pytest.raises(ShapeError, match="divided by zero"):
        run("paddle.floor_divide", scalar(n), scalar(0))


def test_constants_wrap_around():
    assert run("onnx.Add", scalar(2**63 - 1), scalar(1)).data == (-(2**63),)


def test_a_product_in_int32_is_assumed_to_fit():
    outcome = Call("onnx.Mul", {}).apply([scalar(n, DType.INT32), scalar(m, DType.INT32)])
    assert outcome.results[0].data == (n * m,)
    assert [(s.condition, s.assumed) for s in outcome.statements] == [(n * m <= 2**31 - 1, True)]


def test_extremes_add_up_only_across_different_axes():
    rows = Tensor([n, 1], DType.INT64, extremes=(0, n - 1))
    columns = Tensor([m], DType.INT64, extremes=(0, m - 1))
    past = symbol("past")
    assert run("onnx.Add", columns, scalar(past)).extremes == (past, past + m - 1)
    assert run("onnx.Mul", columns, scalar(-2)).extremes == (2 - 2 * m, 0)
    assert run("onnx.Sub", rows, columns).extremes == (1 - m, n - 1)
    assert run("onnx.Sub", columns, columns).extremes is None


def test_atan2_compares_only_the_first_axis():
    x = Tensor([2, 3], DType.FLOAT32)
    assert run("paddle.atan2", x, Tensor([2, 1], DType.FLOAT32)) == x
    with pytest.raises(ShapeError, match="as many rows"):
        run("paddle.atan2", x, Tensor([1, 3], DType.FLOAT32))

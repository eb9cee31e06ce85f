from hypothesis import strategies as st

from infer_rules.core.registry import all_rules
from infer_rules.elementwise import activations
from symshape.testing import dtypes, tensors
from tests.rules.alone import runs_alone
from tests.rules.elementwise.drawing import NUMBERS, numbers, operands
from tests.rules.harness import checks, checks_with_defaults, ones

ACTIVATIONS = sorted(
    {rule.name for rule in all_rules() if rule.function.__module__ == activations.__name__}
    - {"paddle.soft_relu"}
)

test_activations = checks_with_defaults(*ACTIVATIONS)
test_soft_relu = runs_alone({"soft_relu": [dict(x=ones(2, 3))]})


@checks(
    *[f"onnx.{name}" for name in ("Neg", "Abs", "Sign")],
    *[f"paddle.{name}" for name in ("abs", "sign", "floor", "ceil", "trunc", "rint", "square")],
    *[f"paddle.{name}" for name in ("sqrt", "reciprocal")],
)
def test_functions_of_any_number(draw, op):
    return dict(x=draw(numbers(dtype=draw(dtypes(*NUMBERS)))))


@checks(
    *[f"onnx.{name}" for name in ("Floor", "Ceil", "Round", "Sqrt", "Reciprocal", "Relu")],
    "paddle.relu",
)
def test_functions_of_floats(draw, op):
    takes_integers = op.name == "onnx.Relu" and op.version >= 14
    return dict(x=draw(numbers(dtype=draw(dtypes("float32", *["int32"] * takes_integers)))))


@checks("paddle.round")
def test_round(draw, op):
    x = draw(numbers(dtype=draw(dtypes(*NUMBERS))))
    return dict(x=x, decimals=draw(st.sampled_from([0, 0, 1, -1])))


@checks(*[f"paddle.{name}" for name in ("abs", "real", "imag", "angle", "conj", "as_real")])
def test_parts_of_complex_numbers(draw, op):
    return dict(x=draw(tensors(dtype=dtypes("complex64", "complex128"))))


@checks("paddle.as_complex")
def test_as_complex(draw, op):
    *rows, _ = draw(tensors(rank=(1, 3))).shape
    last = draw(st.sampled_from([2, 2, 2, 1, 3]))
    return dict(x=draw(tensors((*rows, last), dtypes("float32", "float64"))))


@checks("paddle.complex")
def test_complex(draw, op):
    real, imag = operands(draw, 2, draw(dtypes("float32", "float64")))
    return dict(real=real, imag=imag)

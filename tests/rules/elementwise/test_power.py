import numpy as np
from hypothesis import strategies as st

from infer_rules import DType
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import NUMBERS, n, numbers, operands, run, scalar
from tests.rules.harness import checks


@checks("onnx.Pow", "paddle.elementwise_pow")
def test_power_of_tensors(draw, op):
    mixes = op.name == "onnx.Pow" and op.version >= 12
    dtype = draw(dtypes(*NUMBERS)) if mixes or op.name != "onnx.Pow" else "float32"
    x, y = operands(draw, 2, dtype)
    if mixes:
        y = draw(numbers(y.shape, draw(dtypes(*NUMBERS))))
    return dict(x=x, y=y)


# An integer to a negative power never returns.
@checks("paddle.pow", excused=lambda a: a["y"] < 0 and a["x"].dtype.kind == "i")
def test_power_of_a_number(draw, op):
    x = draw(numbers(dtype=draw(dtypes(*NUMBERS))))
    return dict(
        x=x, y=draw(st.sampled_from([0, 1, 2, 3, 0.5, 2.5, *[-1.0] * (x.dtype.kind == "f")]))
    )


@checks("onnx.Pow")
def test_large_powers(draw, op):
    dtype = "int64" if op.version >= 12 else "float32"
    x = draw(tensors((3,), dtype, elements=st.integers(-12, 12)))
    return dict(x=x, y=np.array(draw(st.integers(0, 40)), dtype))


def test_only_exact_powers_of_floats_are_followed():
    half = scalar(0.5, DType.FLOAT32)
    assert run("onnx.Pow", scalar(16.0, DType.FLOAT32), half).data == (4.0,)
    assert run("onnx.Pow", scalar(48.0, DType.FLOAT32), half).data is None


def test_the_square_of_a_size():
    assert run("paddle.pow", scalar(n), y=2.0).data == (n * n,)

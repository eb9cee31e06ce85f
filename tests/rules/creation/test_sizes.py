import numpy as np
from hypothesis import strategies as st

from constraints import maximum
from infer_rules import DType, Unknown
from symshape.testing import axes, tensors
from tests.rules.alone import runs_alone
from tests.rules.elementwise.drawing import m, n, run, vector
from tests.rules.harness import checks, checks_with_defaults

test_sizes = checks_with_defaults("onnx.Size", "paddle.numel", "paddle.shape", "paddle.shape64")


@checks("onnx.Shape")
def test_shape(draw, op):
    end = st.none() | st.integers(-5, 5)
    return dict(x=draw(tensors()), start=draw(end), end=draw(end))


test_shape_broadcast_on_numbers = runs_alone(
    {
        "shape_broadcast": [
            dict(x=np.array([3, 1]), y=np.array([4])),
            dict(x=np.array([3, 2])),
            dict(y=np.array([5, 0, 0])),
        ]
    }
)


def test_shape_broadcast():
    result = run("paddle.shape_broadcast", vector(4, 1, n), vector(3, m))
    assert result.data == (4, 3, maximum(n, m))


def test_the_shape_of_an_unknown_tensor_is_still_a_vector():
    result = run("onnx.Shape", Unknown("why"))
    assert (result.rank, result.dtype, result.data) == (1, DType.INT64, None)


@checks("aten.sym_size.int", "aten.sym_numel")
def test_aten_sizes(draw, op):
    x = draw(tensors())
    return dict(self=x, dim=draw(axes(x.ndim))) if op.name.endswith("int") else dict(self=x)

import pytest
from hypothesis import strategies as st

from symshape.testing import dtypes
from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands, inferred, tensor


def squares(draw, *kinds, misses=True):
    new = Operands(draw, misses=misses)
    return new.regular(*new.batch(), "n", "n", dtype=dtypes(*kinds))


@checks("onnx.Det", "com.microsoft.Inverse", "paddle.cholesky")
def test_real(draw, op):
    # Inverse does not check that its matrix is square, and crashes on most that are not.
    return dict(x=squares(draw, "float32", misses=op.name != "com.microsoft.Inverse"))


@checks(
    "paddle.det",
    "paddle.slogdet",
    "paddle.slogdet_v2",
    "paddle.inverse",
    "paddle.eig",
    "paddle.eigvals",
    "paddle.eigh",
)
def test_real_or_complex(draw, op):
    return dict(x=squares(draw, "float32", "float64", "complex64"))


@checks("paddle.eigvalsh")
def test_eigvalsh(draw, op):
    return dict(x=squares(draw, "float32", "complex128"), is_test=draw(st.booleans()))


@checks("paddle.matrix_power")
def test_matrix_power(draw, op):
    return dict(x=squares(draw, "float32"), n=draw(st.integers(-2, 3)))


@pytest.mark.parametrize("name", ["paddle.inverse", "com.microsoft.Inverse"])
def test_an_empty_matrix_need_not_be_square(name):
    assert inferred(name, tensor(0, 3))[0] == ["float32[0, 3]"]

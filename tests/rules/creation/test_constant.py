import pytest
from hypothesis import strategies as st

from infer_rules import ModelError, ShapeError
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import QUARTERS, run, vector
from tests.rules.harness import checks, documented


@checks("onnx.Constant")
def test_constant(draw, op):
    forms = {"value": tensors(dtype=dtypes() if op.version >= 9 else "float32", rank=(0, 2))}
    if op.version >= 12:
        for kind, item in (
            ("float", QUARTERS),
            ("int", st.integers(-9, 9)),
            ("string", st.just("a")),
        ):
            forms[f"value_{kind}"] = item
            forms[f"value_{kind}s"] = st.lists(item, min_size=1, max_size=3)
    name = draw(st.sampled_from(list(forms)))
    return {name: draw(forms[name])}


@checks("paddle.full_int_array")
def test_full_int_array(draw, op):
    value = draw(st.lists(st.integers(-9, 9) | st.just(2**31 - 1), max_size=4))
    return dict(value=value, dtype=draw(dtypes("int64", "int32")))


@checks("paddle.assign_value_")
def test_assign_value(draw, op):
    x = draw(tensors(dtype=dtypes(), rank=(0, 2)))
    return dict(output=x, shape=list(x.shape), dtype=x.dtype, values=x.ravel().tolist())


@documented("paddle.assign_value")
def test_assign_value_without_a_target():
    """Only the in-place form has an eager entry."""
    assert run("paddle.assign_value", shape=[2], dtype="int64", values=[4.0, 5]) == vector(4, 5)


def test_assign_value_refuses_a_negative_size():
    with pytest.raises(ShapeError, match="no size is negative"):
        run("paddle.assign_value", shape=[-2], dtype="int64", values=[4, 5])


def test_a_constant_has_exactly_one_value():
    assert run("onnx.Constant", sparse_value=vector(0, 3)) == vector(0, 3)
    with pytest.raises(ModelError, match="exactly one"):
        run("onnx.Constant", value_int=1, value_float=1.0)


def test_complex_values_give_a_shape_without_contents():
    result = run("paddle.assign_value", shape=[2], dtype="complex64", values=[1 + 2j, 3 + 0j])
    assert (result.shape, result.dtype, result.data) == ((2,), "complex64", None)

from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.aten_drawing import aten_dtypes, integers, python_numbers
from tests.rules.harness import checks, needs_torch, refuses_at_run_time


@checks("aten.item", "aten._local_scalar_dense", "aten._assert_async", "aten._assert_async.msg")
def test_one_element(draw, op):
    message = dict(assert_msg="no") if op.name.endswith("msg") else {}
    return dict(self=draw(tensors(None, aten_dtypes, rank=(0, 2), sizes=1)), **message)


@checks("aten._assert_scalar")
def test_scalar(draw, op):
    return dict(self=draw(python_numbers), assert_msg="no")


@checks("aten.sym_constrain_range", "aten.sym_constrain_range_for_size")
def test_range(draw, op):
    lo, hi = st.none() | st.integers(-3, 2), st.none() | st.integers(1, 9)
    return dict(size=draw(integers), min=draw(lo), max=draw(hi))


@checks("aten._assert_tensor_metadata")
def test_metadata(draw, op):
    a = draw(tensors())
    dtype = draw(st.sampled_from([None, "float32", "float32", "int64"]))
    return dict(a=a, size=draw(st.sampled_from([None, list(a.shape)])), dtype=dtype)


@needs_torch
def test_an_assertion_on_a_computed_flag_is_a_requirement():
    refuses_at_run_time("aten._assert_scalar", self=False, assert_msg="no")

import numpy as np
import pytest
from hypothesis import strategies as st

from constraints import evaluate, symbol
from infer_rules import DType, ShapeError, Tensor
from infer_rules.core.call import Call
from symshape.testing import axes
from tests.rules.harness import agrees, checks, needs_paddle
from tests.rules.indexing.drawing import nearly, positions, small_shapes, tables

seq = symbol("seq")


@checks("onnx.Gather")
def test_onnx_gather(draw, op):
    data = draw(tables())
    axis = draw(axes(data.ndim))
    return dict(data=data, indices=draw(positions(small_shapes(), data.shape[axis])), axis=axis)


def gathers_nothing_along_a_later_axis(given):
    """Paddle's gather then shapes its result as for axis 0, which the rule assumes away."""
    return given["axis"] != 0 and not (given["x"].size and given["index"].size)


@checks("paddle.gather", "paddle.index_select", excused=gathers_nothing_along_a_later_axis)
def test_paddle_gather(draw, op):
    x = draw(tables())
    axis, count = draw(axes(x.ndim)), draw(st.integers(0, 3))
    shape = draw(st.sampled_from([(count,), (count,), (), draw(nearly((count, 1)))]))
    return dict(x=x, index=draw(positions(shape, x.shape[axis])), axis=axis)


@checks("paddle.index_select_strided")
def test_index_select_strided(draw, op):
    x = draw(tables().filter(lambda x: x.size))
    axis = draw(axes(x.ndim))
    return dict(x=x, index=draw(st.integers(0, x.shape[axis] - 1)), axis=axis)


def test_a_range_of_positions_must_fit_its_table():
    table = Tensor([512, 8], DType.FLOAT32)
    ids = Tensor([1, seq], DType.INT64, extremes=(0, seq - 1))
    (statement,) = Call("onnx.Gather", {}).apply([table, ids]).statements
    assert [evaluate(statement.condition, dict(seq=n)) for n in (0, 512, 513)] == [1, 1, 0]


def test_a_constant_index_out_of_range_is_named():
    operands = [Tensor([3], DType.FLOAT32), Tensor([], DType.INT64, [-4])]
    with pytest.raises(ShapeError, match="-4 is out of range for size 3"):
        Call("onnx.Gather", {}).apply(operands)


def test_a_symbolic_index_chooses_among_known_contents():
    sizes, index = Tensor([3], DType.INT64, [5, seq, 7]), symbol("i", -9, 9)
    (picked,) = Call("onnx.Gather", {}).apply([sizes, Tensor([], DType.INT64, [index])]).results
    found = [evaluate(picked.data[0], dict(seq=6, i=i)) for i in range(-3, 3)]
    assert found == [5, 6, 7, 5, 6, 7]


@needs_paddle
def test_nothing_is_claimed_for_an_axis_that_paddle_does_not_check():
    assert not agrees("paddle.gather", x=np.ones((4, 2)), index=np.ones((3, 1), "int64"), axis=-3)

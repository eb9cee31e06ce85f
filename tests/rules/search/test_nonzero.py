from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import axes, broadcastable_shapes, dtypes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, tables

FLAGS = st.sampled_from([(0, 1), (0, 1), (1, 1), (0, 0)])


@checks("onnx.NonZero", "paddle.nonzero")
def test_nonzero(draw, op):
    x = draw(tensors(dtype=dtypes("int64", "bool", "float32"), rank=(0, 3), elements=draw(FLAGS)))
    return {"X" if op.name == "onnx.NonZero" else "condition": x}


@checks("onnx.Compress")
def test_compress(draw, op):
    x = draw(tables())
    axis = draw(st.none() | axes(x.ndim))
    shape = nearly([x.size if axis is None else x.shape[axis]])
    return dict(input=x, condition=draw(tensors(shape, "bool", elements=draw(FLAGS))), axis=axis)


@checks("paddle.masked_select")
def test_masked_select(draw, op):
    shape, other = draw(broadcastable_shapes(2, (0, 3), (0, 3)))
    return dict(x=draw(tables(shape)), mask=draw(tensors(nearly(other), "bool")))


def test_nonzero_of_ones_is_a_range():
    n = symbol("n")
    outcome = Call("onnx.NonZero", {}).apply([Tensor([n], DType.INT64, extremes=(1, 1))])
    assert (outcome.results[0].shape, outcome.results[0].extremes) == ((1, n), (0, n - 1))
    assert not outcome.fresh

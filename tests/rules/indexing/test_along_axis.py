from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, tables


def draw_indexed(draw, *, larger):
    """`larger` lets the index pass the data on other axes, where Paddle reads past its memory."""
    x = draw(tables())
    axis = draw(axes(x.ndim))
    shape = list(draw(nearly(x.shape)))
    shape = shape if larger else list(map(min, shape, x.shape))
    shape[axis] = draw(st.integers(0, 3))
    return x, draw(positions(shape, x.shape[axis])), axis


@checks("onnx.GatherElements")
def test_gather_elements(draw, op):
    data, indices, axis = draw_indexed(draw, larger=True)
    return dict(data=data, indices=indices, axis=axis)


@checks("onnx.Scatter", "onnx.ScatterElements")
def test_scatter_elements(draw, op):
    data, indices, axis = draw_indexed(draw, larger=True)
    updates = draw(tensors(nearly(indices.shape), data.dtype))
    reduction = draw(st.sampled_from(["none", "add"])) if op.version >= 16 else None
    return dict(data=data, indices=indices, updates=updates, axis=axis, reduction=reduction)


@checks("paddle.take_along_axis")
def test_take_along_axis(draw, op):
    arr, indices, axis = draw_indexed(draw, larger=False)
    return dict(arr=arr, indices=indices, axis=axis % arr.ndim)


@checks("paddle.put_along_axis")
def test_put_along_axis(draw, op):
    arr, indices, axis = draw_indexed(draw, larger=False)
    values = draw(tensors(indices.shape, arr.dtype))
    reduce = draw(st.sampled_from(["assign", "add"]))
    return dict(arr=arr, indices=indices, values=values, axis=axis % arr.ndim, reduce=reduce)


@checks("paddle.index_sample")
def test_index_sample(draw, op):
    x = draw(tables(rank=2))
    shape = draw(nearly((len(x), draw(st.integers(0, 3)))))
    return dict(x=x, index=draw(positions(shape, x.shape[1], negative=False)))

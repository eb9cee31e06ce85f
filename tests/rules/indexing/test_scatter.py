from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import index_rows, nearly, positions, small_shapes, tables


def draw_scattered(draw):
    x = draw(tables())
    depth, rows = draw(st.integers(0, x.ndim)), draw(small_shapes())
    updates = draw(tensors(nearly((*rows, *x.shape[depth:])), x.dtype))
    return x, draw(index_rows(rows, x.shape[:depth])), updates


@checks("onnx.ScatterND")
def test_scatter_nd(draw, op):
    data, indices, updates = draw_scattered(draw)
    reduction = draw(st.sampled_from(["none", "add"]))
    return dict(data=data, indices=indices, updates=updates, reduction=reduction)


@checks("paddle.scatter_nd_add")
def test_scatter_nd_add(draw, op):
    x, index, updates = draw_scattered(draw)
    return dict(x=x, index=index, updates=updates)


@checks("paddle.scatter")
def test_scatter(draw, op):
    x, count = draw(tables()), draw(st.integers(0, 3))
    shape = draw(st.sampled_from([(count,), (count,), (), draw(nearly((count, 1)))]))
    updates = draw(tensors(nearly((count, *x.shape[1:])) if shape else x.shape[1:], x.dtype))
    index = draw(positions(shape, len(x)))
    return dict(x=x, index=index, updates=updates, overwrite=draw(st.booleans()))


@checks("paddle.index_add")
def test_index_add(draw, op):
    x, count = draw(tables()), draw(st.integers(0, 3))
    axis = draw(axes(x.ndim))
    shape = list(x.shape)
    shape[axis] = count
    index = draw(positions((count,), x.shape[axis]))
    return dict(x=x, index=index, add_value=draw(tensors(nearly(shape), x.dtype)), axis=axis)

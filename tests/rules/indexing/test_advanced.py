import numpy as np
from hypothesis import strategies as st

from symshape.testing import broadcastable_shapes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, rarely, tables


@checks("paddle.index_put")
def test_index_put(draw, op):
    x = draw(tables())
    depth = draw(st.integers(1, x.ndim))
    if draw(rarely):
        mask = draw(tensors(x.shape[:depth], "bool"))
        return dict(x=x, indices=[mask], value=draw(tensors(x[mask].shape, x.dtype)))
    shapes = draw(broadcastable_shapes(depth, (1, 2), (1, 3)))
    # Paddle does not check these positions, and writes wherever they point.
    indices = [
        draw(positions(nearly(shape), size, strays=False))
        for shape, size in zip(shapes, x.shape, strict=False)
    ]
    target = (*np.broadcast_shapes(*shapes), *x.shape[depth:])
    value = draw(tensors(nearly(target[draw(st.integers(0, len(target))) :]), x.dtype))
    return dict(x=x, indices=indices, value=value, accumulate=draw(st.booleans()))


@checks(
    "paddle.index_elementwise_get",
    "paddle.index_elementwise_put",
    "paddle.index_elementwise_put_with_tensor",
)
def test_rows_addressed_by_strides(draw, op):
    x = draw(tensors(rank=2, sizes=(1, 4)))
    count = draw(st.integers(1, 3))
    given = dict(
        x=x,
        index=[draw(positions((count, 1), len(x), strays=False))],
        input_dims=[count, x.shape[1]],
        input_strides=[0, 1],
        index_dims=[len(x), -1, count],
        slice_offset=0,
    )
    if op.name.endswith("get"):
        return dict(given, index_stride=[x.strides[0]])
    value = draw(tensors((count, x.shape[1]))) if op.name.endswith("tensor") else 1.5
    return dict(given, index_strides=[x.strides[0]], value=value)

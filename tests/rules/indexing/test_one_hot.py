from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, small_shapes, tables


@checks("onnx.OneHot")
def test_onnx_one_hot(draw, op):
    indices = draw(tensors(small_shapes((1, 2)), "int64"))
    depth, axis = draw(st.integers(0, 4)), draw(axes(indices.ndim + 1))
    return dict(indices=indices, depth=depth, values=draw(tables(nearly((2,)))), axis=axis)


@checks("paddle.one_hot")
def test_paddle_one_hot(draw, op):
    classes = draw(st.integers(0, 4))
    return dict(x=draw(positions(small_shapes(), classes, negative=False)), num_classes=classes)

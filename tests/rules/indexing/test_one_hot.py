from hypothesis import strategies as st

import symshape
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


def test_a_one_hot_vector_of_a_known_index_is_known(graph):
    model = graph("""g (float[n] x) => (int64[?, ?] y)
        <int64[1] one = {1}, int64[1] place = {-2}, int64 depth = {4}> {
        size = Shape(x)
        values = Concat<axis = 0>(one, size)
        y = OneHot(place, depth, values)
    }""")
    assert symshape.infer(model).to_dict()["outputs"]["y"]["data"] == [1, 1, "n", 1]

import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, shapes, tensors
from tests.rules.harness import agrees, checks, needs_paddle, ones, refuses_at_run_time
from tests.rules.layout.drawing import nearly, operands, rarely


def _stretchable(draw):
    """A tensor, and a shape that it mostly stretches to."""
    target = draw(shapes(sizes=(0, 3)))
    kept = target[draw(st.integers(0, len(target))) :]
    return draw(operands([draw(st.sampled_from([n, 1])) for n in kept])), draw(nearly(target))


@checks("paddle.expand")
def test_paddle_expand(draw, op):
    x, target = _stretchable(draw)
    return dict(x=x, shape=[-1 if draw(rarely) else size for size in target])


# Without y, Paddle checks the sizes that stand before the first 0. The rule then checks none.
@checks(
    "paddle.expand_as",
    excused=lambda given: given.get("y") is None and 0 in given["target_shape"][1:],
)
def test_expand_as(draw, op):
    x, target = _stretchable(draw)
    y = np.ones(target, x.dtype) if draw(st.booleans()) else None
    return dict(x=x, y=y, target_shape=target)


@checks("paddle.broadcast_tensors")
def test_broadcast_tensors(draw, op):
    found = draw(broadcastable_shapes(draw(st.integers(1, 3)), sizes=(0, 3)))
    return dict(input=[draw(tensors(draw(nearly(shape)), "int64")) for shape in found])


@checks("onnx.Expand")
def test_onnx_expand(draw, op):
    shape, target = draw(broadcastable_shapes(sizes=(0, 3)))
    return dict(input=draw(operands(shape)), shape=draw(nearly(target, least=-1)))


@checks("paddle.tile")
def test_paddle_tile(draw, op):
    repeats = draw(st.lists(st.integers(0, 3), max_size=4))
    return dict(x=draw(operands(rank=(0, 3))), repeat_times=draw(nearly(repeats, least=-1)))


@checks("onnx.Tile")
def test_onnx_tile(draw, op):
    x = draw(operands(rank=(0, 3)))
    repeats = [draw(st.integers(0, 3)) for _ in range(x.ndim + draw(rarely))]
    return dict(input=x, repeats=draw(nearly(repeats, least=-1)))


@checks("paddle.repeat_interleave")
def test_repeat_interleave(draw, op):
    x = draw(operands(rank=(1, 3)))
    axis, repeats = draw(axes(x.ndim)), draw(st.integers(0, 3))
    stated = draw(st.sampled_from([-1, x.shape[axis] * repeats or -1]))
    return dict(x=x, repeats=repeats, axis=axis, output_size=stated)


@checks("paddle.repeat_interleave_with_tensor_index")
def test_repeat_interleave_with_tensor_index(draw, op):
    x = draw(operands(rank=(1, 3)))
    axis = draw(axes(x.ndim))
    repeats = draw(tensors(draw(nearly([x.shape[axis]])), "int64", elements=(0, 3)))
    stated = draw(st.sampled_from([-1, -1, int(repeats.sum()) or -1, 3]))
    return dict(x=x, repeats=repeats, axis=axis, output_size=stated)


@needs_paddle
def test_tile_refuses_a_negative_count():
    refuses_at_run_time("paddle.tile", x=ones(2), repeat_times=[-1])


@needs_paddle
def test_only_a_vector_may_have_no_layer_to_repeat():
    name, repeats = "paddle.repeat_interleave_with_tensor_index", ones(0, dtype="int64")
    assert agrees(name, x=ones(0), repeats=repeats, axis=0)
    refuses_at_run_time(name, x=ones(0, 2), repeats=repeats, axis=0)

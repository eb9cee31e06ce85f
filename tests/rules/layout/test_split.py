import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, shapes
from tests.rules.harness import checks
from tests.rules.layout.drawing import nearly, operands, rarely


def _cut(draw):
    """A tensor, an axis, and lengths that mostly add up to its size."""
    shape = list(draw(shapes(rank=(1, 3), sizes=(0, 3))))
    axis = draw(axes(len(shape)))
    lengths = draw(st.lists(st.integers(0, 3), min_size=1, max_size=3))
    shape[axis] = sum(lengths)
    return draw(operands(shape)), axis, draw(nearly(lengths))


@checks("paddle.split")
def test_paddle_split(draw, op):
    x, axis, sections = _cut(draw)
    if axis < 0 and x.ndim > 1:  # Paddle's kernel then copies the wrong elements
        x = np.ones_like(x)
    if draw(st.booleans()):
        sections[draw(st.integers(0, len(sections) - 1))] = -1
    return dict(x=x, sections=sections, axis=axis)


# The op's shape function allows an axis from the end, and its kernel does not.
@checks("paddle.split_with_num", excused=lambda given: -given["x"].ndim <= given["axis"] < 0)
def test_split_with_num(draw, op):
    x = draw(operands(rank=(1, 3), sizes=(0, 6)))
    return dict(x=x, num=draw(st.integers(1, 3)), axis=draw(axes(x.ndim)) % x.ndim)


@checks("onnx.Split")
def test_onnx_split(draw, op):
    x, axis, lengths = _cut(draw)
    count = len(lengths)
    if draw(st.booleans()):
        return dict(input=x, split=lengths, axis=axis, result_count=count)
    return dict(input=x, axis=axis, num_outputs=count, result_count=count)


# The number of results depends on a size.
@checks("paddle.unbind", exact=False)
def test_unbind(draw, op):
    x = draw(operands(rank=(1, 3)))
    return dict(input=x, axis=draw(axes(x.ndim)))


# For an empty tensor, Paddle leaves any number of results unwritten, so no op can read them.
@checks("paddle.unstack", excused=lambda given: not given["x"].size)
def test_unstack(draw, op):
    x = draw(operands(rank=(1, 3)))
    axis = draw(axes(x.ndim))
    extra = x.shape[axis] and draw(rarely)
    return dict(x=x, axis=axis, num=x.shape[axis] + extra)

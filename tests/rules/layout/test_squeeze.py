import pytest
from hypothesis import strategies as st

from symshape.testing import axes, shapes
from tests.rules.harness import checks, needs_paddle, ones, refuses_at_run_time
from tests.rules.layout.drawing import nearly, operands, rarely


# The rank depends on which sizes are 1.
@checks("paddle.squeeze", exact=False)
def test_paddle_squeeze(draw, op):
    x = draw(operands(sizes=(0, 2)))
    return dict(x=x, axis=draw(st.lists(axes(x.ndim), max_size=3)))


# Without axes, the rank depends on which sizes are 1.
@checks("onnx.Squeeze", excused=lambda given: "axes" not in given)
def test_onnx_squeeze(draw, op):
    shape = list(draw(shapes(rank=(1, 4), sizes=(0, 3))))
    named = draw(st.lists(axes(len(shape)), max_size=3))
    for axis in named:
        shape[axis] = 1
    return dict(data=draw(operands(draw(nearly(shape)))), axes=named or None)


@checks("paddle.unsqueeze")
def test_paddle_unsqueeze(draw, op):
    x = draw(operands(rank=(0, 3)))
    return dict(x=x, axis=[draw(axes(x.ndim + 1 + n)) for n in range(draw(st.integers(0, 3)))])


@checks("onnx.Unsqueeze")
def test_onnx_unsqueeze(draw, op):
    x, count = draw(operands(rank=(0, 3))), draw(st.integers(1, 3))
    return dict(data=x, axes=[draw(axes(x.ndim + count)) for _ in range(count)])


@checks("paddle.transpose", "paddle.trans_layout")
def test_paddle_transpose(draw, op):
    x = draw(operands())
    order = draw(st.permutations(range(x.ndim)))
    return dict(x=x, perm=[axis - x.ndim * draw(rarely) for axis in order])


@checks("onnx.Transpose")
def test_onnx_transpose(draw, op):
    x = draw(operands())
    perm = draw(nearly(draw(st.permutations(range(x.ndim)))))
    return dict(data=x, perm=perm if perm and not draw(rarely) else None)


@pytest.mark.parametrize("named", [[3], [1, -2]])
def test_onnx_unsqueeze_refuses_axes_that_are_out_of_range_or_equal(named):
    refuses_at_run_time("onnx.Unsqueeze", data=ones(2), axes=named)


@needs_paddle
def test_paddle_unsqueeze_refuses_an_axis_that_is_out_of_range():
    refuses_at_run_time("paddle.unsqueeze", x=ones(2), axis=[3])

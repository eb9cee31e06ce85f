from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.layout.drawing import nearly, operands

OFFSETS = st.integers(-4, 4)


@checks("paddle.tril", "paddle.triu")
def test_paddle_triangle(draw, op):
    return dict(x=draw(operands(rank=(1, 3))), diagonal=draw(OFFSETS))


@checks("onnx.Trilu")
def test_trilu(draw, op):
    k = draw(st.none() | tensors((), "int64") | tensors((1,), "int64"))
    return dict(input=draw(operands(rank=(1, 3))), k=k, upper=draw(st.booleans()))


@checks("paddle.diagonal", "paddle.trace")
def test_diagonal(draw, op):
    x = draw(operands(rank=(2, 4)))
    return dict(x=x, offset=draw(OFFSETS), axis1=draw(axes(x.ndim)), axis2=draw(axes(x.ndim)))


@checks("paddle.diag")
def test_diag(draw, op):
    return dict(x=draw(operands(rank=(0, 3))), offset=draw(OFFSETS))


@checks("paddle.diag_embed")
def test_diag_embed(draw, op):
    x = draw(operands(rank=(1, 3)))
    axis = axes(x.ndim + 1)
    return dict(input=x, offset=draw(OFFSETS), dim1=draw(axis), dim2=draw(axis))


@checks("paddle.fill_diagonal")
def test_fill_diagonal(draw, op):
    shape = [draw(st.integers(0, 3))] * draw(st.integers(2, 3))
    return dict(x=draw(operands(shape)), value=7.0, wrap=draw(st.booleans()))


def names_one_axis_twice(given):
    """Only Paddle's Python API checks this, and the rule refuses it too."""
    return (given["dim1"] - given["dim2"]) % given["x"].ndim == 0


@checks("paddle.fill_diagonal_tensor", excused=names_one_axis_twice)
def test_fill_diagonal_tensor(draw, op):
    x, offset = draw(tensors(rank=(2, 4), sizes=(1, 4))), draw(st.integers(-1, 1))
    dim1, dim2, *_ = draw(st.permutations(range(x.ndim)))
    y = draw(tensors(draw(nearly(x.diagonal(offset, dim1, dim2).shape))))
    return dict(x=x, y=y, offset=offset, dim1=dim1, dim2=dim2)

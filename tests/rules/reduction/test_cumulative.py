from hypothesis import strategies as st

from symshape.testing import axes, dtypes, tensors
from tests.rules.harness import checks
from tests.rules.layout.drawing import operands, rarely


def _directions(draw):
    return dict(exclusive=draw(st.booleans()), reverse=draw(st.booleans()))


def _summands():
    return operands(rank=(0, 3)) | tensors(dtype="int64", rank=(1, 3), elements=(1, 1))


@checks("paddle.cumsum", "paddle.logcumsumexp")
def test_paddle_cumsum(draw, op):
    x = draw(_summands() if op.name == "paddle.cumsum" else tensors(rank=(0, 3)))
    flatten = draw(rarely)
    axis = draw(axes(1 if flatten else x.ndim))
    return dict(x=x, axis=axis, flatten=flatten, **_directions(draw))


@checks("paddle.cumprod")
def test_paddle_cumprod(draw, op):
    x = draw(operands(rank=(0, 3)))
    return dict(x=x, dim=draw(axes(x.ndim)), **_directions(draw))


@checks("paddle.cummax", "paddle.cummin")
def test_cumulative_extreme(draw, op):
    x = draw(operands(rank=(0, 3)))
    return dict(x=x, axis=draw(axes(x.ndim)), dtype=draw(dtypes("int64", "int32")))


@checks("onnx.CumSum", "onnx.CumProd")
def test_onnx_cumulative(draw, op):
    x = draw(_summands())
    return dict(x=x, axis=draw(axes(x.ndim)), **_directions(draw))


@checks("onnx.LogCumSumExp")
def test_log_cumsum_exp(draw, op):
    x = draw(tensors(rank=(0, 3)))
    return dict(X=x, axis=draw(axes(x.ndim)))

from math import prod

import pytest
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, ShapeError, Tensor
from infer_rules.core.call import Call
from symshape.testing import axes, dtypes, tensors
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented
from tests.rules.layout.drawing import nearly, rarely


@checks("paddle.layer_norm")
def test_paddle_layer_norm(draw, op):
    x = draw(tensors(rank=(2, 4), sizes=(0, 3)))
    axis = draw(st.integers(1, x.ndim - 1)) - draw(rarely)
    parameter = st.none() | tensors(nearly([prod(x.shape[axis:])]))
    return dict(x=x, scale=draw(parameter), bias=draw(parameter), begin_norm_axis=axis)


@documented("paddle.rms_norm")
def test_rms_norm_keeps_the_shape_and_has_a_statistic_for_each_row():
    x = Tensor((symbol("batch"), symbol("seq"), 8), DType.FLOAT16)
    call = Call("paddle.rms_norm", {"normalized_shape": [8]}, 2)
    results = call.apply([x, Tensor((8,), DType.FLOAT16)]).results
    assert results == (x, Tensor(x.shape[:2], DType.FLOAT32))
    with pytest.raises(ShapeError, match="but 4 is not 8"):
        call.apply([x, Tensor((4,), DType.FLOAT16)])


def _arguments(draw, *names):
    x = draw(tensors(dtype=dtypes("float32", "float16"), rank=(1, 4), sizes=(0, 3)))
    axis = draw(axes(x.ndim))
    arguments = dict(X=x, axis=axis)
    for name in names:
        sizes = x.shape[draw(axes(x.ndim)) if draw(rarely) else axis :]
        shape = draw(nearly([1 if draw(rarely) else size for size in sizes]))
        arguments[name] = draw(tensors(shape, x.dtype))
    return arguments


@checks("onnx.LayerNormalization")
def test_layer_normalization(draw, op):
    return _arguments(draw, "Scale", *["B"] * draw(st.booleans()))


@checks("onnx.RMSNormalization", "onnx.SimplifiedLayerNormalization")
def test_rms_normalization(draw, op):
    return _arguments(draw, "scale")


test_refusals = refusals(
    {
        "paddle.rms_norm": [
            dict(x=(2, 3, 8), scale=(8,), normalized_shape=[8]),
            dict(x=(2, 3, 4)),
            dict(scale=(4,)),
        ]
    }
)

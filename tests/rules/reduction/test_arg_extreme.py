import pytest
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import axes, dtypes, tensors
from tests.rules.harness import checks, documented
from tests.rules.layout.drawing import rarely


@checks("paddle.argmax", "paddle.argmin")
def test_paddle_arg_extreme(draw, op):
    x = draw(tensors())
    return dict(
        x=x,
        axis=draw(axes(x.ndim)),
        keepdims=draw(st.booleans()),
        flatten=draw(rarely),
        dtype=draw(dtypes("int64", "int32")),
    )


@checks("onnx.ArgMax", "onnx.ArgMin")
def test_onnx_arg_extreme(draw, op):
    x = draw(tensors(rank=(1, 4)))
    return dict(data=x, axis=draw(axes(x.ndim)), keepdims=draw(st.booleans()))


@documented("paddle.max_with_index", "paddle.min_with_index")
@pytest.mark.parametrize("name", ["paddle.max_with_index", "paddle.min_with_index"])
@pytest.mark.parametrize("keepdim", [False, True])
def test_extreme_with_index_gives_values_and_indices_of_one_shape(name, keepdim):
    rows = symbol("rows")
    call = Call(name, {"dim": 1, "keepdim": keepdim, "flatten": False}, 2)
    shape = (rows, 1) if keepdim else (rows,)
    results = call.apply([Tensor((rows, 4), DType.FLOAT32)]).results
    assert results == (Tensor(shape, DType.FLOAT32), Tensor(shape, DType.INT64))

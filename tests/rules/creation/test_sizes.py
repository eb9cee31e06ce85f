from hypothesis import strategies as st

from constraints import broadcast, broadcastable
from infer_rules import DType, Unknown
from infer_rules.core.call import Call
from symshape.testing import axes, tensors
from tests.rules.elementwise.drawing import m, n, run, vector
from tests.rules.harness import checks, checks_with_defaults, documented

test_sizes = checks_with_defaults("onnx.Size", "paddle.numel", "paddle.shape", "paddle.shape64")


@checks("onnx.Shape")
def test_shape(draw, op):
    end = st.none() | st.integers(-5, 5)
    return dict(x=draw(tensors()), start=draw(end), end=draw(end))


@documented("paddle.shape_broadcast")
def test_shape_broadcast():
    result = run("paddle.shape_broadcast", vector(4, 1, n), vector(3, m))
    assert result.data == (4, 3, broadcast(n, m))


def test_the_two_shapes_must_broadcast():
    outcome = Call("paddle.shape_broadcast", {}).apply([vector(2, n), vector(m)])
    assert [stated.condition for stated in outcome.statements] == [broadcastable(n, m)]


def test_the_shape_of_an_unknown_tensor_is_still_a_vector():
    result = run("onnx.Shape", Unknown("why"))
    assert (result.rank, result.dtype, result.data) == (1, DType.INT64, None)


@checks("aten.sym_size.int", "aten.sym_numel")
def test_aten_sizes(draw, op):
    x = draw(tensors())
    return dict(self=x, dim=draw(axes(x.ndim))) if op.name.endswith("int") else dict(self=x)

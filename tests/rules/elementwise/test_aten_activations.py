from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, dtypes, tensors
from tests.rules.aten_layers import (
    named,
    perhaps,
    taking,
)
from tests.rules.harness import checks, ones


@checks(
    *named(
        """
        celu celu_ elu elu_ gelu gelu_ hardshrink softshrink hardsigmoid hardsigmoid_ hardswish
        hardswish_ log_sigmoid log_sigmoid_forward mish mish_ hardtanh hardtanh_ leaky_relu
        leaky_relu_ selu selu_ silu silu_ softplus
        """
    )
)
def test_activation(draw, op):
    return dict(self=draw(tensors(dtype=dtypes("float32", "float64", "bfloat16"), rank=(0, 2))))


@checks(*named("relu relu_ relu6 relu6_ threshold threshold_"))
def test_rectifier(draw, op):
    x = draw(tensors(dtype=dtypes("float32", "int64", "uint8"), rank=(0, 2)))
    return taking(op, self=x, threshold=1, value=2.5)


@checks(
    *named("softmax.int log_softmax.int special_softmax special_log_softmax _safe_softmax"),
    *named("_softmax _log_softmax"),
)
def test_softmax(draw, op):
    x, dtype = draw(tensors(rank=(0, 3))), perhaps(draw, "float64")
    return taking(op, self=x, dim=draw(axes(x.ndim)), dtype=dtype, half_to_float=False)


@checks("aten.prelu")
def test_prelu(draw, op):
    x = draw(tensors(rank=(0, 3)))
    return dict(self=x, weight=ones(*draw(st.sampled_from([(), (1,), x.shape[1:2], (2, 1)]))))


@checks("aten._prelu_kernel")
def test_prelu_kernel(draw, op):
    a, b = draw(broadcastable_shapes(rank=(0, 3)))
    return dict(self=ones(*a), weight=ones(*b))


@checks("aten.glu")
def test_glu(draw, op):
    x = draw(tensors(rank=(0, 3)))
    return dict(self=x, dim=draw(axes(x.ndim)))

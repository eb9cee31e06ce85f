from hypothesis import assume
from hypothesis import strategies as st

from symshape.testing import shapes, tensors
from tests.rules.harness import checks
from tests.rules.layout.drawing import nearly


def _grouped(draw, axis):
    shape, groups = list(draw(shapes(rank=(2, 4), sizes=(0, 3)))), draw(st.integers(1, 3))
    shape[axis] *= groups
    return draw(tensors(draw(nearly(shape)))), groups


@checks("paddle.group_norm")
def test_paddle_group_norm(draw, op):
    layout, axis = draw(st.sampled_from([("NCHW", 1), ("NHWC", -1)]))
    x, groups = _grouped(draw, axis)
    parameter = st.none() | tensors(nearly([x.shape[axis]]))
    return dict(x=x, scale=draw(parameter), bias=draw(parameter), groups=groups, data_format=layout)


@checks("onnx.GroupNormalization")
def test_group_normalization(draw, op):
    x, groups = _grouped(draw, 1)
    assume(x.size or not x.shape[1] % groups)  # an empty input can slip through the op's reshapes
    parameter = tensors(nearly([x.shape[1] if op.version >= 21 else groups]))
    return dict(X=x, scale=draw(parameter), bias=draw(parameter), num_groups=groups)


@checks("paddle.instance_norm")
def test_paddle_instance_norm(draw, op):
    x = draw(tensors(rank=(2, 5), sizes=(0, 3)))
    parameter = st.none() | tensors(nearly(x.shape[1:2]))
    return dict(x=x, scale=draw(parameter), bias=draw(parameter))


@checks("onnx.InstanceNormalization")
def test_instance_normalization(draw, op):
    x = draw(tensors(rank=(2, 5), sizes=(0, 3)))
    parameter = tensors(nearly([x.shape[1]]))
    return dict(input=x, scale=draw(parameter), B=draw(parameter))

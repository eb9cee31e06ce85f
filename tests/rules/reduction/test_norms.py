import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, tensors
from tests.rules.harness import checks, checks_with_defaults
from tests.rules.layout.drawing import distinct_axes, nearly, operands, rarely


@checks("paddle.p_norm")
def test_p_norm(draw, op):
    x = draw(tensors())
    return dict(x=x, axis=draw(axes(x.ndim)), keepdim=draw(st.booleans()), asvector=draw(rarely))


@checks("paddle.frobenius_norm")
def test_frobenius_norm(draw, op):
    x = draw(tensors())
    axis = draw(distinct_axes(x.ndim))
    return dict(x=x, axis=axis, keep_dim=draw(st.booleans()), reduce_all=draw(rarely))


test_whole = checks_with_defaults("paddle.l1_norm", "paddle.squared_l2_norm", "paddle.mean_all")


@checks("paddle.dist")
def test_dist(draw, op):
    x, y = draw(broadcastable_shapes())
    return dict(x=draw(tensors(x)), y=draw(tensors(draw(nearly(y)))))


@checks("paddle.reduce_as")
def test_reduce_as(draw, op):
    x = draw(operands())
    kept = x.shape[draw(st.integers(0, x.ndim)) :]
    target = draw(nearly([draw(st.sampled_from([size, 1])) for size in kept]))
    return dict(x=x, target=np.ones(target, x.dtype))

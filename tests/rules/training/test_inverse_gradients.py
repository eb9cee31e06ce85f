"""Gradient ops with a rule of their own, called directly so that near misses are tried too."""

from hypothesis import strategies as st

from symshape.testing import axes, shapes, tensors
from tests.rules.fused.cases import one_of, sizes
from tests.rules.harness import checks, ones


@checks("paddle.transpose_grad")
def test_transpose_grad(draw, op):
    x = draw(tensors(rank=(1, 4)))
    return dict(out_grad=x, perm=draw(st.permutations(range(x.ndim))))


@checks(
    "paddle.split_grad", "paddle.split_with_num_grad", "paddle.unbind_grad", "paddle.unstack_grad"
)
def test_joining_the_gradients_of_pieces(draw, op):
    x = ones(*draw(shapes(rank=(1, 3), sizes=(1, 3))))
    return dict(out_grad=[x] * draw(st.integers(2, 3)), axis=draw(axes(x.ndim)))


@checks("paddle.as_real_grad")
def test_as_real_grad(draw, op):
    return dict(out_grad=ones(*draw(shapes(rank=(0, 2), sizes=(1, 3))), one_of(draw, 2, 2, 3)))


@checks("paddle.bilinear_grad")
def test_bilinear_grad(draw, op):
    rows, a, b, features = sizes(draw, 4, least=1)
    weight = ones(features, a, b)
    return dict(x=ones(rows, a), y=ones(rows, b), weight=weight, out_grad=ones(rows, features))

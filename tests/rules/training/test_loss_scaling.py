from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.fused.cases import filled, one_of
from tests.rules.harness import checks, ones

GRADIENTS = st.lists(tensors(rank=(0, 3), sizes=(1, 4)), min_size=1, max_size=3)


@checks("paddle.check_finite_and_unscale")
def test_check_finite_and_unscale(draw, op):
    return dict(x=draw(GRADIENTS), scale=one_of(draw, ones(1), ones()))


@checks("paddle.update_loss_scaling")
def test_update_loss_scaling(draw, op):
    return dict(
        x=draw(GRADIENTS),
        found_infinite=ones(one_of(draw, 1, 1, 2), dtype="bool"),
        prev_loss_scaling=ones(1),
        in_good_steps=filled(0, 1),
        in_bad_steps=filled(0, 1),
        incr_every_n_steps=2,
        decr_every_n_nan_or_inf=2,
        incr_ratio=2.0,
        decr_ratio=0.5,
    )

from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands


def alike(draw, *names):
    new = Operands(draw)
    shape = new.batch()
    return {name: new(*shape) for name in names}


@checks("paddle.bce_loss")
def test_bce_loss(draw, op):
    return alike(draw, "input", "label")


@checks("paddle.huber_loss")
def test_huber_loss(draw, op):
    return alike(draw, "input", "label") | dict(delta=1.0)


@checks("paddle.log_loss", "paddle.hinge_loss")
def test_column_loss(draw, op):
    new = Operands(draw)
    given = dict(input=new("b", 1), label=new("b", 1))
    return given | dict(epsilon=0.01) if op.name == "paddle.log_loss" else given


@checks("paddle.sigmoid_cross_entropy_with_logits")
def test_sigmoid_cross_entropy_with_logits(draw, op):
    names = ["x", "label", "pos_weight"][: draw(st.integers(2, 3))]
    return alike(draw, *names) | dict(normalize=draw(st.booleans()))


@checks("paddle.kldiv_loss")
def test_kldiv_loss(draw, op):
    reduction = draw(st.sampled_from(["none", "mean", "batchmean", "sum"]))
    return alike(draw, "x", "label") | dict(reduction=reduction)


@checks("paddle.identity_loss")
def test_identity_loss(draw, op):
    return dict(x=draw(tensors()), reduction=draw(st.integers(0, 3)))

from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.aten_layers import (
    flags,
    named,
    taking,
)
from tests.rules.harness import checks

_KINDS = "dropout", "alpha_dropout", "feature_dropout", "feature_alpha_dropout"


@checks(*[f"aten.{kind}{mark}" for kind in _KINDS for mark in ("", "_")], "aten.native_dropout")
def test_dropout(draw, op):
    x, p = draw(tensors(rank=(0, 3))), draw(st.sampled_from([0.5, 0.0, 1.0]))
    return taking(op, input=x, self=x, p=p, train=draw(flags))


@checks(*named("rrelu rrelu_ rrelu_with_noise rrelu_with_noise_ rrelu_with_noise_functional"))
def test_rrelu(draw, op):
    x = draw(tensors(rank=(0, 3)))
    return taking(op, self=x, noise=x, training=draw(flags))

import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks, checks_with_defaults

test_rrelu = checks_with_defaults("paddle.rrelu")


@checks("paddle.dropout")
def test_paddle_dropout(draw, op):
    mode = draw(st.sampled_from(["downgrade_in_infer", "upscale_in_train"]))
    return dict(x=draw(tensors()), p=0.25, is_test=draw(st.booleans()), mode=mode)


@checks("onnx.Dropout")
def test_onnx_dropout(draw, op):
    given = dict(x=draw(tensors()), result_count=draw(st.integers(1, 2)))
    if op.version >= 12 and draw(st.booleans()):
        ratio = draw(tensors(st.sampled_from([(), (), (1,), (2,)])))
        given |= dict(ratio=ratio, training_mode=np.array(draw(st.booleans())))
    return given

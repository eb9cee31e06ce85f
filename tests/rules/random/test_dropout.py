import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks, checks_with_defaults

test_rrelu = checks_with_defaults("paddle.rrelu")


def scales_less_than_a_matrix(arguments):
    """Only Paddle's CPU kernel refuses this."""
    is_scaled = arguments["is_test"] and arguments["mode"] == "downgrade_in_infer"
    return is_scaled and arguments["x"].ndim < 2


@checks("paddle.dropout", excused=scales_less_than_a_matrix)
def test_paddle_dropout(draw, op):
    mode = draw(st.sampled_from(["downgrade_in_infer", "upscale_in_train"]))
    return dict(x=draw(tensors()), p=0.25, is_test=draw(st.booleans()), mode=mode)


# The kernel takes a ratio of shape [1]. onnxruntime refuses it on loading, if it knows the rank.
@checks("onnx.Dropout", excused=lambda a: np.shape(a.get("ratio")) == (1,))
def test_onnx_dropout(draw, op):
    given = dict(x=draw(tensors()), result_count=draw(st.integers(1, 2)))
    if op.version >= 12 and draw(st.booleans()):
        ratio = draw(tensors(st.sampled_from([(), (), (1,), (2,)])))
        given |= dict(ratio=ratio, training_mode=np.array(draw(st.booleans())))
    return given

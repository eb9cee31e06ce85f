from hypothesis import strategies as st

from symshape.testing import axes, shapes, tensors
from tests.rules.elementwise.drawing import RARELY
from tests.rules.harness import checks, checks_with_defaults

test_broadcast_layers = checks_with_defaults("onnx.PRelu", "onnx.SwiGLU", "onnx.GeGLU")


@checks("onnx.Softmax", "onnx.LogSoftmax", "onnx.Hardmax", "paddle.softmax", "paddle.log_softmax")
def test_softmax(draw, op):
    x = draw(tensors(rank=(0, 3)))
    return dict(x=x, axis=draw(axes(x.ndim + draw(RARELY))))


@checks("paddle.label_smooth")
def test_label_smooth(draw, op):
    label = draw(tensors(rank=(1, 3)))
    return dict(label=label, prior_dist=draw(st.none() | tensors((1, label.shape[-1]))))


@checks("paddle.swiglu")
def test_swiglu(draw, op):
    *rows, width = draw(shapes((1, 3), (0, 3)))
    x = draw(tensors((*rows, 2 * width + draw(RARELY))))
    return dict(x=x, y=draw(tensors(None if draw(RARELY) else x.shape) | st.none()))


@checks("paddle.maxout")
def test_maxout(draw, op):
    groups, axis = draw(st.integers(2, 3)), draw(st.sampled_from([1, 3, -1]))
    shape = list(draw(shapes(4, (0, 2))))
    shape[axis] = shape[axis] * groups + draw(RARELY)
    return dict(x=draw(tensors(shape)), groups=groups, axis=axis)


@checks("paddle.prelu")
def test_prelu(draw, op):
    x, layout = draw(tensors(rank=(2, 4), sizes=(0, 3))), draw(st.sampled_from(["NCHW", "NHWC"]))
    slopes = {
        "all": (1,),
        "channel": (x.shape[1 if layout == "NCHW" else -1],),
        "element": (1, *x.shape[1:]),
    }
    mode = draw(st.sampled_from(list(slopes)))
    alpha = draw(tensors(None if draw(RARELY) else slopes[mode]))
    return dict(x=x, alpha=alpha, data_format=layout, mode=mode)

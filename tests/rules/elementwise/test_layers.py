from hypothesis import strategies as st

from symshape.testing import axes, shapes, tensors
from tests.rules.elementwise.drawing import RARELY
from tests.rules.harness import checks, checks_with_defaults

test_broadcast_layers = checks_with_defaults("onnx.PRelu", "onnx.SwiGLU", "onnx.GeGLU")


def along_an_axis(draw, op):
    x = draw(tensors(rank=(0, 3)))
    return dict(x=x, axis=draw(axes(x.ndim + draw(RARELY))))


def is_empty_and_lacks_the_axis(arguments):
    """The kernel runs this. onnxruntime refuses it on loading, if it knows the rank."""
    x = arguments["x"]
    return not x.size and not -x.ndim <= arguments["axis"] < x.ndim


test_paddle_softmax = checks("paddle.softmax", "paddle.log_softmax")(along_an_axis)
test_onnx_softmax = checks(
    "onnx.Softmax", "onnx.LogSoftmax", "onnx.Hardmax", excused=is_empty_and_lacks_the_axis
)(along_an_axis)


@checks("paddle.label_smooth")
def test_label_smooth(draw, op):
    label = draw(tensors(rank=(1, 3)))
    return dict(label=label, prior_dist=draw(st.none() | tensors((1, label.shape[-1]))))


def has_unequal_shapes_and_no_element(arguments):
    """Paddle runs this although the op forbids it, so the rule assumes it away."""
    x, y = arguments["x"], arguments.get("y", arguments["x"])
    return x.shape != y.shape and not (x.size and y.size)


@checks("paddle.swiglu", excused=has_unequal_shapes_and_no_element)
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

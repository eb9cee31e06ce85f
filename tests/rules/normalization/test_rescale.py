from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.layout.drawing import distinct_axes, nearly


@checks("paddle.norm")
def test_norm(draw, op):
    x = draw(tensors(rank=(1, 4)))
    return dict(x=x, axis=draw(axes(x.ndim)), epsilon=1e-9, is_test=draw(st.booleans()))


@checks("paddle.renorm")
def test_renorm(draw, op):
    x = draw(tensors(rank=(1, 4)))
    return dict(x=x, p=2.0, axis=draw(axes(x.ndim)) % x.ndim, max_norm=1.0)


@checks("onnx.LpNormalization")
def test_lp_normalization(draw, op):
    x = draw(tensors())
    return dict(input=x, axis=draw(axes(x.ndim)), p=draw(st.integers(1, 2)))


def has_a_stray_axis(arguments):
    """onnxruntime passes over a missing or repeated axis. The reference evaluator refuses it."""
    rank, named = arguments["X"].ndim, arguments.get("axes", (0, 2, 3))
    return len({axis % rank for axis in named if -rank <= axis < rank}) < len(named)


@checks("onnx.MeanVarianceNormalization", excused=has_a_stray_axis)
def test_mean_variance_normalization(draw, op):
    x = draw(tensors(rank=(1, 4)))
    return dict(X=x, axes=draw(distinct_axes(x.ndim)) or None)


@checks("paddle.lrn")
def test_paddle_lrn(draw, op):
    return dict(x=draw(tensors(rank=(3, 4))), data_format=draw(st.sampled_from(["NCHW", "NHWC"])))


# The specification allows an even size, and onnxruntime does not.
@checks("onnx.LRN", excused=lambda a: a["size"] > 0 and a["size"] % 2 == 0)
def test_onnx_lrn(draw, op):
    return dict(X=draw(tensors(rank=4)), size=draw(st.sampled_from([1, 3, 5])))


@checks("paddle.spectral_norm")
def test_spectral_norm(draw, op):
    weight, dim = draw(tensors(rank=(2, 4), sizes=(1, 3))), draw(st.integers(0, 1))
    rows = weight.shape[dim]
    u, v = [draw(tensors(nearly([size]))) for size in (rows, weight.size // rows)]
    return dict(weight=weight, u=u, v=v, dim=dim)


@checks("paddle.affine_channel")
def test_affine_channel(draw, op):
    x, layout = draw(tensors(rank=(2, 4))), draw(st.sampled_from(["NCHW", "NHWC", "AnyLayout"]))
    parameter = tensors(nearly([x.shape[1 if layout == "NCHW" else -1]]))
    return dict(x=x, scale=draw(parameter), bias=draw(parameter), data_layout=layout)

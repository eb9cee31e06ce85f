from hypothesis import strategies as st

from symshape.testing import axes, dtypes, tensors
from tests.rules.harness import checks


def draw_input(draw):
    x = draw(tensors(dtype=dtypes("int64", "float32"), rank=(0, 3), sizes=(0, 3), elements=(0, 2)))
    # Both runtimes crash on an axis of an empty tensor.
    return x, draw(st.none() | axes(x.ndim)) if x.size and x.ndim else None


@checks("onnx.Unique")
def test_onnx_unique(draw, op):
    x, axis = draw_input(draw)
    return dict(X=x, axis=axis, sorted=draw(st.booleans()))


@checks("paddle.unique", "paddle.unique_consecutive")
def test_paddle_unique(draw, op):
    x, axis = draw_input(draw)
    flags = ["return_inverse", "return_counts"] + ["return_index"] * (op.name == "paddle.unique")
    return dict(
        {flag: draw(st.booleans()) for flag in flags},
        x=x,
        axis=[] if axis is None else [axis],
        dtype=draw(dtypes("int64", "int32")),
    )

import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, rarely, small_shapes, tables


def draw_k(draw, x, axis):
    size = x.shape[axis] if x.ndim else 1
    return draw(st.integers(-1, size + 1) if draw(rarely) else st.integers(min(1, size), size))


@checks("onnx.TopK")
def test_onnx_topk(draw, op):
    x = draw(tensors(rank=(1, 3)))
    axis = draw(axes(x.ndim))
    k = draw_k(draw, x, axis)
    return dict(X=x, k=k if op.version < 10 else [k], axis=axis, largest=draw(st.booleans()))


# Only an eager call refuses these values of k. A program that is fed them runs.
@checks("paddle.topk", excused=lambda a: a["k"] == 0 or (a["k"] < 0 and not a["x"].ndim))
def test_paddle_topk(draw, op):
    x = draw(tables(rank=(0, 3)))
    axis = draw(axes(x.ndim))
    k = draw_k(draw, x, axis)
    return dict(x=x, k=np.array([k]) if draw(st.booleans()) else k, axis=axis)


@checks("paddle.kthvalue")
def test_kthvalue(draw, op):
    x = draw(tables(rank=(0, 3)))
    axis = draw(axes(x.ndim))
    return dict(x=x, k=draw_k(draw, x, axis), axis=axis, keepdim=draw(st.booleans()))


# For a scalar, the kernel checks a size before the first axis, and so fails now and then.
@checks("paddle.mode", excused=lambda a: not a["x"].ndim and a["axis"] < 0)
def test_mode(draw, op):
    x = draw(tables(rank=(0, 3)))
    return dict(x=x, axis=draw(axes(x.ndim)), keepdim=draw(st.booleans()))


@checks("paddle.argsort")
def test_argsort(draw, op):
    x = draw(tables(rank=(0, 3)))
    return dict(x=x, axis=draw(axes(x.ndim)), descending=draw(st.booleans()))


@checks("paddle.searchsorted")
def test_searchsorted(draw, op):
    rows = draw(tensors(rank=(1, 3)))
    shape = nearly((*rows.shape[:-1], 2)) if rows.ndim > 1 else small_shapes()
    values = draw(tensors(shape))
    return dict(sorted_sequence=np.sort(rows), values=values, out_int32=draw(st.booleans()))

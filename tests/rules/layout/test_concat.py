import numpy as np
import pytest
from hypothesis import strategies as st

from symshape.testing import EVERYTHING, NOTHING, RUNTIME, axes, check_rule, dtypes, shapes, tensors
from tests.rules.aten_drawing import aten_dtypes
from tests.rules.harness import agrees, checks, needs_paddle, ones
from tests.rules.layout.drawing import nearly, rarely


def _parts(draw, shape, axis=None):
    dtype = draw(dtypes("int64", "float32"))
    parts = []
    for _ in range(draw(st.integers(1, 3))):
        sizes = list(shape)
        if axis is not None:
            sizes[axis] = draw(st.integers(0, 3))
        parts.append(draw(tensors(draw(nearly(sizes)), dtype)))
    return parts


@checks("paddle.concat")
def test_paddle_concat(draw, op):
    shape = draw(shapes(rank=(1, 3), sizes=(0, 3)))
    axis = draw(axes(len(shape)))
    return dict(x=_parts(draw, shape, axis), axis=axis)


@checks("onnx.Concat")
def test_onnx_concat(draw, op):
    shape = draw(shapes(rank=(1, 3), sizes=(0, 3)))
    axis = draw(axes(len(shape)))
    # onnxruntime overlooks a misfit that is empty, against the specification. The rule does so
    # only if the 0 is a constant, which the next test covers.
    parts = _parts(draw, shape, axis)
    others = {(*x.shape[: axis % len(shape)], *x.shape[axis % len(shape) + 1 :]) for x in parts}
    if len(others) > 1:
        parts = [x for x in parts if x.size] or parts[:1]
    return dict(inputs=parts, axis=axis)


@pytest.mark.parametrize(
    ("sizes", "axis"),
    [
        ([(1, 0), (1, 1)], 0),
        ([(1, 1), (1, 0)], 0),
        ([(2, 0, 5), (3, 4, 7)], 1),
        ([(0, 5), (3, 0)], 1),
    ],
)
def test_onnx_concat_does_not_compare_an_empty_operand(sizes, axis):
    inputs = [np.ones(shape, "float32") for shape in sizes]
    assert check_rule("onnx.Concat", RUNTIME, NOTHING, inputs=inputs, axis=axis).compared
    # With symbolic sizes, an assumption leaves the case out, and no requirement is false.
    assert not check_rule("onnx.Concat", RUNTIME, EVERYTHING, inputs=inputs, axis=axis).compared


@checks("paddle.stack")
def test_stack(draw, op):
    shape = draw(shapes(rank=(0, 3), sizes=(0, 3)))
    return dict(x=_parts(draw, shape), axis=draw(axes(len(shape) + 1)))


@checks("paddle.partial_sum", "paddle.partial_concat")
def test_partial_columns(draw, op):
    shape = draw(shapes(rank=2))
    x = [draw(tensors(draw(nearly(shape)))) for _ in range(draw(st.integers(1, 3)))]
    start = draw(st.integers(-2 * (op.name == "paddle.partial_concat"), 2))
    return dict(x=x, start_index=start, length=draw(st.integers(-1, 3)))


@checks("paddle.multiplex")
def test_multiplex(draw, op):
    shape, count = draw(shapes(rank=(2, 3))), draw(st.integers(2, 3))
    inputs = [draw(tensors(draw(nearly(shape)))) for _ in range(count)]
    index = draw(tensors(draw(nearly((shape[0], 1))), "int32", elements=(0, 1 + draw(rarely))))
    return dict(inputs=inputs, index=index)


@checks("paddle.coalesce_tensor")
def test_coalesce_tensor(draw, op):
    dtype = draw(dtypes("float32", "float64"))
    return dict(
        input=draw(st.lists(tensors(dtype=dtype, rank=(1, 2)), min_size=1, max_size=3)),
        dtype=dtype,
        copy_data=True,
        use_align=draw(st.booleans()),
        align_size=draw(st.sampled_from([-1, 16, 64])),
    )


@needs_paddle
def test_an_empty_multiplex_reads_no_index():
    assert agrees("paddle.multiplex", inputs=[ones(1, 0)] * 2, index=np.array([[2]], "int32"))


@checks("aten.cat", "aten.concat", "aten.concatenate")
def test_aten_cat(draw, op):
    shape = list(draw(shapes((1, 3), (0, 3))))
    dim, parts = draw(axes(len(shape))), []
    for _ in range(draw(st.integers(1, 3))):
        shape[dim] = draw(st.integers(0, 3))
        parts.append(draw(tensors([0] if draw(rarely) else shape, aten_dtypes)))
    return dict(tensors=parts, dim=dim)

from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks, ones, refuses_at_run_time
from tests.rules.layout.drawing import nearly, operands, rarely


@st.composite
def targets(draw, shape):
    """The same factors grouped anew, with some entries written as -1 or 0."""
    factors = [f for size in shape for f in ((2, 2) if size == 4 else (size,))]
    target = []
    for factor in draw(st.permutations(factors)) if draw(st.booleans()) else factors:
        if target and draw(st.booleans()):
            target[-1] *= factor
        else:
            target.append(factor)
    if draw(rarely):
        target.insert(draw(st.integers(0, len(target))), 1)
    for axis, (size, old) in enumerate(zip(target, shape, strict=False)):
        if size == old and draw(st.booleans()):
            target[axis] = 0
    if target and draw(st.booleans()):
        target[draw(st.integers(0, len(target) - 1))] = -1
    return draw(nearly(target, least=-2))


@checks("paddle.reshape")
def test_paddle_reshape(draw, op):
    x = draw(operands())
    return dict(x=x, shape=draw(targets(x.shape)))


@checks("onnx.Reshape")
def test_onnx_reshape(draw, op):
    x = draw(operands())
    return dict(data=x, shape=draw(targets(x.shape)), allowzero=draw(rarely))


def names_no_axis(given):
    """Paddle then reads outside the shape. The rule refuses it."""
    rank = max(given["x"].ndim, 1)
    return given["start_axis"] < -rank or given["stop_axis"] >= rank


@checks("paddle.flatten", excused=names_no_axis)
def test_paddle_flatten(draw, op):
    x = draw(operands())
    return dict(x=x, start_axis=draw(axes(x.ndim)), stop_axis=draw(axes(x.ndim)))


@checks("onnx.Flatten")
def test_onnx_flatten(draw, op):
    x = draw(operands() if op.version >= 9 else tensors())
    return dict(input=x, axis=draw(st.integers(-x.ndim * (op.version >= 11), x.ndim)))


def test_flatten_counts_from_the_end_only_since_opset_11():
    refuses_at_run_time("onnx.Flatten-9", input=ones(2, 3), axis=-1)


@checks("aten.view", "aten.view_copy", "aten._unsafe_view", "aten.reshape")
def test_aten_view(draw, op):
    x = draw(operands())
    target = draw(targets(x.shape))
    if draw(st.booleans()):  # here a 0 copies no size
        target = [old if new == 0 else new for new, old in zip(target, x.shape * 9, strict=False)]
    return {"self": x, "shape" if op.name == "aten.reshape" else "size": target}

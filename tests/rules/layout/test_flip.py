from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.layout.drawing import nearly, operands, rarely


@checks("paddle.flip", "paddle.reverse")
def test_flip(draw, op):
    x = draw(operands(rank=(1, 3)))
    return dict(x=x, axis=draw(st.lists(axes(x.ndim), max_size=2)))


@checks("paddle.roll")
def test_roll(draw, op):
    x = draw(operands(rank=(1, 3)))
    named = draw(st.lists(axes(x.ndim), max_size=2))
    return dict(x=x, shifts=[draw(st.integers(-5, 5)) for _ in named or [0]], axis=named)


# ONNX allows only the axes 0 and 1, and onnxruntime checks only that they are below 2.
@checks(
    "onnx.ReverseSequence", excused=lambda given: min(given["batch_axis"], given["time_axis"]) < 0
)
def test_reverse_sequence(draw, op):
    x, batch = draw(operands(rank=(2, 3))), draw(st.integers(0, 1))
    longest = x.shape[1 - batch] + draw(rarely)
    lengths = draw(tensors(draw(nearly([x.shape[batch]])), "int64", elements=(0, longest)))
    return dict(input=x, sequence_lens=lengths, batch_axis=batch, time_axis=1 - batch)

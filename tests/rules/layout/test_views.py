from math import prod

from hypothesis import strategies as st

from symshape.testing import dtypes, shapes, tensors
from tests.rules.harness import checks, needs_paddle, ones, refuses_at_run_time
from tests.rules.layout.drawing import nearly, operands
from tests.rules.sequence.ragged import kernel


@checks("paddle.view_shape")
def test_view_shape(draw, op):
    x = draw(operands(rank=(1, 3)))
    dims = draw(st.sampled_from([x.shape[::-1], (-1,), (-1, 2), (x.shape[0], -1), (x.size,)]))
    return dict(input=x, dims=draw(nearly(dims)))


# Paddle gives an empty tensor strides that fail its own check.
@checks("paddle.view_dtype", excused=lambda given: not given["input"].size)
def test_view_dtype(draw, op):
    types = dtypes("float32", "int32", "int64", "int16", "uint8")
    return dict(input=draw(tensors(dtype=types, rank=(0, 3))), dtype=draw(types))


@checks("paddle.view_slice")
def test_view_slice(draw, op):
    begin = draw(st.integers(0, 2))
    x = draw(operands(rank=(1, 3)))
    return dict(input=x, begin_idx=begin, end_idx=begin + draw(st.integers(0, 2)))


@checks("paddle.as_strided")
def test_as_strided(draw, op):
    dims = list(draw(shapes(rank=(1, 3), sizes=(0, 3))))
    stride = [draw(st.integers(0, 2)) for _ in dims]
    return dict(input=draw(operands((4, 4))), dims=dims, stride=stride, offset=0)


@needs_paddle
def test_a_view_as_a_wider_type_needs_whole_elements():
    refuses_at_run_time("paddle.view_dtype", input=ones(2, 3), dtype="int64")


def contiguous_strides(dims):
    return [prod(dims[axis + 1 :]) for axis in range(len(dims))]


def is_strided_or_empty(given):
    """The oracle runs without strided kernels, and an empty tensor may keep its own memory."""
    is_empty = 0 in (given["x"].size, given["source"].size, *given["dims"])
    return is_empty or given["stride"] != contiguous_strides(given["dims"])


@checks("paddle.set", oracle=kernel("paddle.set"), excused=is_strided_or_empty)
def test_set(draw, op):
    dims = draw(st.lists(st.integers(1, 3), max_size=3))
    return dict(x=ones(2, 3), source=ones(5, 6), dims=dims, stride=contiguous_strides(dims))

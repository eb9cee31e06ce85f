import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, shapes, tensors
from tests.rules.harness import agrees, checks, ones

sequences = st.lists(tensors(rank=(0, 2), sizes=(0, 3)), min_size=1, max_size=4)


def position(draw, items):
    return np.array(draw(st.integers(-len(items) - 1, len(items) + 1)))


@checks("onnx.SequenceEmpty")
def test_empty(draw, op):
    return dict(dtype=draw(st.sampled_from([None, "int64"])))


@checks("onnx.SequenceConstruct")
def test_construct(draw, op):
    return dict(inputs=draw(sequences))


@checks("onnx.SequenceLength")
def test_length(draw, op):
    return dict(input_sequence=draw(sequences))


@checks("onnx.SequenceAt")
def test_at(draw, op):
    items = draw(sequences)
    return dict(input_sequence=items, position=position(draw, items))


@checks("onnx.SequenceInsert")
def test_insert(draw, op):
    items = draw(sequences)
    at = position(draw, items) if draw(st.booleans()) else None
    return dict(input_sequence=items, tensor=draw(tensors(rank=(0, 2))), position=at)


@checks("onnx.SequenceErase")
def test_erase(draw, op):
    items = draw(sequences)
    at = position(draw, items) if draw(st.booleans()) else None
    return dict(input_sequence=items, position=at)


@checks("onnx.SplitToSequence")
def test_split(draw, op):
    x = draw(tensors(rank=(1, 3), sizes=(0, 6)))
    axis = draw(axes(x.ndim))
    cuts = sorted(draw(st.lists(st.integers(0, x.shape[axis]), max_size=3)))
    sizes = np.diff([0, *cuts, x.shape[axis] + draw(st.sampled_from([0, 0, 0, 1]))])
    split = draw(st.sampled_from([None, sizes, np.array(draw(st.integers(0, 4)))]))
    return dict(input=x, split=split, axis=axis, keepdims=draw(st.booleans()))


@checks("onnx.ConcatFromSequence")
def test_concat(draw, op):
    shape, new_axis = list(draw(shapes(rank=(1, 3), sizes=(0, 3)))), draw(st.booleans())
    axis = draw(axes(len(shape) + new_axis))
    items = []
    for _ in range(draw(st.integers(1, 3))):
        if not new_axis or not draw(st.integers(0, 9)):
            shape[axis % len(shape)] = draw(st.integers(0, 3))
        items.append(draw(tensors(shape=tuple(shape))))
    return dict(input_sequence=items, axis=axis, new_axis=new_axis)


def test_an_empty_list_of_sizes_splits_into_layers():
    assert agrees("onnx.SplitToSequence", input=ones(3, 2), split=ones(0, dtype="int64"))

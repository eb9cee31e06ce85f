import numpy as np
import pytest
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor, TensorArray, TensorList
from infer_rules.core.call import Call
from symshape.testing import shapes, tensors
from tests.rules.alone import runs_alone
from tests.rules.harness import checks, documented, needs_paddle, ones, refuses
from tests.rules.witnesses import paddle_runs

arrays = st.lists(tensors(rank=(2, 2), sizes=(1, 3)), min_size=1, max_size=4)


@checks("paddle.array_length")
def test_length(draw, op):
    return dict(x=draw(arrays))


def holds_an_empty_item(given):
    """Paddle cannot copy an empty tensor out of an array, as it holds no memory."""
    return not all(item.size for item in given.get("array") or given.get("x") or given["input"])


@checks("paddle.array_read", excused=holds_an_empty_item)
def test_read(draw, op):
    items = draw(arrays)
    return dict(array=items, i=np.array([draw(st.integers(-1, len(items)))]))


@checks("paddle.array_pop", excused=holds_an_empty_item)
def test_pop(draw, op):
    items = draw(arrays)
    # Out of range, Paddle reads memory that is not the array's.
    return dict(array=items, index=draw(st.integers(-len(items), len(items) - 1)))


@checks("paddle.slice_array_dense", excused=holds_an_empty_item)
def test_slice_of_one_item(draw, op):
    items = draw(arrays)
    return dict(input=items, starts=[draw(st.integers(-6, len(items) - 1))])


@checks("paddle.array_to_tensor", excused=holds_an_empty_item)
def test_to_tensor(draw, op):
    shape = draw(shapes(rank=(1, 3), sizes=(1, 3)))
    items = draw(st.lists(tensors(shape=shape), min_size=1, max_size=3))
    if not draw(st.integers(0, 7)):
        items.append(draw(tensors(rank=(len(shape), len(shape)), sizes=(1, 3))))
    # A negative axis corrupts Paddle's heap.
    axis = draw(st.integers(0, len(shape) - 1))
    return dict(x=items, axis=axis, use_stack=draw(st.booleans()))


WRITE = dict(array=[ones(2)], x=ones(3), i=np.array([0]))
SLICE = dict(input=[ones(2), ones(3)], starts=[0], ends=[2])
MISFITS = [
    ("paddle.array_write", WRITE, dict(i=np.array([-1]))),
    ("paddle.slice_array", SLICE, dict(ends=[0])),
    ("paddle.slice_array", SLICE, dict(starts=[2], ends=[3])),
]


@pytest.mark.parametrize(("name", "valid", "change"), MISFITS)
def test_positions_outside_the_array_are_refused(name, valid, change):
    refuses(name, valid, **change)


@needs_paddle
@pytest.mark.parametrize(("name", "valid", "change"), MISFITS)
def test_paddle_refuses_those_positions_too(name, valid, change):
    assert paddle_runs(name, valid)
    assert not paddle_runs(name, valid | change)


PIECES = [ones(2, 4), ones(3, 4)]

test_copies_and_gradients = runs_alone(
    {
        "assign_array": [dict(x=PIECES)],
        "tensor_to_array": [
            dict(x=PIECES, out_grad=ones(5, 4)),
            dict(x=[ones(2, 4)] * 3, out_grad=ones(3, 2, 4), use_stack=True),
        ],
    }
)


@documented("paddle.select_input")
def test_ops_that_only_paddle_itself_adds_to_programs():
    a, b = (Tensor([symbol(name), 4], DType.FLOAT32) for name in "ab")
    array = TensorArray(DType.FLOAT32, [a, a])
    assert Call("paddle.assign_array", {}).apply([array]).results == (array,)
    joined = Tensor([2, *a.shape], DType.FLOAT32)
    gradient = Call("paddle.tensor_to_array", {"use_stack": True}).apply([array, joined])
    assert gradient.results == (array,)
    mask = Tensor([1], DType.INT32, [symbol("m")])
    (chosen,) = Call("paddle.select_input", {}).apply([mask, a, b]).results
    assert str(chosen) == "float32[b if m >= 1 else a, 4]"


@documented("paddle.add_n_array")
def test_arrays_add_item_by_item():
    a, b = (Tensor([symbol(name), 4], DType.FLOAT32) for name in "ab")
    arrays = TensorList([TensorArray(DType.FLOAT32, items) for items in ([a, b], [b])])
    outcome = Call("paddle.add_n_array", {}).apply([arrays])
    assert outcome.results == (TensorArray(DType.FLOAT32, [a, b]),)
    assert [str(statement.condition) for statement in outcome.statements] == ["a == b"]

import pytest
from hypothesis import strategies as st

from infer_rules import DType, Tensor
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import n, numbers, operands, run, scalar
from tests.rules.harness import checks, ones, refuses

CONNECTIVES = ("and", "or", "xor")


def truth_type(op):
    return dtypes("bool", *["int64", "float32"] * op.name.startswith("paddle"))


def bit_type(op):
    return dtypes("int64", "int32", "uint8", "int8", *["bool"] * op.name.startswith("paddle"))


@checks(*[f"onnx.{c.title()}" for c in CONNECTIVES], *[f"paddle.logical_{c}" for c in CONNECTIVES])
def test_connectives(draw, op):
    x, y = operands(draw, 2, draw(truth_type(op)))
    return dict(x=x, y=y)


@checks(
    *[f"onnx.Bitwise{c.title()}" for c in CONNECTIVES],
    *[f"paddle.bitwise_{c}" for c in CONNECTIVES],
)
def test_bitwise(draw, op):
    x, y = operands(draw, 2, draw(bit_type(op)))
    return dict(x=x, y=y)


@checks("onnx.Not", "paddle.logical_not", "onnx.BitwiseNot", "paddle.bitwise_not")
def test_not(draw, op):
    kinds = bit_type(op) if "bitwise" in op.name.lower() else truth_type(op)
    return dict(x=draw(numbers(dtype=draw(kinds))))


@checks("onnx.BitShift", "paddle.bitwise_left_shift", "paddle.bitwise_right_shift")
def test_shifts(draw, op):
    is_onnx = op.name == "onnx.BitShift"
    x, y = operands(draw, 2, draw(dtypes("uint8", *["uint32"] if is_onnx else ["int8", "int64"])))
    given = dict(x=x, y=draw(tensors(y.shape, y.dtype, elements=(0, 9))))
    if is_onnx:
        return given | dict(direction=draw(st.sampled_from(["LEFT", "RIGHT"])))
    return given | dict(is_arithmetic=draw(st.booleans()))


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_operands_of_a_shift_broadcast(side):
    x, row, other = (ones(rows, 3, dtype="int64") for rows in (2, 1, 3))
    refuses(f"paddle.bitwise_{side}_shift", dict(x=x, y=row), y=other)


def test_one_operand_can_settle_a_connective():
    unknown = Tensor((), DType.BOOL)
    assert run("onnx.And", unknown, scalar(0, DType.BOOL)).data == (0,)
    assert run("onnx.Or", unknown, scalar(0, DType.BOOL)).data is None


def test_masks_take_remainders_and_round_down():
    assert run("onnx.BitwiseAnd", scalar(n), scalar(7)).data == (n % 8,)
    assert run("onnx.BitwiseAnd", scalar(n + 7), scalar(~7)).data == ((n + 7) // 8 * 8,)

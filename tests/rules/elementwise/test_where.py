from infer_rules import DType, Tensor
from symshape.formats.paddle.runtime.oracle import signature_faults
from symshape.testing import dtypes, tensors
from symshape.testing.examples import example_of
from tests.rules.elementwise.drawing import (
    NUMBERS,
    RARELY,
    m,
    n,
    numbers,
    operands,
    run,
    scalar,
    vector,
)
from tests.rules.harness import checks, needs_paddle, ones


@checks("onnx.Where")
def test_onnx_where(draw, op):
    flags, x, y = operands(draw, 3, draw(dtypes(*NUMBERS)))
    return dict(condition=flags > 0, x=x, y=y)


@checks("paddle.where")
def test_paddle_where(draw, op):
    dtype = draw(dtypes(*NUMBERS))
    x = draw(numbers(dtype=dtype))
    y = draw(numbers(None if draw(RARELY) else x.shape, dtype))
    if x.size and not y.size:  # Paddle would read past the end of y
        x, y = y, x
    return dict(condition=draw(tensors(x.shape, "bool")), x=x, y=y)


@checks("paddle.masked_fill")
def test_masked_fill(draw, op):
    dtype = draw(dtypes("float32", "int64"))
    x, flags, value = operands(draw, 3, dtype)
    return dict(x=x, mask=flags > 0, value=value if draw(RARELY) else draw(numbers((), dtype)))


def test_the_exported_form_of_expand_folds():
    target = vector(n, -1, m)
    ones = run("onnx.ConstantOfShape", run("onnx.Shape", target), value=vector(1))
    is_free = run("onnx.Equal", target, run("onnx.Mul", ones, scalar(-1)))
    assert is_free == vector(0, 1, 0, dtype=DType.BOOL)
    assert run("onnx.Where", is_free, ones, target).data == (n, 1, m)


def test_choosing_the_lesser_is_a_minimum():
    less = run("onnx.Less", scalar(n), scalar(512))
    assert str(run("onnx.Where", less, scalar(n), scalar(512)).data[0]) == "min(512, n)"


def test_paddle_passes_over_a_size_of_zero():
    empty, full = Tensor([0], DType.FLOAT32), Tensor([2], DType.FLOAT32)
    assert run("paddle.where", Tensor([2], DType.BOOL), empty, full) == empty


@needs_paddle
def test_the_kit_notices_a_wrong_in_place_operand(monkeypatch):
    example = example_of("paddle.where", dict(condition=ones(dtype="bool"), x=ones(), y=ones()))
    assert signature_faults(example) == []
    monkeypatch.setattr(example.rule.info, "inplace", {})
    assert signature_faults(example) == ["it must end in `inplace: (x -> out)`"]

import numpy as np
import pytest
from hypothesis import strategies as st

from infer_rules import DType, ShapeError, Tensor
from symshape.testing import dtypes, shapes, tensors
from tests.rules.elementwise.drawing import QUARTERS, RARELY, n, numbers, run, vector
from tests.rules.harness import agrees, checks, needs_paddle, ones, refuses_at_run_time

VALUES = QUARTERS | st.integers(-4, 4)


def asked_shape(draw):
    return [*draw(shapes((0, 3))), *[-1] * draw(RARELY)]


@checks("onnx.ConstantOfShape")
def test_constant_of_shape(draw, op):
    value = draw(st.none() | tensors((1,), dtypes()))
    return dict(shape=np.array(asked_shape(draw), "int64"), value=value)


@checks("paddle.full", "paddle.full_", "paddle.full_with_tensor")
def test_full(draw, op):
    given = dict(shape=asked_shape(draw), value=draw(VALUES), dtype=draw(dtypes()))
    if op.name == "paddle.full_":
        given["output"] = draw(tensors(dtype=given["dtype"]))
    if op.name == "paddle.full_with_tensor":
        given["value"] = draw(
            numbers(st.sampled_from([(), (1,)]), draw(dtypes("int64", "float32")))
        )
    return given


@checks("paddle.zeros", "paddle.ones", "paddle.empty")
def test_of_shape(draw, op):
    return dict(shape=asked_shape(draw), dtype=draw(dtypes()))


def is_no_boolean(given):
    """Some of Paddle's kernels refuse a value outside the element type, which is not a shape."""
    dtype = given.get("dtype") or ("x" in given and given["x"].dtype.name)
    return dtype == "bool" and not 0 <= given.get("value", 0) <= 1


@checks(
    "paddle.zeros_like",
    "paddle.ones_like",
    "paddle.empty_like",
    "paddle.full_like",
    excused=is_no_boolean,
)
def test_like(draw, op):
    given = dict(x=draw(tensors(dtype=dtypes())), dtype=draw(st.none() | dtypes()))
    return given | dict(value=draw(VALUES)) if op.name == "paddle.full_like" else given


@checks("paddle.fill")
def test_fill(draw, op):
    return dict(x=draw(tensors(dtype=dtypes())), value=draw(VALUES))


@checks(
    "paddle.full_batch_size_like", "paddle.uniform_random_batch_size_like", excused=is_no_boolean
)
def test_batch_size_like(draw, op):
    x, shape = draw(tensors(rank=(1, 3))), list(draw(shapes((1, 3))))
    source, target = draw(st.integers(0, x.ndim - 1)), draw(st.integers(0, len(shape) - 1))
    shape[target] = -1
    given = dict(input=x, shape=shape, input_dim_idx=source, output_dim_idx=target)
    return given | dict(value=draw(VALUES), dtype=draw(dtypes())) if "full" in op.name else given


def test_a_large_uniform_tensor_keeps_its_value_as_extremes():
    filled = run("onnx.ConstantOfShape", vector(n, 10**12), value=vector(7))
    assert filled == Tensor([n, 10**12], DType.INT64, extremes=(7, 7))


@needs_paddle
def test_an_empty_batch_of_fills_has_the_shape_of_the_input():
    assert agrees(
        "paddle.full_batch_size_like",
        input=ones(0, 2),
        shape=[-1, 3],
        dtype="float32",
        value=0.0,
        input_dim_idx=0,
        output_dim_idx=0,
    )


def test_constant_of_shape_refuses_a_negative_size():
    refuses_at_run_time("onnx.ConstantOfShape", shape=np.array([2, -1]))


@needs_paddle
@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("zeros", {}),
        ("ones", {}),
        ("empty", {}),
        ("full", dict(value=1.0)),
        ("full_", dict(value=1.0, output=ones(2))),
        ("full_with_tensor", dict(value=ones(1))),
    ],
)
def test_a_negative_size_is_refused(name, others):
    refuses_at_run_time(f"paddle.{name}", shape=[2, -1], **others)


@pytest.mark.parametrize("name", ["full_batch_size_like", "uniform_random_batch_size_like"])
def test_only_the_batch_may_be_left_open(name):
    given = dict(shape=[-1, -1], dtype="float32", value=0.0, input_dim_idx=0, output_dim_idx=0)
    with pytest.raises(ShapeError, match="no size is negative"):
        run(f"paddle.{name}", Tensor([3], DType.FLOAT32), **given)

import numpy as np
from hypothesis import strategies as st

from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import m, n
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented


@checks("paddle.randperm")
def test_randperm(draw, op):
    return dict(n=draw(st.integers(-1, 20)), dtype=draw(dtypes("int64", "int32", "float32")))


@checks("paddle.shuffle_batch")
def test_shuffle_batch(draw, op):
    return dict(x=draw(tensors(rank=(1, 3))), seed=np.array([1]))  # a scalar crashes it


@checks("paddle.class_center_sample")
def test_class_center_sample(draw, op):
    classes = draw(st.integers(1, 6))
    label = draw(tensors(None, dtypes("int64", "int32"), rank=1, elements=(0, classes - 1)))
    return dict(label=label, num_classes=classes, num_samples=draw(st.integers(1, classes + 1)))


@documented("paddle.top_p_sampling")
def test_top_p_sampling():
    operands = [Tensor([n, m], DType.FLOAT32), Tensor([n], DType.FLOAT32)]
    assert Call("paddle.top_p_sampling", {"k": 5}, 4).apply(operands).results == (
        Tensor([n, 1], DType.FLOAT32),
        Tensor([n, 1], DType.INT64),
        Tensor([n, 5], DType.FLOAT32),
        Tensor([n, 5], DType.INT64),
    )


test_refusals = refusals(
    {"paddle.top_p_sampling": [dict(x=(3, 7), ps=(3, 1), k=2), dict(ps=(2, 1))]}
)

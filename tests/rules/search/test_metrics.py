import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, small_shapes


@checks("paddle.accuracy")
def test_accuracy(draw, op):
    x = draw(tensors(rank=2))
    label = np.zeros(draw(nearly((len(x), 1))), "int64")
    return dict(x=x, indices=np.zeros(x.shape, "int64"), label=label)


@checks("paddle.accuracy_check")
def test_accuracy_check(draw, op):
    x = np.ones(draw(small_shapes()), "float32")
    return dict(x=x, y=np.ones(draw(nearly(x.shape)), "float32"), fn_name="f")


@checks("paddle.auc")
def test_auc(draw, op):
    x = draw(tensors((draw(st.integers(0, 4)), 2)))
    label = draw(tensors(nearly((len(x), 1)), "int64", elements=(0, 1)))
    steps = draw(st.integers(0, 2))
    buckets = np.zeros((1 + steps) * 4 + 1 if steps else (1, 4), "int64")
    return dict(
        x=x, label=label, stat_pos=buckets, stat_neg=buckets, num_thresholds=3, slide_steps=steps
    )

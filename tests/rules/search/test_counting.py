from hypothesis import strategies as st

from symshape.testing import dtypes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, small_shapes

NUMBERS = dtypes("float32", "float64", "int32", "int64")


@checks("paddle.bincount")
def test_bincount(draw, op):
    x = draw(positions(small_shapes(1), 5, negative=False))
    weights = draw(st.none() | tensors(nearly(x.shape), NUMBERS))
    return dict(x=x, weights=weights, minlength=draw(st.integers(-1, 6)))


@checks("paddle.histogram")
def test_histogram(draw, op):
    x = draw(tensors(small_shapes(), NUMBERS))
    weight = draw(st.none() | tensors(nearly(x.shape), x.dtype))
    return dict(input=x, weight=weight, bins=draw(st.integers(0, 5)), density=draw(st.booleans()))

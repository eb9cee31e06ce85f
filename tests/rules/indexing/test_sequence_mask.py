from hypothesis import strategies as st

from symshape.testing import dtypes, tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import small_shapes


@checks("paddle.sequence_mask")
def test_sequence_mask(draw, op):
    x = draw(tensors(small_shapes(), "int64", elements=(-1, 4)))
    return dict(x=x, max_len=draw(st.integers(-2, 3)), out_dtype=draw(dtypes()))

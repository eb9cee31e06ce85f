import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import agrees, checks, needs_paddle, ones
from tests.rules.indexing.drawing import positions, small_shapes


@checks("paddle.segment_pool")
def test_segment_pool(draw, op):
    x = draw(tensors((draw(st.integers(1, 4)), *draw(small_shapes()))))  # no rows: Paddle crashes
    ids = np.sort(draw(positions(x.shape[:1], 4, negative=False)))
    return dict(x=x, segment_ids=ids, pooltype=draw(st.sampled_from(["SUM", "MEAN", "MAX"])))


@needs_paddle
def test_rows_without_features_may_have_a_negative_id():
    assert agrees("paddle.segment_pool", x=ones(2, 0), segment_ids=np.array([-1, 2]))

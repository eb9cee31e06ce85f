import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, small_shapes


@checks("paddle.segment_pool")
def test_segment_pool(draw, op):
    x = draw(tensors((draw(st.integers(1, 4)), *draw(small_shapes()))))  # no rows: Paddle crashes
    ids = np.sort(draw(positions(nearly(x.shape[:1]), 4, negative=False)))
    return dict(x=x, segment_ids=ids, pooltype=draw(st.sampled_from(["SUM", "MEAN", "MAX"])))

from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, small_shapes


@checks("paddle.multiplex")
def test_multiplex(draw, op):
    shape = draw(small_shapes((2, 3)))
    inputs = [draw(tensors(nearly(shape))) for _ in range(draw(st.sampled_from([2, 3, 2, 1])))]
    index = draw(positions(nearly((shape[0], 1)), len(inputs), negative=False))
    return dict(inputs=inputs, index=index.astype("int32"))

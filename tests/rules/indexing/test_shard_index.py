from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, small_shapes


@checks("paddle.shard_index")
def test_shard_index(draw, op):
    count, shape = draw(st.integers(1, 6)), nearly((*draw(small_shapes((1, 2))), 1))
    ids = draw(positions(shape, count, negative=False))
    return dict(input=ids, index_num=count, nshards=3, shard_id=draw(st.integers(0, 3)))

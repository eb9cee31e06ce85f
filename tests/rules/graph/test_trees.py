import numpy as np
from hypothesis import strategies as st

from symshape.testing import dtypes
from tests.rules.harness import checks
from tests.rules.indexing.drawing import positions, small_shapes


@checks("paddle.tdm_child")
def test_tdm_child(draw, op):
    nodes, children = draw(st.integers(1, 4)), draw(st.integers(0, 3))
    return dict(
        x=draw(positions(small_shapes((1, 2)), nodes, negative=False)),
        tree_info=np.zeros((nodes, 3 + children), "int64"),
        child_nums=children,
        dtype=draw(dtypes("int32", "int64")),
    )


def is_undefined(given):
    return given["dtype"] not in (2, 3) or given["layer_offset"][-1] > len(given["layer"])


# Paddle writes no result of another type, and may hang when it reads past the end of the layers.
@checks("paddle.tdm_sampler", excused=is_undefined)
def test_tdm_sampler(draw, op):
    return dict(
        x=draw(positions((draw(st.integers(0, 3)), 1), 2, negative=False)),
        travel=np.array([[1, 3], [2, 5]]),
        layer=np.arange(1, 6),
        output_positive=draw(st.booleans()),
        neg_samples_num_list=[draw(st.integers(0, 1)), draw(st.integers(0, 2))],
        layer_offset=[0, 2, 5],
        dtype=draw(st.sampled_from([2, 3])),
    )

import numpy as np
from hypothesis import strategies as st

from symshape.testing import broadcastable_shapes, tensors
from tests.rules.harness import checks


@checks("paddle.send_u_recv", "paddle.send_ue_recv", "paddle.send_uv")
def test_messages(draw, op):
    nodes, edges = draw(st.integers(0, 3)), draw(st.integers(0, 3))
    features, others = draw(broadcastable_shapes(2, (0, 2), (0, 3)))
    index = draw(st.sampled_from([(edges,), (edges, 1)]))
    given = dict(
        x=draw(tensors((nodes, *features))),
        src_index=np.zeros(index, "int64"),
        dst_index=np.zeros(index, "int64"),
    )
    if op.name == "paddle.send_uv":
        return dict(given, y=draw(tensors((nodes, *others))))
    if op.name == "paddle.send_ue_recv":
        given["y"] = draw(tensors((edges, *others)))
    reduce_op = draw(st.sampled_from(["SUM", "MEAN", "MAX"]))
    return dict(given, reduce_op=reduce_op, out_size=[draw(st.integers(-1, 4))])

import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.aten_layers import (
    counts,
    flags,
    named,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely


@checks(*named("embedding embedding_renorm embedding_renorm_"))
def test_embedding(draw, op):
    table = ones(*draw(sizes_of(2)))
    ids = draw(tensors(dtype="int64", rank=(0, 2), elements=(-draw(rarely), len(table) - 1)))
    return taking(op, weight=table, self=table, indices=ids, max_norm=1.0, norm_type=2.0)


@checks("aten.embedding_dense_backward")
def test_backward(draw, op):
    ids = draw(tensors(dtype="int64", rank=(0, 2), elements=(0, 1)))
    return dict(
        grad_output=ones(*ids.shape, draw(counts)),
        indices=ids,
        num_weights=1 + draw(counts),
        padding_idx=-1,
        scale_grad_by_freq=False,
    )


# The lengths of the last three results depend on the kernel, and not on contents.
@checks(
    *named("embedding_bag embedding_bag.padding_idx _embedding_bag _embedding_bag_forward_only"),
    exact=False,
)
def test_bag(draw, op):
    table, mode, count = ones(*draw(sizes_of(2))), draw(st.integers(0, 2)), draw(counts)
    return dict(
        weight=table,
        indices=draw(tensors([count], "int64", elements=(0, len(table) - 1))),
        offsets=np.array([0, *[count] * draw(counts)]),
        scale_grad_by_freq=False,
        mode=mode,
        sparse=False,
        per_sample_weights=None if mode else perhaps(draw, ones(count)),
        include_last_offset=draw(flags),
    )

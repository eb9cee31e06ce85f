from symshape.testing import axes, broadcastable_shapes, dtypes, tensors
from tests.rules.aten_layers import (
    flags,
    named,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones


@checks(*named("cdist _cdist_forward _euclidean_dist"))
def test_all_pairs(draw, op):
    (a, b), (n, m, k) = draw(broadcastable_shapes(rank=(0, 2), sizes=(1, 3))), draw(sizes_of(3))
    return taking(op, x1=ones(*a, n, k), x2=ones(*b, m, k), p=2.0 if draw(flags) else 1.0)


@checks("aten.pdist", "aten._pdist_forward")
def test_pdist(draw, op):
    return dict(self=draw(tensors(rank=2)))


@checks("aten.pairwise_distance", "aten.cosine_similarity")
def test_row_by_row(draw, op):
    a, b = draw(broadcastable_shapes(rank=(0, 3)))
    y = ones(*b, dtype=draw(dtypes("float32", "float64", "int64")))
    return taking(op, x1=ones(*a), x2=y, keepdim=draw(flags), dim=draw(axes(len(a))))

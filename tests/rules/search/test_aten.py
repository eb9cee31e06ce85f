import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, dtypes, shapes
from tests.rules.aten_drawing import integers
from tests.rules.overloads import (
    any_dim,
    arrays,
    checks_overloads,
    flags,
    seldom,
)

counts = st.integers(0, 4)
NUMBERS = dtypes("int64", "float32", "int32")


@checks_overloads("nonzero argwhere nonzero_numpy where. nonzero_static count_nonzero")
def test_nonzero(draw, op):
    x = draw(arrays())
    return dict(self=x, condition=x, size=draw(counts), dim=any_dim(draw, op, x))


@checks_overloads("masked_select masked_scatter")
def test_masks(draw, op):
    shape, other = draw(broadcastable_shapes(2, (0, 3), (0, 3)))
    x = draw(arrays(shape))
    source = draw(arrays([draw(st.sampled_from([27, 3]))], x.dtype))
    return dict(self=x, mask=draw(arrays(other, "bool")), source=source)


@checks_overloads("sort argsort msort topk kthvalue")
def test_order(draw, op):
    x = draw(arrays(None, NUMBERS))
    return dict(
        self=x, dim=draw(axes(x.ndim)), k=draw(st.integers(0, 2)), keepdim=draw(flags), stable=True
    )


@checks_overloads("searchsorted bucketize")
def test_binary_search(draw, op):
    rows = draw(shapes((0, 1), (0, 3))) if op.name == "aten.searchsorted.Tensor" else ()
    ordered = np.sort(draw(arrays((*rows, draw(counts)), NUMBERS)))
    x = draw(arrays((*rows, draw(counts)) if rows else None, NUMBERS))
    return dict(
        sorted_sequence=ordered,
        boundaries=ordered,
        self=draw(integers) if op.name.endswith("Scalar") else x,
        out_int32=draw(flags),
        sorter=np.argsort(ordered) if draw(seldom) else None,
    )


@checks_overloads("isin")
def test_isin(draw, op):
    x, y = draw(arrays(None, NUMBERS)), draw(arrays(None, NUMBERS))
    return dict(elements=x, test_elements=y, element=1, test_element=2.0)


@checks_overloads("bincount")
def test_bincount(draw, op):
    x = draw(arrays(None, dtypes("int64", "int32"), rank=1, elements=(-draw(seldom), 5)))
    return dict(self=x, weights=draw(st.none() | arrays(x.shape)), minlength=draw(counts))


@checks_overloads("histc histogram")
def test_histograms(draw, op):
    x, bins = draw(arrays(None, "float32")), draw(counts)
    bins = np.arange(bins + 1, dtype="float32") if op.name.endswith("tensor") else bins
    return dict(self=x, bins=bins, weight=draw(st.none() | arrays(x.shape, "float32")))


@checks_overloads("_unique _unique2 unique_dim unique_consecutive unique_dim_consecutive")
def test_unique(draw, op):
    x = draw(arrays(elements=(0, 1)))
    dim = None if "_dim" not in op.name and draw(flags) else draw(axes(x.ndim))
    return dict(self=x, dim=dim, return_inverse=draw(flags), return_counts=draw(flags))

from math import inf

import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, dtypes
from tests.rules.aten_drawing import aten_dtypes
from tests.rules.indexing.drawing import nearly
from tests.rules.overloads import (
    any_dim,
    arrays,
    axis_lists,
    checks_overloads,
    flags,
    seldom,
)

FLOATS = dtypes("float32", "float64")


def along(draw, op, types):
    x = draw(arrays(None, types))
    return dict(self=x, dim=any_dim(draw, op, x), keepdim=draw(flags))


@checks_overloads("nansum prod cumsum cumprod")
def test_accumulations(draw, op):
    if op.name.endswith("_"):
        return along(draw, op, dtypes("int64", "int8", "float32"))
    return along(draw, op, aten_dtypes) | dict(
        dtype=draw(dtypes("int8", "float32")) if draw(seldom) else None
    )


@checks_overloads(
    "all any argmax argmin max. min. max.dim min.dim amax amin aminmax median nanmedian mode cummax"
    " cummin logsumexp special_logsumexp"
)
def test_reductions_of_any_type(draw, op):
    return along(draw, op, aten_dtypes)


@checks_overloads("mean nanmean logcumsumexp var std var_mean std_mean")
def test_reductions_of_floats(draw, op):
    given = along(draw, op, FLOATS | dtypes("complex64", "float32"))
    return given | dict(dtype=draw(st.none() | FLOATS))


@checks_overloads("quantile nanquantile")
def test_quantile(draw, op):
    q = 0.5 if op.name.endswith("scalar") else draw(arrays(None, "float32", rank=(0, 1)))
    return along(draw, op, "float32") | dict(q=q)


@checks_overloads("sum_to_size")
def test_sum_to_size(draw, op):
    size, other = draw(broadcastable_shapes(2, (0, 3), (0, 3)))
    return dict(self=draw(arrays(np.broadcast_shapes(size, other))), size=list(size))


@checks_overloads("diff")
def test_diff(draw, op):
    x = draw(arrays(rank=(1, 2)))
    shape, dim, ends = list(x.shape), draw(axes(x.ndim)), {}
    for name in "prepend", "append":
        shape[dim] = draw(st.integers(0, 2))
        ends[name] = draw(st.none() | arrays(shape))
    return dict(self=x, dim=dim, n=draw(st.integers(0, 3)), **ends)


@checks_overloads("_is_all_true _is_any_true is_nonzero")
def test_truths(draw, op):
    return dict(self=draw(arrays(None, "bool", sizes=(0, 2))))


orders = st.sampled_from([2, 1, -1, -2, inf, -inf, 0.5])


@checks_overloads("linalg_vector_norm norm")
def test_vector_norms(draw, op):
    # The old overloads that name a type fail on complex numbers.
    given = along(
        draw, op, FLOATS if "dtype" in op.name else FLOATS | dtypes("complex64", "float32")
    )
    wider = "complex128" if given["self"].dtype.kind == "c" else "float64"
    dtype = wider if "dtype" in op.name or draw(seldom) else None
    return given | dict(ord=draw(orders), p=draw(orders), dtype=dtype)


@checks_overloads("linalg_matrix_norm linalg_norm")
def test_matrix_norms(draw, op):
    x = draw(arrays(None, FLOATS, rank=(1, 3)))
    order = draw(st.sampled_from(["fro", "nuc"]) if "str" in op.name else orders)
    order = None if op.name == "aten.linalg_norm" and draw(seldom) else order
    dim = draw(st.none() | axis_lists(x.ndim, min(x.ndim, 2)))
    return dict(self=x, ord=order, dim=dim, keepdim=draw(flags))


@checks_overloads("dist")
def test_dist(draw, op):
    x, y = [draw(arrays(shape, FLOATS)) for shape in draw(broadcastable_shapes(2, (0, 3), (0, 3)))]
    return dict(self=x, other=y)


@checks_overloads("trapezoid trapz cumulative_trapezoid")
def test_trapezoids(draw, op):
    types = FLOATS | dtypes("int64", "float16")
    y = draw(arrays(None, types, rank=(1, 3)))
    dim = draw(axes(y.ndim))
    shape = draw(st.sampled_from([y.shape, y.shape[1:], (y.shape[dim],)]))
    return dict(y=y, x=draw(arrays(draw(nearly(shape)), types)), dim=dim)


@checks_overloads("gradient")
def test_gradient(draw, op):
    x = draw(arrays(None, FLOATS | dtypes("int64"), rank=(1, 3), sizes=(1, 5)))
    return dict(self=x, spacing=2.0, dim=any_dim(draw, op, x), edge_order=draw(st.integers(1, 2)))

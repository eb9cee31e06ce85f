import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, dtypes
from tests.rules.aten_drawing import aten_dtypes
from tests.rules.overloads import (
    any_dim,
    arrays,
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

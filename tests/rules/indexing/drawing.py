"""Strategies that the tests of indexing ops share."""

import numpy as np
from hypothesis import strategies as st

from symshape.testing import dtypes, shapes, tensors

rarely = st.sampled_from([False] * 7 + [True])


def tables(shape=None, rank=(1, 3)):
    """Tensors to index. Those of integers have their contents followed."""
    return tensors(shape, dtypes("int64", "float32"), rank=rank, sizes=(0, 4))


def small_shapes(rank=(0, 2)):
    return shapes(rank, (0, 3))


@st.composite
def positions(draw, shape, size, *, negative=True, strays=True):
    """Indices into an axis. With `strays`, a few lie just outside it."""
    margin = int(strays and draw(rarely))
    least = -size * negative - margin
    return draw(tensors(shape, "int64", elements=(least, max(size - 1 + margin, 0))))


@st.composite
def index_rows(draw, shape, sizes):
    """Rows of indices, with one column for each of the sizes."""
    columns = [draw(positions(shape, size)) for size in sizes]
    return np.stack(columns, -1) if columns else np.zeros((*shape, 0), "int64")


@st.composite
def nearly(draw, shape):
    """The shape, or rarely one that differs from it in one size."""
    shape = list(shape)
    if shape and draw(rarely):
        shape[draw(st.integers(0, len(shape) - 1))] = draw(st.integers(0, 4))
    return tuple(shape)

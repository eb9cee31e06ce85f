"""Strategies that the layout and reduction tests share."""

from hypothesis import strategies as st

from symshape.testing import axes, dtypes, tensors

rarely = st.sampled_from([False] * 6 + [True])


def operands(shape=None, *, rank=(0, 4), sizes=(0, 4)):
    """Integer tensors carry contents and extremes, so most are integers."""
    return tensors(shape, dtypes("int64", "int32", "float32"), rank=rank, sizes=sizes)


def distinct_axes(rank, min_size=0):
    return st.lists(axes(rank), min_size=min_size, max_size=3, unique_by=lambda a: a % max(rank, 1))


@st.composite
def nearly(draw, sizes, least=0):
    """These numbers, now and then with one of them changed."""
    sizes = list(sizes)
    if sizes and draw(rarely):
        sizes[draw(st.integers(0, len(sizes) - 1))] = draw(st.integers(least, 4))
    return sizes

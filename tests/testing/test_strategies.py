import numpy as np
import pytest
from hypothesis import find, given, settings

from symshape.testing import axes, broadcastable_shapes, dtypes, shapes, tensors


@pytest.mark.parametrize("wanted", [(), (0,), (1, 0), (5, 1)])
def test_shapes_reach_the_corners(wanted):
    patient = settings(max_examples=2000)
    assert find(shapes(rank=(0, 2)), wanted.__eq__, settings=patient) == wanted


@given(broadcastable_shapes(3, rank=(1, 3)))
def test_a_group_broadcasts(group):
    assert len(group) == 3
    assert 1 <= min(map(len, group)) <= len(np.broadcast_shapes(*group)) <= 3


@given(tensors(rank=2, dtype=dtypes("uint8", "int4", "bfloat16"), elements=(2, 3)), axes(2))
def test_tensors_keep_to_their_arguments(x, axis):
    assert x.dtype.name in ("uint8", "int4", "bfloat16")
    assert all(2 <= item <= 3 for item in x.ravel().tolist())
    assert x.sum(axis).ndim == 1

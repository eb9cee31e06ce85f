from math import prod

import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, rarely, tables

BOUNDS = st.integers(-5, 5) | st.sampled_from([0, 2**31 - 1])


def has_no_values(arguments):
    """Paddle's CPU kernel fails to write an empty tensor into an empty part, which is valid."""
    return 0 in arguments.get("shape", np.shape(arguments["values"]))


@checks("paddle.set_value", "paddle.set_value_with_tensor", excused=has_no_values)
def test_set_value(draw, op):
    x = draw(tables())
    axes = sorted(draw(st.sets(st.integers(0, x.ndim - 1))))
    parts = {
        axis: slice(draw(BOUNDS), draw(BOUNDS), draw(st.sampled_from([1, 1, 2, -1])))
        for axis in axes
    }
    dropped = [axis for axis in axes if draw(st.booleans())]
    for axis in dropped:
        start = draw(st.integers(-x.shape[axis] - 1, x.shape[axis]))
        parts[axis] = slice(start, start + 1, 1)
    kept = [axis for axis in range(x.ndim) if axis not in dropped]
    target = [len(range(x.shape[axis])[parts.get(axis, slice(None))]) for axis in kept]
    shape = [1 if draw(rarely) else size for size in target[draw(st.integers(0, len(target))) :]]
    values = draw(tensors(nearly(shape), x.dtype))
    given = dict(
        x=x,
        axes=axes,
        starts=[part.start for part in parts.values()],
        ends=[part.stop for part in parts.values()],
        steps=[part.step for part in parts.values()],
        decrease_axes=dropped,
        none_axes=[draw(st.integers(0, x.ndim))] if draw(rarely) else [],
    )
    if op.name == "paddle.set_value":
        shape = values.shape if values.size and values.ndim else (1,)
        return dict(given, shape=list(shape), values=list(range(prod(shape))))
    return dict(given, values=values)

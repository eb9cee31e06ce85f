"""Arguments for the tests of detection ops."""

import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.window.drawing import ints


def boxes(draw, *leading, numbers=4, largest=2):
    """Boxes whose second corner lies beyond the first."""
    steps = draw(tensors((*leading, numbers), elements=(0.1, largest)))
    return np.cumsum(steps, axis=-1, dtype="float32")


def boxes_per_image(draw, batch=None):
    batch = draw(st.integers(1, 3)) if batch is None else batch
    return np.array(draw(ints(batch, 0, 3)), "int32")

"""Stand-ins for weights that a model comes without."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray


def random_weight(shape: Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Numbers that keep activations finite. A vector is positive, as it may be a variance."""
    if dtype.kind in "biuO":
        return np.zeros(shape, dtype)  # a valid index into anything
    uniform = np.random.default_rng(prod(shape)).random(tuple(shape), np.float32)
    if len(shape) <= 1:
        return np.asarray(0.5 + uniform / 2).astype(dtype)
    return np.asarray((uniform - 0.5) / max(prod(shape[1:]), 1) ** 0.5).astype(dtype)

"""The same example with other contents wherever the rule could not see them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from infer_rules import Tensor
from symshape.testing.examples import Example
from symshape.testing.hiding import Hidden


def _counting(array: NDArray[Any]) -> NDArray[Any]:
    return np.arange(array.size).reshape(array.shape).astype(array.dtype)


def _reversed(array: NDArray[Any]) -> NDArray[Any]:
    return array.ravel()[::-1].reshape(array.shape).copy()


_FILLS: list[Callable[[NDArray[Any]], NDArray[Any]]] = [
    np.zeros_like,
    np.ones_like,
    _counting,
    _reversed,
]


def refilled(example: Example, inputs: Hidden) -> Iterator[Example]:
    """One operand changes at a time, so that the others stay valid."""
    for name, seen in inputs.operands.items():
        value = example.arguments[name]
        if isinstance(seen, Tensor) and seen.data is not None and None not in seen.data:
            continue
        for fill in _FILLS:
            if isinstance(value, np.ndarray):
                yield example._replace(arguments=example.arguments | {name: fill(value)})
            elif isinstance(value, list) and all(isinstance(x, np.ndarray) for x in value):
                yield example._replace(arguments=example.arguments | {name: [*map(fill, value)]})

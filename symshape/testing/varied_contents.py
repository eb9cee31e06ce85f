"""The same example with other contents, to learn which answers depend on contents."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from infer_rules import Tensor
from infer_rules.core.signature import Role
from symshape.runtimes.oracle import Example
from symshape.testing.examples import holds_arrays
from symshape.testing.symbolic_inputs import Hidden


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

# Zeros and ones may leave a scaled size or an empty range as it is.
_FAR_FILLS: list[Callable[[NDArray[Any]], NDArray[Any]]] = [
    partial(np.full_like, fill_value=value) for value in (8, -8)
]

_RETYPES: list[Callable[[NDArray[Any]], NDArray[Any]]] = [
    partial(np.ones_like, dtype=dtype) for dtype in ("float32", "int64")
]


def refilled(example: Example, inputs: Hidden) -> Iterator[Example]:
    """Change what the rule could not see, one operand at a time so that the others stay valid."""
    for name, seen in inputs.operands.items():
        value = example.arguments[name]
        if isinstance(seen, Tensor) and seen.data is not None and None not in seen.data:
            continue
        is_float = isinstance(seen, Tensor) and seen.dtype.is_float
        for fill in [*_FILLS, *_FAR_FILLS] if is_float else _FILLS:
            if holds_arrays(value):
                yield example._replace(arguments=example.arguments | {name: _each(fill, value)})


def with_same_shapes(example: Example) -> Iterator[tuple[Example, bool]]:
    """The example with other contents in its operands, and whether their types were changed too.

    If the oracle takes one of these, then it did not refuse the example for its shapes.
    """
    names = [
        param.name
        for param, value in example.given()
        if param.role is Role.OPERAND and holds_arrays(value)
    ]
    for group in dict.fromkeys([tuple(names), *[(name,) for name in names]]):
        for change in *_FILLS, *_RETYPES:
            changed = {name: _each(change, example.arguments[name]) for name in group}
            yield example._replace(arguments=example.arguments | changed), change in _RETYPES


def _each(change: Callable[[NDArray[Any]], NDArray[Any]], value: Any) -> Any:
    if not isinstance(value, list):
        return change(value)
    return [None if item is None else change(item) for item in value]

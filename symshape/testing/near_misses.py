"""Near misses: a valid example with one size or one number changed.

A strategy draws what its author thought of. Near misses try each operand's every axis, so they find
a requirement that a rule lacks, and one that it states although the runtime does not check it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from infer_rules.core.signature import Param, Role
from symshape.runtimes.oracle import Example
from symshape.testing.examples import holds_arrays

_EXAMPLES_PER_TRY = 10  # each change is tried once for this many valid examples


def near_misses(valid: list[Example]) -> Iterator[Example]:
    """Every kind of change, each made to a few of the examples."""
    tried: Counter[str] = Counter()
    most = 1 + len(valid) // _EXAMPLES_PER_TRY
    # Runtimes skip many checks on empty tensors, so examples without one come first.
    for example in sorted(valid, key=_has_empty_operand):
        for param, value in example.given():
            for change, changed in _changes(param, value):
                key = f"{param.name} {change}"
                if tried[key] < most:
                    tried[key] += 1
                    yield example._replace(arguments=example.arguments | {param.name: changed})


def _has_empty_operand(example: Example) -> bool:
    return any(isinstance(x, np.ndarray) and not x.size for x in example.arguments.values())


def _changes(param: Param, value: Any) -> Iterable[tuple[str, Any]]:
    """Other values for one argument, each with a name for the change."""
    if param.role is Role.OPERAND and holds_arrays(value):
        if isinstance(value, np.ndarray):
            return _resized(value)
        last = max(place for place, x in enumerate(value) if x is not None)
        return [(how, [*value[:last], x, *value[last + 1 :]]) for how, x in _resized(value[last])]
    if param.type == "DataType":
        return []
    if type(value) is int:
        return _stepped(value)
    if isinstance(value, list) and all(type(item) is int for item in value):
        return [
            (f"{place} {change}", [*value[:place], other, *value[place + 1 :]])
            for place, item in enumerate(value)
            for change, other in _stepped(item)
        ]
    return []


def _stepped(number: int) -> list[tuple[str, int]]:
    """The neighbours of a number that a model can hold, which are those within int64."""
    neighbours = {"up": number + 1, "down": number - 1}
    return [(change, other) for change, other in neighbours.items() if -(2**63) <= other < 2**63]


def _resized(array: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """The array with one axis longer, shorter or empty. It holds no element that is new."""
    for axis, size in enumerate(array.shape):
        sizes = {"longer": size + 1, "shorter": size - 1, "empty": 0}
        for change, new in sizes.items() if size else ():
            if new or change == "empty":
                yield f"{axis} {change}", array.take(np.arange(new), axis, mode="clip")

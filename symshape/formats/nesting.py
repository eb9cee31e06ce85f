"""Reading regions that nest to any depth, without recursion.

A reading is a generator that fills one block. At an inner block it yields the reading for that
block, and goes on when that is done.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import TypeAlias

from infer_rules import ModelError

Reading: TypeAlias = Iterator["Reading"]


def read_nested(outermost: Reading, max_depth: float = inf) -> None:
    stack = [outermost]
    while stack:
        if (inner := next(stack[-1], None)) is None:
            stack.pop()
        elif len(stack) > max_depth:
            raise ModelError(f"regions nest deeper than the limit of {max_depth}")
        else:
            stack.append(inner)

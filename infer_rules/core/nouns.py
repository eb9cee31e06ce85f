"""The words that name fresh symbols, such as `kept_boxes` and `loop_trips`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

from constraints import identifier
from infer_rules.core.call import Call

_F = TypeVar("_F", bound=Callable[..., Any])

_declared: dict[Callable[..., Any], dict[str, str]] = {}


def nouns(**by_hint: str) -> Callable[[_F], _F]:
    """Say what a binding's fresh symbols count, where the op's name and the hint would not.

    It is declared on the binding, so that ops can be numbered before any of them is inferred. A
    noun must differ from every hint, since a hint and a number are an older name for a symbol.
    """

    def declare(function: _F) -> _F:
        _declared[function] = by_hint
        return function

    return declare


def noun_of(call: Call, hint: str) -> str:
    """The noun that the op's binding declares for the hint, or else the op's name and the hint."""
    declared, stem = (_declared.get(r.function, {}), r.stem) if (r := call.rule) else ({}, "")
    return declared.get(hint) or f"{_in_snake_case(stem or call.name)}_{hint}"


@cache
def _in_snake_case(op_name: str) -> str:
    letters = pairwise(" " + op_name.rpartition(".")[2])  # A regex takes longer to compile.
    words = "".join([f"_{b}" if "a" <= a <= "z" and "A" <= b <= "Z" else b for a, b in letters])
    return identifier(words.lower()).rstrip("_")

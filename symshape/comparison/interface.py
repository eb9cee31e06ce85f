"""Which inputs and outputs of two models belong together, and how their types differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from infer_rules import ShapeOrData, Tensor, Unknown
from infer_rules.core.values import Maybe


class Pair(NamedTuple):
    """The names of one input or output. None if that model lacks it."""

    old: str | None
    new: str | None

    def __str__(self) -> str:
        return self.old or self.new or ""


def paired(old: Mapping[str, object], new: Mapping[str, object]) -> list[Pair]:
    """By name, and those that are left in their order."""
    left = iter([name for name in new if name not in old])
    pairs = [Pair(name, name if name in new else next(left, None)) for name in old]
    return pairs + [Pair(None, name) for name in left]


def paired_inputs(old: Mapping[str, ShapeOrData], new: Mapping[str, ShapeOrData]) -> list[Pair]:
    """Inputs of two names are one input only if the rank and the kind of element suggest it."""
    pairs = []
    for a, b in paired(old, new):
        is_one = a is None or b is None or a == b or _sort(old[a]) == _sort(new[b])
        pairs += [Pair(a, b)] if is_one else [Pair(a, None), Pair(None, b)]
    return pairs


def _sort(x: ShapeOrData) -> object:
    return (x.rank, x.dtype.is_float) if isinstance(x, Tensor) else type(x)


def ranks_differ(a: ShapeOrData, b: ShapeOrData) -> bool:
    return isinstance(a, Tensor) and isinstance(b, Tensor) and a.rank != b.rank


def mismatches(
    role: str, pair: Pair, old: Mapping[str, ShapeOrData], new: Mapping[str, ShapeOrData]
) -> Iterator[str]:
    if pair.old is None or pair.new is None:
        yield f"only the {'new' if pair.old is None else 'old'} model has the {role} {pair}"
        return
    if pair.old != pair.new:
        yield f"the {role} {pair.old} is now called {pair.new}"
    a, b = old[pair.old], new[pair.new]
    types = getattr(a, "dtype", None), getattr(b, "dtype", None)
    if all(types) and types[0] != types[1]:
        yield f"the {role} {pair} was {types[0]}, and is {types[1]}"
    if isinstance(a, Tensor) and isinstance(b, Tensor):
        if a.rank != b.rank:
            yield f"the {role} {pair} had rank {a.rank}, and has rank {b.rank}"
    elif not any(isinstance(x, Unknown | Maybe) for x in (a, b)) and type(a) is not type(b):
        yield f"the {role} {pair} was {a}, and is {b}"

"""Looking for sizes that meet the facts. Most undecided questions end here, without sympy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from math import ceil, floor, lcm
from typing import TYPE_CHECKING

from constraints.algebra.rewriting import evaluate
from constraints.terms.nodes import CACHE_SIZE, FLOOR, SYMBOL, Atom, Bound, Condition, walk

if TYPE_CHECKING:
    from constraints.proving.relaxation import Relaxation

_SMALL_STEPS, _SMALL_POINTS = (0, 0, 1, -1, 2, -2, 3, -4), 12
_LARGE_STEPS, _LARGE_POINTS = (0, 1, -5, 7, 18, 63, 64, 223), 12
_ALIGNED_POINTS = 16


def is_met(facts: list[Condition], points: Iterable[Mapping[str, int]]) -> bool:
    """Whether all the facts hold at one of the points."""
    return any(all(evaluate(fact, point) for fact in facts) for point in points)


def likely_points(symbols: list[Atom]) -> Iterator[dict[str, int]]:
    """The point nearest to 0, some points close to it, and some with sizes such as images have."""
    yield {atom.name: clamped(0, atom) for atom in symbols}
    from random import Random

    choice = Random(0).choice
    for steps, count in (_SMALL_STEPS, _SMALL_POINTS), (_LARGE_STEPS, _LARGE_POINTS):
        options = [(atom.name, _stepped(atom.lo, atom.hi, steps)) for atom in symbols]
        for _ in range(count):
            yield {name: choice(sizes) for name, sizes in options}


def aligned_sizes(facts: Iterable[Condition]) -> range:
    """A few sizes that every constant divisor in the facts divides, as 224 suits most windows."""
    floors = [node for node in walk(facts) if isinstance(node, Atom) and node.kind is FLOOR]
    step = lcm(*[atom.args[1] for atom in floors if isinstance(atom.args[1], int)])
    return range(step, step * _ALIGNED_POINTS + 1, step) if step > 1 else range(0)


def aligned_points(facts: list[Condition], symbols: list[Atom]) -> Iterator[dict[str, int]]:
    """Points at which all sizes are one aligned size. Few others meet a chain of reshapes."""
    for size in aligned_sizes(facts):
        yield {atom.name: clamped(size, atom) for atom in symbols}


@lru_cache(CACHE_SIZE)
def _stepped(lo: Bound, hi: Bound, steps: tuple[int, ...]) -> list[int]:
    """The numbers of a range that lie these steps from its nearest to 0."""
    start = min(max(0, lo), hi)
    return [int(min(max(start + (step if lo < 0 else abs(step)), lo), hi)) for step in steps]


def clamped(value: int, atom: Atom) -> int:
    return int(min(max(value, atom.lo), atom.hi))


def rounded_points(relaxation: Relaxation) -> Iterator[dict[str, int]]:
    """The relaxation's solution, rounded down and rounded up."""
    values = {a: relaxation.value(a.expr) for a in relaxation.atoms if a.kind is SYMBOL}
    for rounded in floor, ceil:
        yield {a.name: clamped(rounded(v), a) for a, v in values.items()}

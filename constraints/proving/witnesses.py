"""Looking for sizes that meet the facts. Most undecided questions end here, without sympy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from math import ceil, floor
from typing import TYPE_CHECKING

from constraints.algebra.rewriting import evaluate
from constraints.terms.nodes import SYMBOL, Atom, Condition

if TYPE_CHECKING:
    from constraints.proving.relaxation import Relaxation

_SMALL_VALUES = 5
_SMALL_POINTS = 24


def is_met(facts: list[Condition], points: Iterable[Mapping[str, int]]) -> bool:
    """Whether all the facts hold at one of the points."""
    return any(all(evaluate(fact, point) for fact in facts) for point in points)


def small_points(atoms: list[Atom]) -> Iterator[dict[str, int]]:
    """The point nearest to 0, and then some points close to it."""
    values = {atom.name: _small_values(atom) for atom in atoms if atom.kind is SYMBOL}
    yield {name: each[0] for name, each in values.items()}
    from random import Random

    random = Random(0)
    for _ in range(_SMALL_POINTS):
        yield {name: random.choice(each) for name, each in values.items()}


def _small_values(atom: Atom) -> list[int]:
    start = int(min(max(0, atom.lo), atom.hi))
    near = sorted(range(1 - _SMALL_VALUES, _SMALL_VALUES), key=abs)
    return [start + step for step in near if atom.lo <= start + step <= atom.hi][:_SMALL_VALUES]


def rounded_points(relaxation: Relaxation) -> Iterator[dict[str, int]]:
    """The relaxation's solution, rounded down and rounded up."""
    values = {a: relaxation.value(a.expr) for a in relaxation.atoms if a.kind is SYMBOL}
    for rounded in floor, ceil:
        yield {a.name: int(min(max(rounded(v), a.lo), a.hi)) for a, v in values.items()}

"""Looking for sizes that meet the facts, by changing one size at a time.

Reducing a contract asks many questions about nearly the same facts, and most have a counterexample.
It usually lies a step or two from the last one, where a search for a proof would take long to fail.
"""

from __future__ import annotations

from collections.abc import Iterable
from random import Random

from constraints.algebra.logic import conjuncts
from constraints.algebra.rewriting import evaluate
from constraints.proving.witnesses import clamped
from constraints.terms.nodes import Atom, Condition

_MAX_STEPS = 6
_MAX_SYMBOLS = 6  # of a broken fact, that one step tries to change
_MAX_WORK = 400_000  # the summed weight of all the facts that are evaluated


class LocalSearch:
    """It starts each search where the last one succeeded, and remembers every verdict."""

    def __init__(self) -> None:
        self._point: dict[Atom, int] = {}
        self._verdicts: dict[tuple[object, ...], bool] = {}
        self._random = Random(0)
        self._work = 0

    def solves(self, problem: Iterable[Condition]) -> bool:
        """True if it finds sizes that meet all the facts. False says nothing."""
        facts = [part for fact in problem for part in conjuncts(fact)]
        holders: dict[Atom, list[Condition]] = {}
        for fact in facts:
            for atom in fact.symbols:
                holders.setdefault(atom, []).append(fact)
        point = {atom: self._point.get(atom, clamped(1, atom)) for atom in holders}
        # A fact that breaks again and again counts for more, which ends a cycle of repairs.
        penalties = dict.fromkeys(facts, 1)
        for _ in range(_MAX_STEPS):
            if self._work > _MAX_WORK:
                break
            broken = [fact for fact in facts if not self._holds(fact, point)]
            if not broken:
                self._point |= point
                return True
            penalties[fact := self._random.choice(broken)] += 1
            moves = self._moves(fact, point)
            gains = {
                (atom, size): sum(
                    penalties[other] * (self._holds(other, moved) - (other not in broken))
                    for other in holders[atom]
                )
                for atom, size in moves
                if self._holds(fact, moved := point | {atom: size})
            }
            atom, size = max(gains, key=gains.__getitem__) if gains else self._random.choice(moves)
            point[atom] = size
        return False

    def _moves(self, fact: Condition, point: dict[Atom, int]) -> list[tuple[Atom, int]]:
        """Each symbol may become a small number, a neighbour, or equal to another."""
        atoms = sorted(fact.symbols, key=lambda atom: atom.key)
        atoms = self._random.sample(atoms, min(len(atoms), _MAX_SYMBOLS))
        usual = [1, 2, 0, 3, -1, *[point[atom] for atom in atoms]]
        return list(
            dict.fromkeys(
                (atom, clamped(size, atom))
                for atom in atoms
                for size in (*usual, point[atom] + 1, point[atom] - 1, 2 * point[atom])
            )
        )

    def _holds(self, fact: Condition, point: dict[Atom, int]) -> bool:
        key = (fact, *map(point.__getitem__, fact.symbols))
        if (verdict := self._verdicts.get(key)) is None:
            self._work += fact.weight + len(fact.symbols)
            sizes = {atom.name: point[atom] for atom in fact.symbols}
            verdict = self._verdicts[key] = bool(evaluate(fact, sizes))
        return verdict

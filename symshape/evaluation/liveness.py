"""The most bytes that are live at once, where the sizes may be formulas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain
from math import prod
from typing import NamedTuple

from constraints import Cond, Dim, Monomial, all_terms, total, weight_of
from symshape.ir.graph import Op

_MAX_WEIGHT = 1000  # of the formula for the values that are live at once
_TYPICAL_SIZE = 16
_MAX_PEAKS = 16  # ops at which the peak may fall
_MAX_WORK = 40_000  # the summed weight of the formulas that are compared

Term = tuple[Monomial, int]


class Peak(NamedTuple):
    size: Dim
    op: Op | None  # None for a bound, and where there are no ops


class Moment(NamedTuple):
    """An op at which the peak may fall."""

    op: Op | None
    made: list[Dim]  # since the moment before
    inside: Dim  # its scratch space, and what its regions hold while it runs
    freed: list[Dim]  # after it


class Liveness:
    def __init__(self, holds: Callable[[Cond], bool], *, upper: bool) -> None:
        """With `upper` an inexact answer is too high, and without it too low."""
        self._holds, self.upper = holds, upper
        self.is_exact = True
        self._work = 0

    def peaks(self, moments: list[Moment]) -> list[Peak] | None:
        """The greatest of these is the peak. None if no bound is found."""
        if found := self._unsurpassed(moments):
            return found
        self.is_exact = False
        return _envelope(moments) if self.upper else [_bulkiest(moments)]

    def _unsurpassed(self, moments: list[Moment]) -> list[Peak] | None:
        """None if they are too many or too long. It stops there, since each costs its length."""
        kept: list[Peak] = []
        seen: set[Dim] = set()
        live: Dim = 0
        for op, made, inside, freed in moments:
            live = total([live, *made])
            if weight_of(live) > _MAX_WEIGHT:
                return None
            peak = Peak(live + inside, op)
            if peak.size not in seen and not any(self._covers(rival, peak) for rival in kept):
                kept = [*[rival for rival in kept if not self._covers(peak, rival)], peak]
                if len(kept) > _MAX_PEAKS:
                    return None
            seen.add(peak.size)
            live -= total(freed)
        return kept

    def _covers(self, a: Peak, b: Peak) -> bool:
        if isinstance(a.size, int) and isinstance(b.size, int):
            return a.size >= b.size
        self._work += weight_of(a.size) + weight_of(b.size)
        return self._work <= _MAX_WORK and self._holds(a.size >= b.size)


def _changes(moments: list[Moment]) -> Iterator[list[Term]]:
    """The terms by which the live bytes differ at each moment from the moment before."""
    gone: list[Dim] = []
    for _, made, inside, freed in moments:
        added = [term for size in (*made, inside) for term in all_terms(size)]
        yield added + [(monomial, -k) for size in gone for monomial, k in all_terms(size)]
        gone = [*freed, inside]


def _formula(terms: Iterable[Term]) -> Dim:
    summed = Counter[Monomial]()
    for monomial, k in terms:
        summed[monomial] += k
    return total(k * prod(atom.expr for atom in atoms) for atoms, k in summed.items() if k)


def _bulkiest(moments: list[Moment]) -> Peak:
    """The moment with the most bytes if every factor were a typical size."""
    changes = list(_changes(moments))
    steps = [sum(k * _TYPICAL_SIZE ** len(atoms) for atoms, k in change) for change in changes]
    bulks = list(accumulate(steps))
    best = bulks.index(max(bulks))
    return Peak(_formula(chain.from_iterable(changes[: best + 1])), moments[best].op)


def _envelope(moments: list[Moment]) -> list[Peak] | None:
    """One formula above them all: each term with its greatest coefficient."""
    live, greatest = Counter[Monomial](), Counter[Monomial]()
    for change in _changes(moments):
        for monomial, k in change:
            live[monomial] += k
        for monomial, _ in change:
            greatest[monomial] = max(greatest[monomial], live[monomial])
    if any(atom.lo < 0 for monomial in greatest for atom in monomial):
        return None
    return [Peak(_formula(greatest.items()), None)]

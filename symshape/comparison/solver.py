"""Proofs, and sizes that meet conditions, within one budget for a whole comparison.

A search that gives up takes far longer than one that succeeds. So numbers are tried first, and
after a few such searches only the quick ways are left.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from constraints import Atom, Cond, Condition, ConstraintStore, ContradictionError, negate
from constraints.queries import closest
from symshape.checking.sizes import sizes_meeting

_QUICK_TRIES = 4000  # numbers
_MAX_FAILED_PROOFS = 3
_MAX_SEARCHES = 2  # for sizes that trying does not find


def _tried(conditions: Sequence[Cond], wishes: Mapping[Atom, int]) -> dict[str, int] | None:
    if False in conditions:
        return None
    return sizes_meeting([c for c in conditions if isinstance(c, Condition)], wishes, _QUICK_TRIES)


def _has_witness(conditions: Sequence[Cond]) -> bool:
    symbols = {atom for c in conditions if isinstance(c, Condition) for atom in c.symbols}
    wishes = dict.fromkeys(sorted(symbols, key=lambda atom: atom.key), 1)
    return _tried(conditions, wishes) is not None


class Solver:
    def __init__(self) -> None:
        self._failed_proofs = self._searches = 0

    def given(self, premises: Sequence[Cond]) -> Callable[[Cond], bool]:
        """A test for what the premises prove. Premises that clash prove everything."""
        store, stated = ConstraintStore(premises), set(premises)

        def proves(claim: Cond) -> bool:
            try:
                if claim is True or claim in stated or store.simplify_condition(claim) is True:
                    return True
                if self._failed_proofs >= _MAX_FAILED_PROOFS:
                    return False
                if _has_witness([negate(claim), *premises]):
                    return False
                is_proved = store.decide(claim) is True
            except ContradictionError:
                return True
            self._failed_proofs += not is_proved
            return is_proved

        return proves

    def is_impossible(self, conditions: Sequence[Cond]) -> bool:
        return self.given(conditions)(False)

    def sizes(
        self, conditions: Sequence[Cond], wishes: Mapping[Atom, int]
    ) -> dict[str, int] | None:
        """Numbers near the wishes that meet the conditions, if some are found."""
        if (found := _tried(conditions, wishes)) is not None:
            return found
        if self._searches >= _MAX_SEARCHES or self.is_impossible(conditions):
            return None
        found = closest(conditions, wishes)
        self._searches += found is None
        return found

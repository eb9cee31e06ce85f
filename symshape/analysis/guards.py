"""What is known where a region runs.

In the arm of `if n == 1`, a shape `[n, 3]` is `[1, 3]`, and a requirement `n >= 1` is already met.
"""

from __future__ import annotations

from constraints import Cond, Condition, ConstraintStore, ContradictionError, Dim, Rank
from infer_rules import ShapeOrData


class Guard:
    """The conditions of the regions around a block. Regions under equal ones share a Guard."""

    def __init__(self, rank: Rank, conditions: tuple[Condition, ...] = ()) -> None:
        self.rank, self.conditions = rank, conditions
        self._store = ConstraintStore(conditions, rank=rank)
        self._narrowed: dict[ShapeOrData, ShapeOrData] = {}
        self._inner: dict[Condition, Guard | None] = {}

    def within(self, condition: Cond) -> Guard | None:
        """The guard where the condition holds too, or None if it never does."""
        condition = self.decide(condition)
        if not isinstance(condition, Condition):
            return self if condition else None
        if condition not in self._inner:
            self._inner[condition] = inner = Guard(self.rank, (*self.conditions, condition))
            try:
                inner._store.solution()
            except ContradictionError:
                self._inner[condition] = None
        return self._inner[condition]

    def decide(self, condition: Cond) -> Cond:
        return self._store.simplify_condition(condition) if self.conditions else condition

    def narrow(self, answer: ShapeOrData) -> ShapeOrData:
        if not self.conditions:
            return answer
        if answer not in self._narrowed:
            self._narrowed[answer] = answer.mapped(self._size)
        return self._narrowed[answer]

    def _size(self, size: Dim) -> Dim:
        return size if isinstance(size, int) else self._store.simplify(size)

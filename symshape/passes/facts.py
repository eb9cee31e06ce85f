"""What a pass may rely on. The choice of facts is what sets the targets apart.

The facts are collected before a pass runs. An edit replaces a value only by an equal one, so they
stay true. Nothing is known about a value that a pass adds, unless the pass describes it.
"""

from __future__ import annotations

from math import inf

from symshape import (
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    Op,
    Region,
    ShapeConstraintIRAnalysis,
    ShapeOrData,
    Tensor,
    Trait,
    Value,
    eq,
    ne,
)

# The search for a proof is slow, so a pipeline gets only so many searches, for short conditions.
_MAX_SEARCHES = 300
_MAX_FAILED_SEARCHES = 8
_MAX_SEARCHED_WEIGHT = 16


class Facts:
    """The questions that a pass can ask. A subclass collects the answers."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        program = analysis.program
        # The inputs as they are declared, before any fact simplifies their sizes.
        self.inputs = {x: analysis.get_shape_or_data(x) for x in program.inputs.values()}
        # An op may write to the memory of these values, so no other value can stand for one.
        writers = [op for op in program.walk() if Trait.WRITES_OPERAND in op.traits]
        self.overwritten = {x for op in writers for x in (*op.operands, *op.results) if x}
        # These ops give back their first operand, if the result has that operand's type.
        self.copies: set[Op] = set()
        self._answers: dict[Value, ShapeOrData] = {}
        self._searches = 0
        self._failed: set[Condition] = set()

    def is_removable(self, op: Op) -> bool:
        """Whether the op may be erased once nothing reads its results."""
        raise NotImplementedError

    def _store_before(self, op: Op) -> ConstraintStore:
        raise NotImplementedError

    def restart(self) -> None:
        """Start over, for a pass that brings new ops to the top level. It must `record` each op."""

    def record(self, op: Op) -> None:
        """Record what this op requires. Call it for each top-level op, in program order."""

    def arm_needed_later(self, branch: Op) -> Region | None:
        """An arm that may stand for its branch, since the ops after it refuse the other one."""
        return None

    def guarded_arms(self, op: Op) -> list[tuple[Region, Condition | bool]]:
        """Each arm with the condition under which it runs, if this is a branch on a formula."""
        is_branch = Trait.BRANCH in op.traits and op.regions
        flags = self.contents(op.operands[0]) if is_branch else None
        if flags is None or len(flags) != 1:
            return []
        return list(zip(op.arms, (ne(flags[0], 0), eq(flags[0], 0)), strict=True))

    def tensor(self, value: Value | None) -> Tensor | None:
        """The value's shape and type, if it is a tensor of known rank."""
        answer = value and self._answers.get(value)
        return answer if isinstance(answer, Tensor) else None

    def contents(self, value: Value | None) -> tuple[Dim, ...] | None:
        """The elements of an integer or boolean tensor, if all of them are known."""
        x = self.tensor(value)
        if x is None or x.data is None or x.dtype.is_float or None in x.data:
            return None
        return x.data  # type: ignore[return-value]

    def integers(self, value: Value | None) -> tuple[int, ...] | None:
        """The elements of an integer tensor, if all of them are constants."""
        items = self.contents(value) or ()
        numbers = tuple([item for item in items if isinstance(item, int)])
        return numbers if items and numbers == items else None

    def describe(self, value: Value, x: Tensor | None) -> None:
        """Record the type of a value that a pass has added."""
        if x is not None:
            self._answers.setdefault(value, x)

    def simplified(self, size: Dim, before: Op) -> Dim:
        return self._store_before(before).simplify(size)

    def upper_bound(self, size: Dim, before: Op) -> float:
        try:
            return self._store_before(before).bounds(size)[1]
        except ContradictionError:
            return inf

    def is_same(self, a: Dim, b: Dim, before: Op) -> bool:
        """Whether two sizes simplify to one formula when this op is about to run."""
        store = self._store_before(before)
        return a == b or store.simplify(a) == store.simplify(b)

    def proves(self, condition: Condition | bool, before: Op) -> bool:
        """Whether the condition is sure to hold when this op is about to run."""
        store = self._store_before(before)
        try:
            left = store.simplify_condition(condition)
            return left if isinstance(left, bool) else self._search(left, store)
        except ContradictionError:
            return False

    def _search(self, condition: Condition, store: ConstraintStore) -> bool:
        is_spent = self._searches >= _MAX_SEARCHES or len(self._failed) >= _MAX_FAILED_SEARCHES
        if is_spent or condition in self._failed or condition.weight > _MAX_SEARCHED_WEIGHT:
            return False
        self._searches += 1
        if not (proved := store.decide(condition) is True):
            self._failed.add(condition)
        return proved


class FactsUnderContract(Facts):
    """What holds on every input that meets the contract. It is the same at every op."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        super().__init__(analysis)
        self._store = analysis.store
        self._answers = {value: analysis.refined(value) for value in analysis.program.values()}
        self.copies = set(filter(analysis.is_copy, analysis.program.ops))

    def is_removable(self, op: Op) -> bool:
        """The caller checks the contract, so no op is needed just to refuse an input."""
        return True

    def _store_before(self, op: Op) -> ConstraintStore:
        return self._store

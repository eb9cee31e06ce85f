"""The facts that hold at each op on any input, given only that the ops before it have run.

If a Reshape requires `n % 4 == 0`, the ops after it may rely on that, but the Reshape and the ops
before it may not. So the first op that refuses a bad input stays, and still gets the operands that
it refuses.

An assumption may be false on an input that runs. A size that rests on one is therefore replaced by
a placeholder: a new symbol about which nothing is known.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

from symshape import (
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    DType,
    Op,
    Region,
    ShapeConstraintIRAnalysis,
    ShapeOrData,
    Tensor,
    TensorList,
    Trait,
    Unknown,
    Value,
    symbol,
    symbol_names,
)
from symshape.passes.facts import Facts

_MAX_STORED = 48  # The store is solved anew each time that it grows.
_MAX_PLACEHOLDERS = 6  # in one formula
_MAX_MADE = 1024  # No two layers share a placeholder, so each one's rules must run anew.

_ASSUMED = "it rests on an assumption"


def _follows(condition: Condition | bool, facts: Iterable[Condition]) -> bool:
    """Whether the facts about the condition's own symbols prove it."""
    names = symbol_names(condition)
    near = [fact for fact in facts if not names.isdisjoint(symbol_names(fact))]
    store = ConstraintStore(sorted(near, key=lambda fact: fact.weight)[:_MAX_STORED])
    return not store.conflict() and store.simplify_condition(condition) is True


class FactsSoFar(Facts):
    """`declared` holds from the start, and the ops in `keep` are never removable."""

    def __init__(
        self, analysis: ShapeConstraintIRAnalysis, declared: Iterable[Condition], keep: Iterable[Op]
    ) -> None:
        super().__init__(analysis)
        self._original, self._declared, self._always_kept = analysis, [*declared], [*keep]
        self.restart()
        for op in analysis.program.ops:
            self.record(op)
        # Every run that succeeds takes these arms, as some op after the branch requires.
        self._needed_arms = {
            op: arm
            for op in analysis.program.ops
            for arm, condition in self.guarded_arms(op)
            if _follows(condition, self._required)
        }

    def arm_needed_later(self, branch: Op) -> Region | None:
        """The arm must itself refuse the inputs that took the other one, as a Squeeze does."""
        for arm, condition in self.guarded_arms(branch):
            if self._needed_arms.get(branch) is arm:
                stated = takewhile(
                    lambda facts: all(fact.kind != "assumption" for fact in facts),
                    self._analysis.facts_of_arm(arm),
                )
                required = [fact.condition for facts in stated for fact in facts]
                return arm if _follows(condition, [*required, *self._stored]) else None
        return None

    def is_removable(self, op: Op) -> bool:
        return op not in self._kept

    def _store_before(self, op: Op) -> ConstraintStore:
        return self._stores.get(op, self._store)

    def restart(self) -> None:
        self._analysis = self._original.copy()  # Placeholders must not reach the caller's answers.
        self._answers, self.copies, self._searches, self._failed = {}, set(), 0, set()
        self._kept = set(self._always_kept)
        self._stored = list(self._declared)
        self._store = ConstraintStore(self._stored)
        self._stores: dict[Op, ConstraintStore] = {}
        self._proved = set(self._declared)
        self._required = list(self._declared)  # unlike the store, this has no limit
        self._placeholders: set[str] = set()
        # These two are caches for the present store.
        self._unproved: set[Condition] = set()
        self._simplified: dict[ShapeOrData, ShapeOrData] = {}
        for value in self.inputs:
            self._read_answer(value)

    def record(self, op: Op) -> None:
        for value in op.operands:
            if value is not None and value not in self._answers:
                self._read_answer(value)
        self._stores[op] = self._store
        new = [fact for fact in self._analysis.facts_of(op) if not self._holds(fact.condition, op)]
        if new or not self._is_pure(op):
            self._kept.add(op)
        if assumed := [fact.condition for fact in new if fact.kind == "assumption"]:
            for value in op.results:
                self._analysis.set_shape_or_data(value, self._without_assuming(op, value, assumed))
            self._add([fact.condition for fact in new if fact.is_unconditional])
        else:
            self._add([fact.condition for fact in new])
            if self._analysis.is_copy(op):
                self.copies.add(op)
        for value in op.results:
            self._read_answer(value)
            if len(self._placeholders) > _MAX_PLACEHOLDERS:
                self._shorten(value)

    def _read_answer(self, value: Value) -> None:
        answer = self._analysis.get_shape_or_data(value)
        if answer not in self._simplified:
            self._simplified[answer] = answer.mapped(self._store.simplify)
        self._answers[value] = self._simplified[answer]

    def _holds(self, condition: Condition, op: Op) -> bool:
        if condition not in self._proved and condition not in self._unproved:
            (self._proved if self.proves(condition, op) else self._unproved).add(condition)
        return condition in self._proved

    def _add(self, conditions: list[Condition]) -> None:
        """Make a new store, since earlier ops go on using the old one."""
        self._proved.update(conditions)
        self._required += conditions
        if conditions and len(self._stored) < _MAX_STORED:
            self._stored += conditions[:_MAX_STORED]
            store = ConstraintStore(self._stored)
            # A clash that only a search would find does no harm: no run gets past this op.
            with suppress(ContradictionError):
                store.simplify_condition(True)  # It raises if the facts plainly clash.
                self._store, self._unproved, self._simplified = store, set(), {}

    def _is_pure(self, op: Op) -> bool:
        """Whether the op has no side effect, and its rule has stated every way for it to fail."""
        read = [self._answers[value] for value in op.operands if value]
        items = [x for a in read for x in (a.items if isinstance(a, TensorList) else [a])]
        tensors = [x for x in items if isinstance(x, Tensor)]
        results = map(self._analysis.get_shape_or_data, op.results)
        if len(tensors) < len(items) or any(isinstance(y, Unknown) for y in results):
            return False  # A rule cannot state what it requires of an unknown shape.
        if Trait.CHECKS_CONTENTS in op.traits:
            # Only a first operand of floats is mere data. An integer one may be divided by 0.
            checked = tensors[1:] if tensors and tensors[0].dtype.is_float else tensors
            return all(x.data is not None and None not in x.data for x in checked)
        return Trait.PURE in op.traits and all(x.dtype is not DType.STRING for x in tensors)

    # ---- placeholders

    def _without_assuming(self, op: Op, value: Value, assumed: list[Condition]) -> ShapeOrData:
        """What is still known of a result if the op's assumptions are false."""
        x = self._analysis.get_shape_or_data(value)
        if not isinstance(x, Tensor) or op.call.rule is None:  # Then only the file has spoken.
            return Unknown(_ASSUMED)
        if op.regions or Trait.VARIABLE_RANK in op.traits or len(self._placeholders) >= _MAX_MADE:
            return Unknown(_ASSUMED, x.dtype)
        read = [self._answers[operand] for operand in op.operands if operand]
        items = [y for a in read for y in (a.items if isinstance(a, TensorList) else [a])]
        if Trait.RESHAPE not in op.traits and any(isinstance(y, Unknown) for y in items):
            return Unknown(_ASSUMED, x.dtype)  # The assumption may be what settled the rank.
        sure = [False] * x.rank
        if Trait.WINDOW in op.traits:
            at_stake = {name for condition in assumed for name in symbol_names(condition)}
            sure = [at_stake.isdisjoint(symbol_names(size)) for size in x.shape]
        elif Trait.RESHAPE in op.traits and (target := self.contents(op.operands[-1])):
            old = getattr(self.tensor(op.operands[0]), "shape", ())
            # An entry is the result's size if it is not 0 or -1, or if a 0 would copy that size.
            sure = [old[i : i + 1] == (n,) or self.proves(n >= 1, op) for i, n in enumerate(target)]
        shape = [n if kept else self._placeholder() for n, kept in zip(x.shape, sure, strict=False)]
        return Tensor(shape, x.dtype) if len(sure) == x.rank else Unknown(_ASSUMED, x.dtype)

    def _shorten(self, value: Value) -> None:
        """Replace a size that holds many placeholders by a single new one.

        Each residual block broadcasts one more into the size, which would grow without end.
        """
        x = self.tensor(value)
        if x is not None and any(map(self._is_too_long, x.shape)):
            shape = [self._placeholder() if self._is_too_long(size) else size for size in x.shape]
            self._analysis.set_shape_or_data(value, Tensor(shape, x.dtype))
            self._read_answer(value)

    def _is_too_long(self, size: Dim) -> bool:
        return len(self._placeholders & symbol_names(size)) > _MAX_PLACEHOLDERS

    def _placeholder(self) -> Dim:
        name = f"~{len(self._placeholders) + 1}"  # No model has such a name, and it sorts last.
        self._placeholders.add(name)
        return symbol(name)

"""What a pass may rely on. The two kinds of knowledge are what sets the targets apart."""

from __future__ import annotations

from collections.abc import Iterable

from symshape import (
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    DType,
    Op,
    ShapeConstraintIRAnalysis,
    ShapeOrData,
    Tensor,
    TensorList,
    Unknown,
    Value,
    symbol,
)
from symshape.passes.ops import CHECK_CONTENTS, PURE, RESHAPES, SQUEEZES, WINDOWS, overwritten

# A store is solved anew for each fact, and a search is slow, so both are rationed.
_MAX_STORED = 48
_MAX_SEARCHES = 300
_MAX_FAILED_SEARCHES = 8
_MAX_SEARCHED_WEIGHT = 16
_MAX_DOUBTS = 6  # doubted sizes in one formula

_NOT_SURE = Unknown("it rests on an assumption")


class Knowledge:
    """What holds on every input that meets the contract. Any op may go, since none checks it.

    Everything is asked before the first edit. Edits keep the values, so the answers stay true.
    """

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        self.overwritten = overwritten(analysis.program)
        self.inputs = {x: analysis.get_shape_or_data(x) for x in analysis.program.inputs.values()}
        self.answers: dict[Value, ShapeOrData] = {}
        self.copies: set[Op] = set()
        self._kept: set[Op] = set()
        self._stores: dict[Op, ConstraintStore] = {}
        self._searches = 0
        self._failed: set[Condition] = set()
        self._ask(analysis)

    def _ask(self, analysis: ShapeConstraintIRAnalysis) -> None:
        program = analysis.program
        self._store = analysis.store
        self.answers = {value: analysis.refined(value) for value in program.values()}
        self.copies = set(filter(analysis.is_copy, program.ops))

    def learn(self, op: Op) -> None:
        """Hear of the next top-level op."""

    def tensor(self, value: Value | None) -> Tensor | None:
        answer = value and self.answers.get(value)
        return answer if isinstance(answer, Tensor) else None

    def contents(self, value: Value | None) -> tuple[Dim, ...] | None:
        """The elements of an integer or boolean tensor, if all of them are known."""
        x = self.tensor(value)
        if x is None or x.data is None or x.dtype.is_float or None in x.data:
            return None
        return x.data  # type: ignore[return-value]

    def keep(self, ops: Iterable[Op]) -> None:
        self._kept.update(ops)

    def is_removable(self, op: Op) -> bool:
        """Whether nothing is lost with the op, once nothing reads its results."""
        return op not in self._kept

    def is_same(self, a: Dim, b: Dim, before: Op) -> bool:
        store = self._stores.get(before, self._store)
        return a == b or store.simplify(a) == store.simplify(b)

    def proves(self, condition: Condition | bool, before: Op) -> bool:
        store = self._stores.get(before, self._store)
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


class CertainKnowledge(Knowledge):
    """What holds on every input, at each op, given only that the ops before it have run.

    So the first op that refuses a bad input stays, and still gets the operands that it refuses.
    A size that rests on an unproved assumption becomes a symbol of its own.
    """

    def __init__(self, analysis: ShapeConstraintIRAnalysis, declared: Iterable[Condition]) -> None:
        self._stored = list(declared)
        self._stated = set(self._stored)
        self._store = ConstraintStore(self._stored)
        self._open: set[Condition] = set()  # what the present store does not prove
        self._simplified: dict[ShapeOrData, ShapeOrData] = {}
        self._doubts: set[Dim] = set()
        super().__init__(analysis)

    def _ask(self, analysis: ShapeConstraintIRAnalysis) -> None:
        self._analysis = ShapeConstraintIRAnalysis(analysis.program, analysis.symbols)
        self._analysis.inference.exact = analysis.inference.exact
        for value, answer in self.inputs.items():
            self._analysis.set_shape_or_data(value, answer)
            self._note(value)

    def learn(self, op: Op) -> None:
        for value in op.operands:
            if value is not None and value not in self.answers:
                self._note(value)
        self._stores[op] = self._store
        facts = self._analysis.facts_of(op)
        unproved = [fact for fact in facts if not self._holds(fact.condition, op)]
        if unproved or not self._is_pure(op):
            self._kept.add(op)
        if assumed := [fact.condition for fact in unproved if fact.kind == "assumption"]:
            for value in op.results:
                self._analysis.set_shape_or_data(value, self._doubted(op, value, assumed))
        else:
            self._add([fact.condition for fact in unproved])
            if self._analysis.is_copy(op):
                self.copies.add(op)
        for value in op.results:
            self._note(value)
            if len(self._doubts) > _MAX_DOUBTS:
                self._shorten(value)

    def _note(self, value: Value) -> None:
        answer = self._analysis.get_shape_or_data(value)
        if answer not in self._simplified:
            self._simplified[answer] = answer.mapped(self._store.simplify)
        self.answers[value] = self._simplified[answer]

    def _shorten(self, value: Value) -> None:
        """Each residual block would broadcast in one more doubt, so a long size starts afresh."""
        x = self.tensor(value)
        if x is not None and any(map(self._is_tangled, x.shape)):
            shape = [self._new() if self._is_tangled(size) else size for size in x.shape]
            self._analysis.set_shape_or_data(value, Tensor(shape, x.dtype))
            self._note(value)

    def _is_tangled(self, size: Dim) -> bool:
        if isinstance(size, int) or len(size.symbols) <= _MAX_DOUBTS:
            return False
        return sum(atom.expr in self._doubts for atom in size.symbols) > _MAX_DOUBTS

    def _holds(self, condition: Condition, op: Op) -> bool:
        if condition not in self._stated and condition not in self._open:
            (self._stated if self.proves(condition, op) else self._open).add(condition)
        return condition in self._stated

    def _add(self, conditions: list[Condition]) -> None:
        self._stated.update(conditions)
        if conditions and len(self._stored) < _MAX_STORED:
            self._stored += conditions[:_MAX_STORED]
            store = ConstraintStore(self._stored)
            if not store.conflict():
                self._store, self._open, self._simplified = store, set(), {}

    def _is_pure(self, op: Op) -> bool:
        """A rule can state all that its op refuses only if it knows the operands."""
        read = [self.answers[value] for value in op.operands if value]
        known = [x for a in read for x in (a.items if isinstance(a, TensorList) else [a])]
        tensors = [x for x in known if isinstance(x, Tensor)]
        if len(tensors) < len(known) or any(map(self._is_unknown, op.results)):
            return False
        if op.name in CHECK_CONTENTS:  # an integer of unknown value may yet be divided by 0
            checked = tensors[1:] if tensors and tensors[0].dtype.is_float else tensors
            return all(x.data is not None and None not in x.data for x in checked)
        return op.name in PURE and all(x.dtype is not DType.STRING for x in tensors)

    def _is_unknown(self, value: Value) -> bool:
        return isinstance(self._analysis.get_shape_or_data(value), Unknown)

    def _doubted(self, op: Op, value: Value, assumed: list[Condition]) -> ShapeOrData:
        """What is left of a result where the op's assumptions fail."""
        x = self._analysis.get_shape_or_data(value)
        if not isinstance(x, Tensor):
            return _NOT_SURE
        if op.regions or op.name in SQUEEZES:
            return Unknown(_NOT_SURE.cause, x.dtype)
        sure = [False] * x.rank
        if op.name in WINDOWS:
            at_stake = {atom for condition in assumed for atom in condition.symbols}
            sure = [isinstance(size, int) or at_stake.isdisjoint(size.symbols) for size in x.shape]
        elif op.name in RESHAPES and (target := self.contents(op.operands[-1])):
            old = getattr(self.tensor(op.operands[0]), "shape", ())
            # An entry is taken at its word if it is no 0 or -1, or if a 0 would copy the same size.
            sure = [old[i : i + 1] == (n,) or self.proves(n >= 1, op) for i, n in enumerate(target)]
        shape = [size if kept else self._new() for size, kept in zip(x.shape, sure, strict=False)]
        return Tensor(shape, x.dtype) if len(sure) == x.rank else Unknown(_NOT_SURE.cause, x.dtype)

    def _new(self) -> Dim:
        doubt = symbol(f"~{len(self._doubts) + 1}")  # no model's name starts so, and it sorts last
        self._doubts.add(doubt)
        return doubt

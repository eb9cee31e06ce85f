"""Answers for values, each a function of the value's ancestors alone.

A query walks back from the value with a worklist, and runs each op that has not run yet. An edit
marks an op stale. It runs again when a query needs it, and so do its readers if its results change.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import inf
from typing import Any

from infer_rules import ModelError, ShapeOrData, SymshapeError
from infer_rules.core.call import Outcome
from infer_rules.core.registry import state as registry
from symshape.analysis.rule_runner import RuleRunner
from symshape.ir.graph import Op, Value, run_order
from symshape.ir.program import Program
from symshape.ir.symbols import InputSymbols


class Inference(RuleRunner):
    """Runs rules on demand, and keeps their answers current through edits."""

    def __init__(
        self,
        program: Program,
        symbols: InputSymbols,
        pinned: Mapping[Value, ShapeOrData] | None = None,
        *,
        exact: bool = False,
    ) -> None:
        super().__init__(program, symbols, pinned or {}, exact=exact)
        self.answers = dict(self.pinned)
        self.outcomes: dict[Op, Outcome] = {}  # of the top-level ops
        self.revision = 0  # counts the edits
        self.input_revision = 0  # counts those that set the answer of an input
        self._stale: set[Op] = set()
        self._in_doubt: set[Op] | None = None
        self._touched: set[Op] | None = None  # kept from the first call of `take_touched` on
        self._generation = registry.generation
        program.observers.add(self)

    def follow_rules(self) -> None:
        """A rule that was registered since the last query outdates every answer."""
        if self._generation != registry.generation:
            self._generation = registry.generation
            self._memo.clear()
            self.revision += 1
            self._stale.clear()
            for op in list(self.outcomes):
                self._forget(op)

    def get(self, value: Value) -> ShapeOrData:
        self.follow_rules()
        owner = self._owner(value)
        if self._stale and owner is not None:
            self._refresh(owner.position)
        if value not in self.answers:
            if not self.program.holds(value):
                raise ModelError(f"{value.name} is not in this program")
            if owner is None:
                self.answers[value] = self.given(value)
            else:
                self._backtrack(owner)
        return self.answers[value]

    def outcome_of(self, op: Op) -> Outcome:
        self.follow_rules()
        if op not in self.program.block:
            raise ModelError(f"{op} is not at the top level of this program")
        if self._stale:
            self._refresh(op.position)
        if op not in self.outcomes:
            self._backtrack(op)
        return self.outcomes[op]

    def peek(self, value: Value) -> ShapeOrData | None:
        self.follow_rules()
        if self._stale and value not in self.pinned:
            if self._in_doubt is None:
                self._in_doubt = set(self._downstream(self._stale))
            if self._owner(value) in self._in_doubt:
                return None
        return self.answers.get(value)

    def run_all(self) -> None:
        self._refresh(inf)
        block, answers, outcomes = self.program.block, self.answers, self.outcomes
        given: dict[int, ShapeOrData] = {}  # Weights of one type share what they declare.
        for value in *block.arguments, *block.constants:
            if value not in answers:
                kind = id(value.declared)
                answers[value] = given.get(kind) or given.setdefault(kind, self.given(value))
        answer_of: Callable[[Any], ShapeOrData | None] = answers.get
        recalled, pinned = self._memo.get, self.pinned
        for op in [op for op in block.ops if op not in outcomes] if outcomes else block.ops:
            if op.regions or pinned:
                self._run(op)
                continue
            # The common case of `_run`, spelled out for speed.
            read, results = op.operands, op.results
            if len(read) == 1:
                key: tuple[object, ...] = op.call, id(answer_of(read[0]))
            elif len(read) == 2:
                key = op.call, id(answer_of(read[0])), id(answer_of(read[1]))
            else:
                key = (op.call, *map(id, map(answer_of, read))) if read else (op.call,)
            outcome = recalled(key) or self._apply(op, [*map(answer_of, read)], key, "")
            outcomes[op] = outcome
            if len(results) == 1:
                answers[results[0]] = outcome.results[0]
            else:
                answers.update(zip(results, outcome.results, strict=True))
            self.runs += 1

    def pin(self, value: Value, answer: ShapeOrData) -> None:
        self.pinned[value] = self.answers[value] = answer
        self.revision += 1
        self.input_revision += value.name in self.program.inputs
        self._touch(value.defining_op)
        for op in *self.readers(value), *filter(None, [value.block.parent]):
            self.changed(op)
        if self.symbols.trust_declared and value.name in self.program.inputs:
            # A declared shape may name a size of an input that its op does not read.
            for op in [op for op in self.program.walk() if op.call.rule is None]:
                self.changed(op)

    def input_ranks(self) -> dict[str, int]:
        """A number for each of the inputs' symbols, in the order in which they first appear."""
        shown = [str(f) for v in self.program.inputs.values() for f in self.get(v).formulas()]
        # A size labelled `past + seq` comes last, so that it is the one to be solved for.
        symbols = self.symbols
        names = sorted(dict.fromkeys([*shown, *symbols.by_name]), key=symbols.claimed.__contains__)
        return {name: number for number, name in enumerate(names)}

    # ---- running ops

    def _owner(self, value: Value) -> Op | None:
        """The top-level op whose run gives the value its answer."""
        op = value.defining_op or value.block.parent
        return op and op.ancestor_in(self.program.block)

    def _backtrack(self, target: Op) -> None:
        answers, stack = self.answers, [target]
        while stack:
            op = stack[-1]
            waiting = len(stack)
            for value in op.reads() if op not in self.outcomes else ():
                if value is None or value in answers:
                    continue
                if value.defining_op is None:
                    answers[value] = self.given(value)
                else:
                    stack.append(value.defining_op)
            if len(stack) == waiting and stack.pop() not in self.outcomes:
                self._run(op)

    def _run(self, op: Op) -> None:
        answers = self.answers
        if op.regions:
            outcome = self.rerun(op, answers.__getitem__, answers, "")
        else:
            outcome = self.outcome(op, [None if v is None else answers[v] for v in op.operands])
        self.outcomes[op] = outcome
        self.runs += 1
        if len(op.results) == 1:
            answers[op.results[0]] = outcome.results[0]
        else:
            answers.update(zip(op.results, outcome.results, strict=True))
        if self.pinned:
            answers.update({v: self.pinned[v] for v in op.results if v in self.pinned})

    def rerun(
        self,
        op: Op,
        answer: Callable[[Value], ShapeOrData],
        inner: dict[Value, ShapeOrData],
        suffix: str,
    ) -> Outcome:
        """Run an op on the given answers. The answers for values in its regions go to `inner`."""
        operands = [None if value is None else answer(value) for value in op.operands]
        if not op.regions:
            return self.outcome(op, operands, suffix)
        from symshape.analysis.regions import Nest  # Most models never need it.

        nest = Nest(self, answer, suffix)
        outcome = nest.run(op, operands)
        inner |= nest.answers
        return outcome

    # ---- following edits

    def changed(self, op: Op) -> None:
        self.revision += 1
        self._touch(top := op.ancestor_in(self.program.block))
        if top in self.outcomes:
            assert top is not None
            self._stale.add(top)
            self._in_doubt = None

    def erased(self, op: Op) -> None:
        self.revision += 1
        self._forget(op)
        self._stale.discard(op)
        for value in op.results:
            self.answers.pop(value, None)
            self.pinned.pop(value, None)

    def extended(self) -> None:
        self.revision += 1

    def take_touched(self) -> Sequence[Op]:
        """Infer all that the edits have left open, and give the ops affected since the last call.

        Erased ops are among them. The first call gives every op.
        """
        if self._touched is None:
            self.run_all()
            self._touched = set()
            return self.program.ops
        self._refresh(inf)
        touched = sorted(self._touched, key=run_order)
        for op in touched:
            if op in self.program.block:
                self._backtrack(op)
        self._touched = set()
        return touched

    def _touch(self, op: Op | None) -> None:
        if self._touched is not None and op is not None:
            self._touched.add(op)

    def readers(self, value: Value) -> Iterator[Op]:
        """The top-level ops that read the value and have been inferred."""
        for op in *value.users, *[block.parent for block in value.yielded_by]:
            if op is not None and (top := op.ancestor_in(self.program.block)) in self.outcomes:
                assert top is not None
                yield top

    def _downstream(self, ops: Iterable[Op]) -> list[Op]:
        found = list(ops)
        seen = set(found)
        for op in found:
            for value in op.results:
                for reader in self.readers(value) if value not in self.pinned else ():
                    if reader not in seen:
                        seen.add(reader)
                        found.append(reader)
        return found

    def _forget(self, op: Op) -> None:
        self._touch(op)
        self.outcomes.pop(op, None)
        values = list(op.results)
        for block in op.blocks():
            values += [*block.arguments, *block.constants]
            values += [value for inner in block.ops for value in inner.results]
        for value in values:
            if value not in self.pinned:
                self.answers.pop(value, None)

    def _refresh(self, until: object) -> None:
        """Re-run the edited ops up to a position, and their readers while results change."""
        queue = [(run_order(op), op) for op in self._stale]
        heapify(queue)
        self._in_doubt = None
        while queue and queue[0][0][0] <= until:  # type: ignore[operator]
            op = heappop(queue)[1]
            if op not in self._stale:
                continue
            before = [self.answers.get(value) for value in op.results]
            self._forget(op)
            self._stale.remove(op)
            try:
                self._backtrack(op)
            except SymshapeError:
                # Forget it and its readers, so that only a query which needs this op raises.
                for lost in self._downstream([op]):
                    self._forget(lost)
                    self._stale.discard(lost)
                continue
            for value, old in zip(op.results, before, strict=True):
                for reader in self.readers(value) if self.answers[value] != old else ():
                    if reader not in self._stale:
                        self._stale.add(reader)
                        heappush(queue, (run_order(reader), reader))

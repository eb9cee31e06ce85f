"""Answers under every fact of the program."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from constraints import FAR, GE, Condition, conjuncts
from infer_rules import ShapeError, ShapeOrData, Unknown
from infer_rules.core.call import Outcome
from infer_rules.core.context import Fresh
from symshape.analysis.facts import Fact, FactKind, Solved
from symshape.analysis.inference import Inference
from symshape.analysis.repeated_ops import shared_symbols
from symshape.ir.graph import Op, Value
from symshape.support.progress import stage

_MAX_ROUNDS = 4


def _is_far_limit(condition: Condition) -> bool:
    return all(part.kind is GE and part.args[0].const > FAR for part in conjuncts(condition))


class Refinement:
    """One state of the program: after an edit it is made anew, never patched."""

    def __init__(
        self, inference: Inference, declarations: Sequence[Fact], earlier: Refinement | None = None
    ) -> None:
        count = len(inference.program.ops)
        with stage(lambda: f"inferring: {len(inference.outcomes):,} of {count:,} ops"):
            inference.run_all()
        self.revision = inference.revision
        self._inference = inference
        program = inference.program
        shown = [str(f) for v in program.inputs.values() for f in inference.get(v).formulas()]
        # A size labelled `past + seq` comes last, so that it is the one to be solved for.
        symbols = inference.symbols
        names = sorted(dict.fromkeys([*shown, *symbols.by_name]), key=symbols.claimed.__contains__)
        self._inputs = {name: number for number, name in enumerate(names)}
        self._retried: dict[Value, ShapeOrData] = {}
        self.outcomes = dict(inference.outcomes)
        self.facts: list[Fact] = list(declarations)
        self.fresh: dict[str, tuple[Fresh, Op]] = {}
        self.assumptions_hold = True  # False if the other facts rule them out
        self.contract: object = None  # `Contract.of` keeps it here
        self._stated: set[object] = set()
        self._made: dict[str, int] = {}
        self._undecided: list[Op] = []
        for op in inference.program.ops:
            outcome = self.outcomes[op]
            if outcome.statements or outcome.fresh or outcome.cause:
                self._record(op, outcome)
        self.solved: Solved = self._solve(earlier.solved if earlier else None)
        for number in range(1, _MAX_ROUNDS):
            count = len(self.facts)
            self._retry_unknown(f"r{number}")
            self._share_symbols()
            if len(self.facts) == count:
                break
            self.solved = self._solve()

    def answer(self, value: Value) -> ShapeOrData:
        return self.solved.refine(self._retried.get(value) or self._inference.answers[value])

    def covers(self, value: Value) -> bool:
        """False for a value that has been erased."""
        return value in self._inference.answers

    def unrefined(self, values: Iterable[Value]) -> list[ShapeOrData]:
        answers = self._inference.answers
        return list(
            map((answers | self._retried if self._retried else answers).__getitem__, values)
        )

    def has_unknown(self) -> bool:
        return Unknown in map(type, self._inference.answers.values())

    def of_kind(self, *kinds: FactKind) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind in kinds]

    def rank(self, name: str) -> tuple[int, int]:
        """Of equal symbols an input's stays, and otherwise the earliest."""
        return (0, self._inputs[name]) if name in self._inputs else (1, self._made.get(name, 0))

    def _record(self, op: Op, outcome: Outcome) -> None:
        if outcome.cause and op.call.rule:
            self._undecided.append(op)
        for statement in outcome.statements:
            if (key := (statement.condition, statement.assumed)) not in self._stated:
                self._stated.add(key)
                self.facts.append(Fact.stated(statement, statement.origin or op))
        for fresh in outcome.fresh:
            self.fresh[str(fresh.symbol)] = fresh, op
            self._made[str(fresh.symbol)] = len(self._made)

    def _solve(self, earlier: Solved | None = None) -> Solved:
        with suppress(ShapeError):
            return Solved(self._useful_facts(), self.rank, earlier)
        if self.of_kind("assumption") and (declared := self.of_kind("declaration")):
            stated = self.of_kind("requirement", "identity", "declaration")
            try:
                self._start_again(declared)
            except ShapeError:
                Solved(stated, self.rank)  # this clash names facts, and in the inputs' own symbols
                raise
            with suppress(ShapeError):
                return Solved(self.facts, self.rank)
        solved = Solved(self.of_kind("requirement", "identity", "declaration"), self.rank)
        self.assumptions_hold = False
        return solved

    def _useful_facts(self) -> list[Fact]:
        """That a size fits some number type simplifies nothing, unless a declaration denies it."""
        if self.of_kind("declaration"):
            return self.facts
        return [f for f in self.facts if f.kind != "assumption" or not _is_far_limit(f.condition)]

    def _start_again(self, declared: list[Fact]) -> None:
        """Declarations may rule an assumption out. On narrowed operands, rules do without it."""
        self.facts, self._stated = declared, set()
        self.solved = Solved(declared, self.rank)
        for op in self._inference.program.ops:
            self._retry(op, "r0", op.results)

    def _retry_unknown(self, suffix: str) -> None:
        """Ops that could not decide get another try."""
        if self.facts and any(self.outcomes[op].cause for op in self._undecided):
            for op in self._inference.program.ops:
                if lost := [v for v in op.results if isinstance(self.answer(v), Unknown)]:
                    self._retry(op, suffix, lost)

    def _retry(self, op: Op, suffix: str, replaced: Sequence[Value]) -> None:
        """Run an op again on narrowed operands. Its earlier facts stay: they did the narrowing."""
        narrowing = self.solved.store.solution().ranges
        inner: dict[Value, ShapeOrData] = {}
        outcome = self._inference.rerun(
            op, lambda value: self.answer(value).mapped(narrowing.narrow), inner, suffix
        )
        retried = [r for v, r in zip(op.results, outcome.results, strict=True) if v in replaced]
        if op.regions and suffix != "r0" and all(isinstance(r, Unknown) for r in retried):
            return  # it would only state its facts again, in new symbols
        stated = [s._replace(condition=narrowing.widen(s.condition)) for s in outcome.statements]  # type: ignore[arg-type]
        outcome = outcome._replace(
            results=tuple([result.mapped(narrowing.widen) for result in outcome.results]),
            statements=tuple([s for s in stated if isinstance(s.condition, Condition)]),
        )
        self._retried |= {value: answer.mapped(narrowing.widen) for value, answer in inner.items()}
        self._record(op, outcome)
        if len(replaced) == len(op.results):
            self.outcomes[op] = outcome
        for value, result in zip(op.results, outcome.results, strict=True):
            if value in replaced and value not in self._inference.pinned:
                self._retried[value] = result

    def _share_symbols(self) -> None:
        if len(self.fresh) > 1:
            for fact in shared_symbols(self.outcomes, self.answer):
                if (key := (fact.condition, False)) not in self._stated:
                    self._stated.add(key)
                    self.facts.append(fact)

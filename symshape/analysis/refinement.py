"""Answers under every fact of the program, for one state of it.

The facts of all ops go into one store. Then, in a few rounds, rules that could not decide get
another try under those facts, and ops that repeat each other get equal symbols.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from constraints import (
    FAR,
    GE,
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    DimExpr,
    conjuncts,
    eq,
)
from infer_rules import ShapeError, ShapeOrData, Unknown
from infer_rules.core.alternatives import Alternatives, is_lost
from infer_rules.core.call import Outcome
from infer_rules.core.context import Fresh
from symshape.analysis.facts import Fact, FactKind, Solved, Source
from symshape.analysis.inference import Inference
from symshape.analysis.repeated_ops import ValueNumbering
from symshape.ir.graph import Op, Value, run_order
from symshape.support.progress import stage

MAX_ROUNDS = 4
_RESTART = "r0"  # ends the names of fresh symbols that are made when every op runs again


def is_far_limit(condition: Condition) -> bool:
    """Whether it only says that a size fits some number type, as `n < 2**31` does."""
    return all(part.kind is GE and part.args[0].const > FAR for part in conjuncts(condition))


def rerun_narrowed(
    inference: Inference,
    op: Op,
    answer: Callable[[Value], ShapeOrData],
    store: ConstraintStore,
    suffix: str,
    wanted: Sequence[Value],
) -> tuple[Outcome, dict[Value, ShapeOrData]] | None:
    """Run an op again, on operands whose symbols carry the ranges that the store gives them.

    It gives the outcome, and the answers for the wanted results and the values in the op's regions.
    """
    ranges = store.solution().ranges
    inner: dict[Value, ShapeOrData] = {}
    outcome = inference.rerun(op, lambda value: answer(value).mapped(ranges.narrow), inner, suffix)
    results = {v: x.mapped(ranges.widen) for v, x in zip(op.results, outcome.results, strict=True)}
    if op.regions and suffix != _RESTART and all(is_lost(results[v]) for v in wanted):
        return None  # It would only state its facts again, in new symbols.
    stated = [s._replace(condition=ranges.widen(s.condition)) for s in outcome.statements]  # type: ignore[arg-type]
    outcome = outcome._replace(
        results=tuple(results.values()),
        statements=tuple([s for s in stated if isinstance(s.condition, Condition)]),
        rounds={
            each: made._replace(trips=ranges.widen(made.trips))
            for each, made in (outcome.rounds or {}).items()
        },
    )
    answers = {value: found.mapped(ranges.widen) for value, found in inner.items()}
    return outcome, answers | {v: results[v] for v in wanted if v not in inference.pinned}


class Refinement:
    """It serves whatever goes over the whole program. After an edit a new one is made."""

    def __init__(
        self, inference: Inference, declarations: Sequence[Fact], earlier: Refinement | None = None
    ) -> None:
        count = len(inference.program.ops)
        with stage(lambda: f"inferring: {len(inference.outcomes):,} of {count:,} ops"):
            inference.run_all()
        self.inference = inference
        self._inputs = inference.input_ranks()
        self._retried: dict[Value, ShapeOrData] = {}
        self.outcomes = dict(inference.outcomes)
        self.facts: list[Fact] = list(declarations)
        self.fresh: dict[str, tuple[Fresh, Op]] = {}
        self.assumptions_hold = True  # False if the other facts rule them out
        self.contract: object = None  # `Contract.of` keeps it here
        self._stated: set[object] = set()
        self._made: dict[str, int] = {}
        self._undecided: list[Op] = []
        recorded = set()  # Ops that share an outcome state the same.
        for op in inference.program.ops:
            outcome = self.outcomes[op]
            if (
                outcome.fresh
                or outcome.cause
                or (outcome.statements and id(outcome) not in recorded)
            ):
                recorded.add(id(outcome))
                self._record(op, outcome)
        self._share_counts()
        self.solved: Solved = self._solve(earlier.solved if earlier else None)
        for number in range(1, MAX_ROUNDS):
            count = len(self.facts)
            self._retry_unknown(f"r{number}")
            self._share_symbols()
            if self._retried:
                self._share_counts()
            if len(self.facts) == count:
                break
            self.solved = self._solve()

    def answer(self, value: Value) -> ShapeOrData:
        return self.solved.refine(self._unrefined(value))

    def decide(self, condition: Cond) -> bool | None:
        try:
            return self.solved.store.decide(condition)
        except ContradictionError as error:
            raise self.solved.clash(error) from None

    def bounds(self, size: Dim) -> tuple[float, float]:
        try:
            return self.solved.store.bounds(size)
        except ContradictionError as error:
            raise self.solved.clash(error) from None

    def fresh_symbol(self, name: str) -> DimExpr | None:
        return self.fresh[name][0].symbol if name in self.fresh else None

    def _unrefined(self, value: Value) -> ShapeOrData:
        return self._retried.get(value) or self.inference.answers[value]

    def covers(self, value: Value) -> bool:
        """False for a value that has been erased."""
        return value in self.inference.answers

    def unrefined(self, values: Iterable[Value]) -> list[ShapeOrData]:
        answers = self.inference.answers
        return list(
            map((answers | self._retried if self._retried else answers).__getitem__, values)
        )

    def has_unknown(self) -> bool:
        return not {Unknown, Alternatives}.isdisjoint(map(type, self.inference.answers.values()))

    def of_kind(self, *kinds: FactKind) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind in kinds]

    def rank(self, name: str) -> tuple[int, int]:
        """When two symbols are equal, keep the one that names an input's size, or the earlier."""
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
        """Leave out assumptions such as `n < 2**31`: they never simplify a formula.

        Keep them if the user declared anything, which might contradict them.
        """
        if self.of_kind("declaration"):
            return self.facts
        return [f for f in self.facts if f.kind != "assumption" or not is_far_limit(f.condition)]

    def _start_again(self, declared: list[Fact]) -> None:
        """Run every op again under the declarations, so that none assumes what they rule out."""
        self.facts, self._stated = declared, set()
        self.solved = Solved(declared, self.rank)
        for op in self.inference.program.ops:
            self._retry(op, _RESTART, op.results)

    def _retry_unknown(self, suffix: str) -> None:
        """If some rule could not decide, run the ops with unknown results under the facts."""
        if self.facts and any(self.outcomes[op].cause for op in self._undecided):
            for op in self.inference.program.ops:
                if lost := [v for v in op.results if is_lost(self.answer(v))]:
                    self._retry(op, suffix, lost)

    def _retry(self, op: Op, suffix: str, replaced: Sequence[Value]) -> None:
        """Run an op again on narrowed operands. Its earlier facts stay: they did the narrowing."""
        found = rerun_narrowed(self.inference, op, self.answer, self.solved.store, suffix, replaced)
        if found:
            outcome, answers = found
            self._record(op, outcome)
            self._retried |= answers
            if len(replaced) == len(op.results):
                self.outcomes[op] = outcome

    def _share_counts(self) -> None:
        if not self.fresh:
            return
        from symshape.analysis.shared_counts import SharedCounts  # most models never need it

        counts = SharedCounts(self.inference.program, self.outcomes, self._unrefined)
        for fact in counts.update({op for _, op in self.fresh.values()})[1]:
            if (key := (fact.condition, fact.kind == "assumption")) not in self._stated:
                self._stated.add(key)
                self.facts.append(fact)

    def _share_symbols(self) -> None:
        """State that the fresh symbols of ops which repeat each other are equal."""
        if len(self.fresh) < 2:
            return
        makers = [op for op in {op for _, op in self.fresh.values()} if self.outcomes[op].fresh]
        counts = Counter(op.call for op in makers)
        unrefined = self._unrefined if self._retried else self.inference.answers.__getitem__
        numbering = ValueNumbering(self.outcomes, unrefined, self.answer)
        repeats = numbering.update(op for op in makers if counts[op.call] > 1)
        for op in sorted(filter(repeats.get, repeats), key=run_order):
            earlier = repeats[op]
            for ours, theirs in numbering.repeated_symbols(op, earlier) if earlier else ():
                same = eq(ours, theirs)
                if isinstance(same, Condition) and (same, False) not in self._stated:
                    self._stated.add((same, False))
                    reason = f"it repeats {earlier}"
                    self.facts.append(Fact(same, "identity", reason, op, Source.SAME_OP))

"""Refined answers that follow edits, at a cost that does not grow with the program.

It finds the facts that a `Refinement` finds, but keeps them from one question to the next, and
renews only those of the ops that an edit has touched. A question gets a store of the facts that
bear on it. What it cannot settle in that way, such as a contradiction, it leaves to a `Refinement`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from heapq import heappop, heappush

from constraints import Cond, Condition, ContradictionError, Dim, DimExpr, eq, substitute
from infer_rules import ShapeOrData, SymshapeError, Unknown
from infer_rules.core.alternatives import is_lost
from infer_rules.core.call import Outcome
from infer_rules.core.context import Statement
from symshape.analysis.fact_index import FactIndex, Order
from symshape.analysis.facts import Fact
from symshape.analysis.inference import Inference
from symshape.analysis.refinement import MAX_ROUNDS, is_far_limit, rerun_narrowed
from symshape.analysis.repeated_ops import ValueNumbering
from symshape.analysis.shared_counts import SharedCounts
from symshape.ir.graph import Op, Value, run_order

_NOTHING = Outcome(())


class IncrementalRefinement:
    """Call `follow` before each question. The answers are those that a new instance would give."""

    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._revision: int | None = None
        self._is_usable = False
        self._outcomes: dict[Op, Outcome] = {}  # those whose facts and symbols are on record
        self._declarations: list[Fact] = []
        self._far_limits: Counter[Condition] = Counter()  # see `is_far_limit`
        self._input_ranks: dict[str, int] = {}
        self._input_revision: object = None
        self._fresh: dict[str, tuple[DimExpr, Order]] = {}
        # Value numbering reads only the stated facts. If it read its own conclusions too, one of
        # them could keep itself alive after an edit had taken its reason away.
        self._stated, self._known = FactIndex(self._order), FactIndex(self._order)
        self._unsolved: set[str] = set()  # buckets that have changed since a store was made of them
        self._unsearched: set[str] = set()  # the same, for the deeper search of `decide`
        self._numbering = ValueNumbering(
            inference.outcomes, inference.answers.__getitem__, self._for_numbering
        )
        self._counts = SharedCounts(inference.program, inference.outcomes, inference.get)
        self._repeated: dict[Op, list[tuple[DimExpr, DimExpr]]] = {}
        self._earlier_symbol: dict[str, Dim] = {}
        # Each size that the numbering has read: its simplest form, and the values that have it.
        self._read: dict[DimExpr, tuple[Dim, set[Value]]] = {}
        self._read_by_symbol: defaultdict[str, set[DimExpr]] = defaultdict(set)
        self._undecided: set[Op] = set()
        self._retried: dict[Value, ShapeOrData] = {}
        self._retried_facts: list[Condition] = []
        self._must_retry = False
        self._refined: dict[ShapeOrData, ShapeOrData] = {}

    # ---- questions

    def answer(self, value: Value) -> ShapeOrData:
        found = self._retried.get(value) or self._inference.get(value)
        if found not in self._refined:
            self._refined[found] = found.mapped(self._simplify)
        return self._refined[found]

    def decide(self, condition: Cond) -> bool | None:
        self._search_for_conflict()
        nearby = self._known.slice(_names([condition]), nearby=True)
        verdict = nearby.store.decide(condition)
        if verdict is None and not nearby.is_complete:
            return self._known.slice(_names([condition])).store.decide(condition)
        return verdict

    def bounds(self, size: Dim) -> tuple[float, float]:
        self._search_for_conflict()
        return self._known.slice(_names([size])).store.bounds(size)

    def fresh_symbol(self, name: str) -> DimExpr | None:
        return self._fresh[name][0] if name in self._fresh else None

    def _simplify(self, size: Dim) -> Dim:
        return self._known.slice(_names([size]), nearby=True).store.simplify(size)

    def _search_for_conflict(self) -> None:
        for name in filter(self._known.may_clash, self._unsearched):
            if clashing := self._known.slice(frozenset([name])).store.conflict():
                raise ContradictionError(clashing)
        self._unsearched.clear()

    # ---- following edits

    def follow(self, declarations: Sequence[Fact]) -> bool:
        """Catch up with the edits. False if this state of the program needs a `Refinement`."""
        if self._revision != self._inference.revision:
            self._revision, self._is_usable = None, False
            # A Refinement names the ops at fault, or finds an assumption to do without.
            with suppress(SymshapeError, ContradictionError):
                self._record(self._inference.take_touched(), declarations)
                self._is_usable = self._retry_undecided()
            self._revision = self._inference.revision
        return self._is_usable

    def _order(self, name: str) -> Order:
        """The order of `Refinement.rank`."""
        if name in self._input_ranks:
            return 0, self._input_ranks[name]
        return self._fresh[name][1] if name in self._fresh else (1, (), name)

    def _record(self, touched: Sequence[Op], declarations: Sequence[Fact]) -> None:
        outcomes, numbered = self._inference.outcomes, self._numbering.keys
        self._rank_inputs()
        self._declare(declarations)
        renumber, is_watchful = set(), bool(self._undecided)
        for op in touched:
            new = outcomes.get(op, _NOTHING)
            if new.statements or new.fresh or new.cause or op in self._outcomes:
                self._record_op(op, new)
            if new.fresh or op in numbered:
                renumber.add(op)
            if is_watchful and not self._must_retry:
                self._must_retry = self._bears_on_retries(op)
        gone, come = map(_as_outcome, self._counts.update(touched))
        self._replace(self._useful(gone, -1), self._useful(come, 1))
        if not numbered:  # It takes two fresh symbols to repeat one. From then on, number all ops.
            renumber = set(outcomes) if len(self._fresh) > 1 else set()
        self._find_repeats(renumber)
        self._must_retry |= self._settle()

    def _replace(self, old: Sequence[Condition], new: Sequence[Condition]) -> None:
        self._stated.replace(old, new)
        self._known.replace(old, new)

    def _reorder(self, names: Iterable[str]) -> None:
        for name in names:
            self._stated.reorder(name)
            self._known.reorder(name)

    def _rank_inputs(self) -> None:
        inference = self._inference
        counts = len(inference.program.inputs), len(inference.symbols.by_name)
        revision = inference.input_revision, counts
        if revision != self._input_revision:
            old, new = self._input_ranks, inference.input_ranks()
            self._input_ranks, self._input_revision = new, revision
            self._reorder({name for name, _ in old.items() ^ new.items()})

    def _declare(self, declarations: Sequence[Fact]) -> None:
        if declarations != self._declarations:
            old, new = ([f.condition for f in each] for each in (self._declarations, declarations))
            if not (old and new):  # The far limits come with the first one, and go with the last.
                (old or new).extend(self._far_limits.elements())
            self._replace(old, new)
            self._declarations = list(declarations)

    def _record_op(self, op: Op, new: Outcome) -> None:
        old = self._outcomes.pop(op, _NOTHING)
        if new.statements or new.fresh or new.cause:
            self._outcomes[op] = new
        before = {str(each.symbol): self._fresh.pop(str(each.symbol), None) for each in old.fresh}
        after = {
            str(each.symbol): (each.symbol, (1, run_order(op), slot))
            for slot, each in enumerate(new.fresh)
        }
        self._fresh |= after
        self._reorder([name for name in before | after if before.get(name) != after.get(name)])
        if old.statements != new.statements:
            self._replace(self._useful(old, -1), self._useful(new, 1))
        if new.cause and op.call.rule:
            self._undecided.add(op)
        else:
            self._undecided.discard(op)
        self._must_retry |= bool(old.cause or new.cause)

    def _useful(self, outcome: Outcome, change: int) -> list[Condition]:
        """The conditions that go into the stores. It also counts the far limits in or out."""
        useful = []
        for statement in outcome.statements:
            is_far = statement.assumed and is_far_limit(statement.condition)
            if is_far:
                self._far_limits[statement.condition] += change
            if self._declarations or not is_far:
                useful.append(statement.condition)
        return useful

    def _settle(self) -> bool:
        """Bring the index of known facts up to date. True if they have changed."""
        if changed := self._known.settle():
            self._refined = {}
            self._unsolved |= changed
            self._unsearched |= changed
        return bool(changed)

    def _solve(self) -> None:
        """It raises ContradictionError if facts that have changed clash with others."""
        for name in filter(self._known.may_clash, self._unsolved):
            self._known.slice(frozenset([name])).store.solution()
        self._unsolved.clear()

    # ---- repeated ops

    def _find_repeats(self, ops: set[Op]) -> None:
        """An equality that is found may show more ops to be alike, so go on until none does."""
        changed = self._stated.settle()
        while ops := ops | self._readers_of_changed_sizes(changed):
            changed = set()
            for op, earlier in self._numbering.update(ops).items():
                old = self._repeated.pop(op, [])
                new = self._numbering.repeated_symbols(op, earlier) if earlier else []
                if new:
                    self._repeated[op] = new
                if old != new:
                    self._known.replace(_equalities(old), _equalities(new))
                    for ours, _ in old:
                        del self._earlier_symbol[str(ours)]
                    self._earlier_symbol |= {str(ours): theirs for ours, theirs in new}
                    changed |= _names([ours for ours, _ in old + new])
            ops = set()

    def _for_numbering(self, value: Value) -> ShapeOrData:
        def simplest(size: Dim) -> Dim:
            if isinstance(size, int):
                return size
            if size not in self._read:
                self._read[size] = self._simplest(size), set()
            self._read[size][1].add(value)
            return self._read[size][0]

        return self._inference.answers[value].mapped(simplest)

    def _simplest(self, size: DimExpr) -> Dim:
        """The size under the stated facts. It notes which symbols' facts that depends on."""
        own = _names([size])
        earlier = self._earlier_symbol
        found = substitute(size, {name: earlier[name] for name in own if name in earlier})
        names = _names([found])
        if not all(map(self._stated.is_only_bounded, names)):
            store, names, _ = self._stated.slice(names, nearby=True)
            with suppress(ContradictionError):  # `_solve` finds it again, once all is on record.
                found = store.simplify(found)
        for name in own | names:
            self._read_by_symbol[name].add(size)
        return found

    def _readers_of_changed_sizes(self, names: Iterable[str]) -> set[Op]:
        ops: set[Op | None] = set()
        for size in {size for name in names for size in self._read_by_symbol.pop(name, ())}:
            before, values = self._read[size]
            if (after := self._simplest(size)) != before:
                self._read[size] = after, set()
                ops.update(*[(value.defining_op, *value.users) for value in values])
        return {op for op in ops if op is not None and op in self._numbering.keys}

    # ---- ops whose rules could not decide

    def _bears_on_retries(self, op: Op) -> bool:
        answers = self._inference.answers
        return any(v in self._retried or isinstance(answers.get(v), Unknown) for v in op.results)

    def _retry_undecided(self) -> bool:
        """Run those ops again under the facts. False if that makes fresh symbols."""
        if self._must_retry:
            self._known.replace(self._retried_facts, ())
            self._retried, self._retried_facts = {}, []
            self._settle()
        self._solve()
        for number in range(1, MAX_ROUNDS) if self._must_retry else ():
            if (stated := self._retry(f"r{number}")) is None:
                return False
            self._known.replace((), stated)
            self._retried_facts += stated
            if not self._settle():
                break
            self._solve()
        self._must_retry = False
        return True

    def _retry(self, suffix: str) -> list[Condition] | None:
        """One round, through the undecided ops and the readers of what it settles."""
        inference, stated = self._inference, []
        stuck = {op for value in self._retried for op in inference.readers(value)}
        seen = self._undecided | stuck
        queue = sorted([(run_order(op), op) for op in seen])
        while queue:
            op = heappop(queue)[1]
            if not (lost := [v for v in op.results if is_lost(self.answer(v))]):
                continue
            sizes = [size for v in op.reads() if v for size in self.answer(v).formulas()]
            store = self._known.slice(_names(sizes), nearby=True).store
            if not (found := rerun_narrowed(inference, op, self.answer, store, suffix, lost)):
                continue
            outcome, answers = found
            if outcome.fresh:
                return None
            stated += [statement.condition for statement in outcome.statements]
            self._retried |= answers
            for value in lost:
                is_settled = not is_lost(self.answer(value))
                for reader in set(inference.readers(value)) - seen if is_settled else ():
                    seen.add(reader)
                    heappush(queue, (run_order(reader), reader))
        return stated


def _as_outcome(facts: Iterable[Fact]) -> Outcome:
    return Outcome(
        (), tuple([Statement(f.condition, f.reason, f.kind == "assumption") for f in facts])
    )


def _names(formulas: Iterable[Dim | Cond]) -> frozenset[str]:
    return frozenset([a.name for f in formulas if not isinstance(f, int) for a in f.symbols])


def _equalities(pairs: Iterable[tuple[DimExpr, DimExpr]]) -> list[Condition]:
    return [same for a, b in pairs if isinstance(same := eq(a, b), Condition)]

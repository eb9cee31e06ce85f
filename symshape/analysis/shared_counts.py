"""Fresh symbols that count the same thing, and those that count a constant.

`NonZero(m)`, `Compress(x, m)` and the sum of `Cast(m)` each make a symbol, since a rule sees no
other op. Here each symbol is traced back to the mask, and facts state that the three are equal.
Nothing is traced, and no constant is read, in a program without such symbols.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from constraints import Cond, Condition, Dim, DimExpr, eq, implies, interval, total
from infer_rules import ShapeOrData, SymshapeError, Tensor, Trait
from infer_rules.core.call import Operands, Outcome
from infer_rules.core.cases import applied
from infer_rules.core.context import Fresh
from infer_rules.core.tallies import Derivation, Flow, Histogram, Listed, Measure, Padded, Tally
from symshape.analysis import summaries
from symshape.analysis.facts import Fact, Source
from symshape.analysis.summaries import Amount, Step, Summary, Table
from symshape.ir.graph import Op, Value, run_order
from symshape.ir.program import Program

MAX_STEPS = 32  # between a symbol and what it counts
_MAX_LIKENESS = 3  # two sources are compared op by op to this depth


class _Reading(NamedTuple):
    """`formula`, in the fresh symbols of `op`, is the amount wherever `when` holds."""

    formula: Dim
    amount: Amount
    when: Cond
    op: Op
    is_inner: bool


class SharedCounts:
    """It keeps its facts by group, so that an edit renews only those that it may change."""

    def __init__(
        self,
        program: Program,
        outcomes: Mapping[Op, Outcome],
        answer: Callable[[Value], ShapeOrData],
    ) -> None:
        self._program, self._outcomes, self._answer = program, outcomes, answer
        self._keys: dict[Op, list[Hashable]] = {}  # the groups in which a top-level op has readings
        self._groups: defaultdict[Hashable, dict[Op, list[_Reading]]] = defaultdict(dict)
        self._facts: dict[Hashable, list[Fact]] = {}
        self._dependents: defaultdict[Op, set[Op]] = defaultdict(set)
        self._constants: dict[Hashable, Table | None] = {}
        self._consulted: set[Op] = set()

    def update(self, touched: Iterable[Op]) -> tuple[list[Fact], list[Fact]]:
        """Hear of new, edited or erased ops. It gives the facts that go, and those that come."""
        makers: set[Op] = set()
        for op in touched:
            makers.update(self._dependents.pop(op, ()))
            if op in self._keys or (op in self._outcomes and self._outcomes[op].fresh):
                makers.add(op)
        changed: dict[Hashable, None] = {}
        for op in makers:
            for key in self._keys.pop(op, ()):
                del self._groups[key][op]
                changed[key] = None
        for op in sorted(makers & self._outcomes.keys(), key=run_order):
            changed |= dict.fromkeys(self._enter(op))
        old: list[Fact] = []
        new: list[Fact] = []
        for key in changed:
            old += self._facts.pop(key, ())
            if group := self._groups[key]:
                readings = [each for op in sorted(group, key=run_order) for each in group[op]]
                self._facts[key] = facts = list(_related(readings))
                new += facts
            else:
                del self._groups[key]
        return old, new

    def _enter(self, top: Op) -> list[Hashable]:
        self._consulted = set()
        made: defaultdict[Op, list[Fresh]] = defaultdict(list)
        for fresh in self._outcomes[top].fresh:
            made[fresh.origin or top].append(fresh)
        found: defaultdict[Hashable, list[_Reading]] = defaultdict(list)
        for op, symbols in made.items():
            for reading in self._readings(op, symbols, op is not top):
                if (key := _group_of(reading)) is not None:
                    found[key].append(reading)
        for key, readings in found.items():
            self._groups[key][top] = readings
        for op in self._consulted:
            if owner := op.ancestor_in(self._program.block):
                self._dependents[owner].add(top)
        if found:
            self._keys[top] = list(found)
        return list(found)

    def _readings(self, op: Op, symbols: list[Fresh], is_inner: bool) -> Iterator[_Reading]:
        asked = [(f.symbol, f.tally, self._measured(op, f.tally)) for f in symbols if f.tally]
        own: list[tuple[Dim, Tally, Value | None]] = [*asked]
        if not asked and len(op.results) == 1 and self._step(op.results[0]):
            # The symbols stand for the elements of a short integer result.
            items = getattr(self._answer(op.results[0]), "data", None) or [None]
            if all(isinstance(item, Dim) for item in items):
                own.append((total(items), Tally(Measure.SUM), op.results[0]))
        for formula, tally, value in own:
            summary = value and self._summary(value)
            if summary and (amount := summaries.measured(summary, tally.measure)):
                scaled = amount._replace(formula=amount.formula * tally.times)
                yield _Reading(formula, scaled, tally.when, op, is_inner)

    # ---- tracing a value

    def _summary(self, value: Value) -> Summary | None:
        steps: list[Step] = []
        summary: Summary | None = None
        while isinstance(x := self._answer(value), Tensor):
            summary = summaries.of_contents(x)
            if summary or len(steps) == MAX_STEPS or not (step := self._step(value)):
                break
            steps.append(step)
            value = step.source
        else:
            return None
        summary = summary or self._constant(value) or summaries.of_source(self._identity(value), x)
        for step in reversed(steps):
            summary = summaries.followed(summary, step) or summaries.of_source(
                self._identity(step.op.results[0]), step.result
            )
        return summary

    def _operands(self, op: Op) -> Operands:
        return [None if value is None else self._answer(value) for value in op.operands]

    def _outcome(self, op: Op) -> Outcome | None:
        """Outcomes inside a region are not kept, so there the rule runs again."""
        self._consulted.add(op)
        if op.regions or op in self._outcomes:
            return self._outcomes.get(op)
        with suppress(SymshapeError):
            return applied(op.call, self._operands(op))
        return None

    def _step(self, value: Value) -> Step | None:
        op = value.defining_op
        if not (op and op.operands and value is op.results[0] and (outcome := self._outcome(op))):
            return None
        how: Derivation | None = Flow.RESHAPED if Trait.RESHAPE in op.traits else outcome.derivation
        if isinstance(how, Listed) or (how is None and not outcome.copies):
            return None
        operands = self._operands(op)
        place = summaries.varying_operand(operands) if how is Flow.ELEMENTWISE else 0
        if place is None:
            return None
        source = self._part(op, how.part) if isinstance(how, Padded) else op.operands[place]
        x, result = source and self._answer(source), self._answer(value)
        if not (source and isinstance(x, Tensor) and isinstance(result, Tensor)):
            return None
        if outcome.copies and place == 0 and x.like() == result.like():
            how = Flow.RESHAPED
        return how and Step(op, how, operands, place, source, x, result)

    def _part(self, op: Op, number: int) -> Value | None:
        """One of the tensors that an op takes, either as its operands or in a list."""
        first = op.operands[0]
        if first is None or isinstance(self._answer(first), Tensor):
            return op.operands[number]
        return self._item(first, number)

    def _measured(self, op: Op, tally: Tally) -> Value | None:
        operand = op.operands[tally.operand]
        return operand if tally.part is None else operand and self._item(operand, tally.part)

    def _item(self, packed: Value, number: int) -> Value | None:
        packer = packed.defining_op
        outcome = packer and self._outcome(packer)
        is_packed = packer and outcome and outcome.derivation is Flow.PACKED
        return packer.operands[number] if packer and is_packed else None

    def _constant(self, value: Value) -> Table | None:
        op = value.defining_op
        key = value, op and op.call
        outcome = op and self._outcome(op)
        if key not in self._constants:
            read = self._program.histogram
            if outcome and isinstance(outcome.derivation, Listed):
                histogram: Histogram | None = outcome.derivation.read()
            else:
                is_stored = (
                    Trait.CONSTANT in op.traits if op else value not in value.block.arguments
                )
                histogram = read(self._program, value) if read and is_stored else None
            if not histogram:
                return None
            self._constants[key] = summaries.of_constant(histogram)
        return self._constants[key]

    def _identity(self, value: Value | None, depth: int = _MAX_LIKENESS) -> Hashable:
        """It is the same for a mask that is computed twice from the same values."""
        op = value and value.defining_op
        if op:
            self._consulted.add(op)
        x = value and self._answer(value)
        items = getattr(x, "data", None)
        if items is not None and all(isinstance(item, Dim | float) for item in items):
            return x
        if not (op and depth and op.operands and op.call.rule) or op.regions or op.call.rule.random:
            return value
        operands = [self._identity(each, depth - 1) for each in op.operands]
        return op.call, op.results.index(value), *operands


def _group_of(reading: _Reading) -> Hashable:
    """The readings of one group are compared. None leaves this one out.

    A region may not run. A symbol inside it then has to take the value that the facts give it, so
    its range must hold the amount even where the region's condition is false.
    """
    amount = reading.amount
    key = amount.key or reading.formula
    if not reading.is_inner:
        return key
    ends = [amount.formula] if amount.most is None else [amount.at(0), amount.at(amount.most)]
    lo, hi = interval(reading.formula)
    if all(lo <= least and most <= hi for least, most in map(interval, ends)):
        return key
    return (key, reading.op.block) if amount.key and amount.at(0) == 0 and lo <= 0 else None


def _related(readings: list[_Reading]) -> Iterator[Fact]:
    """Solve the plainest reading for the unknown, and say what that makes of the others."""

    def slope(reading: _Reading) -> Dim:
        return reading.amount.at(1) - reading.amount.at(0)

    def awkwardness(reading: _Reading) -> tuple[object, ...]:
        is_conditional = reading.when is not True or bool(reading.amount.assumed)
        return slope(reading) not in (1, -1), is_conditional, reading.is_inner

    first = min(readings, key=awkwardness)
    for reading in readings:
        amount, when, assumed = reading.amount, reading.when, reading.amount.assumed
        if slope(reading) == 0:
            same, reason = eq(reading.formula, amount.formula), "it counts what is known"
        elif reading is first:
            yield from _bounds(reading)
            continue
        else:
            ours, theirs = (each.formula - each.amount.at(0) for each in (reading, first))
            if slope(reading) != slope(first):
                ours, theirs = ours * slope(first), theirs * slope(reading)
            same, reason = eq(ours, theirs), f"it counts the same elements as {first.op}"
            when, assumed = when & first.when, assumed + first.amount.assumed
        if isinstance(fact := implies(when, same), Condition):
            yield Fact(fact, "identity", reason, reading.op, Source.SAME_OP)
            yield from (Fact.stated(statement, reading.op) for statement in assumed)


def _bounds(reading: _Reading) -> Iterator[Fact]:
    """The sum of a mask has the bounds of a count, which its own rule could not see."""
    amount, formula = reading.amount, reading.formula
    if amount.most is None or amount.assumed or reading.is_inner or reading.when is not True:
        return
    if not isinstance(formula, DimExpr) or formula.lo >= 0 or len(formula.symbols) > 1:
        return
    lo, hi = amount.at(0), amount.at(amount.most)
    if (lo <= hi) is not True:
        lo, hi = hi, lo
    for bound in (formula >= lo, formula <= hi) if (lo <= hi) is True else ():
        if isinstance(bound, Condition):
            reason = "the sum of a mask is within its bounds"
            yield Fact(bound, "requirement", reason, reading.op, Source.SYMBOL_BOUND)

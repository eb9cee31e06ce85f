"""The same op on the same values gives the same result, so its fresh symbols are equal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from constraints import Condition, eq
from infer_rules import ShapeOrData, Tensor
from infer_rules.core.call import Outcome
from infer_rules.core.context import Fresh
from symshape.analysis.facts import Fact, Source
from symshape.ir.graph import Op, Value, run_order


def _is_settled(answer: ShapeOrData) -> bool:
    return isinstance(answer, Tensor) and answer.data is not None and None not in answer.data


def _is_same_type(a: ShapeOrData, b: ShapeOrData) -> bool:
    return isinstance(a, Tensor) and isinstance(b, Tensor) and a.like() == b.like()


def shared_symbols(
    outcomes: Mapping[Op, Outcome], answer: Callable[[Value], ShapeOrData]
) -> Iterator[Fact]:
    """Give values with equal contents one identity, and compare ops by those of their operands."""
    counts = Counter(op.call for op, outcome in outcomes.items() if outcome.fresh)
    needed = {op for op, outcome in outcomes.items() if outcome.fresh and counts[op.call] > 1}
    identities: dict[Value | None, object] = {None: None}
    stack = list(needed)
    while stack:
        for value in stack.pop().operands:
            if value is None or value in identities:
                continue
            # Contents that are known are their own identity, however they came about.
            identities[value] = found if _is_settled(found := answer(value)) else value
            if identities[value] is value and value.defining_op and value.defining_op not in needed:
                needed.add(value.defining_op)
                stack.append(value.defining_op)
    first: dict[object, Op] = {}
    for op in sorted(needed, key=run_order):
        if op.regions or op.call.rule is None or op.call.rule.random:
            continue
        twin = first.setdefault((op.call, *map(identities.__getitem__, op.operands)), op)
        if twin is not op:
            for ours, theirs in zip(op.results, twin.results, strict=True):
                identities[ours] = identities.get(theirs, theirs)
            yield from _equalities(op, outcomes[op].fresh, twin, outcomes[twin].fresh)
        elif outcomes[op].copies and (source := op.operands[0]) is not None:
            result = op.results[0]
            if _is_same_type(answer(source), answer(result)):
                identities[result] = identities[source]


def _equalities(op: Op, ours: Sequence[Fresh], twin: Op, theirs: Sequence[Fresh]) -> Iterator[Fact]:
    if [fresh.hint for fresh in ours] == [fresh.hint for fresh in theirs]:
        for a, b in zip(ours, theirs, strict=True):
            if isinstance(same := eq(a.symbol, b.symbol), Condition):
                yield Fact(same, "identity", f"it repeats {twin}", op, Source.SAME_OP)

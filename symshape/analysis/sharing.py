"""The same op on the same values gives the same result, so its fresh symbols are equal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from constraints import Condition, eq
from infer_rules import ShapeOrData, Tensor
from infer_rules.core.call import Outcome
from symshape.analysis.facts import Fact
from symshape.ir.graph import Block, Op, Value


def _is_settled(answer: ShapeOrData) -> bool:
    return isinstance(answer, Tensor) and answer.data is not None and None not in answer.data


def shared_symbols(
    block: Block, outcomes: Mapping[Op, Outcome], answer: Callable[[Value], ShapeOrData]
) -> Iterator[Fact]:
    """Number the values so that equal numbers mean equal contents, and compare ops by them."""
    counts = Counter(op.call for op, outcome in outcomes.items() if outcome.fresh)
    repeated = [op for op in block.ops if counts[op.call] > 1 and outcomes[op].fresh]
    needed = set(repeated)
    for op in reversed(block.ops) if repeated else ():
        if op in needed:
            needed.update(v.defining_op for v in op.operands if v and v.defining_op)
    identities: dict[Value | None, object] = {}
    first: dict[object, Op] = {}

    def identity(value: Value | None) -> object:
        if value is not None and _is_settled(found := answer(value)):
            return found
        return identities.get(value, value)

    for op in block.ops if repeated else ():
        if op not in needed or op.regions or op.call.rule is None or op.call.rule.random:
            continue
        twin = first.setdefault((op.call, *map(identity, op.operands)), op)
        if twin is not op:
            identities.update(zip(op.results, map(identity, twin.results), strict=True))
            pairs = zip(outcomes[op].fresh, outcomes[twin].fresh, strict=False)
            if [f.reason for f in outcomes[op].fresh] != [f.reason for f in outcomes[twin].fresh]:
                continue
            for ours, theirs in pairs:
                if isinstance(same := eq(ours.symbol, theirs.symbol), Condition):
                    yield Fact(same, "identity", f"it repeats {twin}", op)
        elif outcomes[op].copies and (source := op.operands[0]) is not None:
            before, after = answer(source), answer(op.results[0])
            both = isinstance(before, Tensor) and isinstance(after, Tensor)
            if both and before.like() == after.like():  # type: ignore[attr-defined]
                identities[op.results[0]] = identity(source)

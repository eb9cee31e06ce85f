"""Bypass each reshape, expand, slice, cast or other op that changes nothing."""

from __future__ import annotations

from symshape import Op, Program, Value, format_of
from symshape.passes.facts import Facts
from symshape.passes.size_builder import SizeBuilder


def bypass_copies(program: Program, facts: Facts, sizes: SizeBuilder) -> int:
    bypassed, format = 0, format_of(program)
    for op in program.ops:
        if op in facts.copies and facts.is_removable(op) and (source := op.operands[0]):
            result = op.results[0]
            can_alias = (
                format.can_alias(source, result) and not {source, result} & facts.overwritten
            )
            if can_alias and _has_same_type(op, source, result, facts):
                program.replace_all_uses(result, source)
                bypassed += 1
    return bypassed


def _has_same_type(op: Op, source: Value, result: Value, facts: Facts) -> bool:
    x, y = facts.tensor(source), facts.tensor(result)
    if x is None or y is None or (x.dtype, x.rank) != (y.dtype, y.rank):
        return False
    return all(facts.is_same(a, b, op) for a, b in zip(x.shape, y.shape, strict=True))

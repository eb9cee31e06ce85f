"""Bypass each reshape, expand, slice, cast or other op that changes nothing."""

from __future__ import annotations

from symshape import Op, Program, Value
from symshape.passes.knowledge import Knowledge
from symshape.passes.ops import is_handed_over


def bypass_copies(program: Program, known: Knowledge) -> int:
    bypassed = 0
    for op in program.ops:
        if op in known.copies and known.is_removable(op) and (source := op.operands[0]):
            result = op.results[0]
            if _is_alike(op, source, result, known) and _can_share(program, source, result, known):
                program.replace_all_uses(result, source)
                bypassed += 1
    return bypassed


def _is_alike(op: Op, source: Value, result: Value, known: Knowledge) -> bool:
    x, y = known.tensor(source), known.tensor(result)
    if x is None or y is None or (x.dtype, x.rank) != (y.dtype, y.rank):
        return False
    return all(known.is_same(a, b, op) for a, b in zip(x.shape, y.shape, strict=True))


def _can_share(program: Program, source: Value, result: Value, known: Knowledge) -> bool:
    if program.dialect == "paddle":
        return not ({source, result} & known.overwritten or is_handed_over(result))
    # An ONNX output needs a node of its own to bear its name.
    return not result.yielded_by or (source.defining_op is not None and not source.yielded_by)

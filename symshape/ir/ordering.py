"""Keeping every value defined before its readers, through edits."""

from __future__ import annotations

from infer_rules import ModelError
from symshape.ir.graph import Block, Op, Value, run_order


def check_visible(value: Value, block: Block) -> None:
    """A block sees its own values and those of the blocks around it."""
    while block is not value.block:
        if block.parent is None:
            raise ModelError(f"{value.name} is not visible there: it lives in another block")
        block = block.parent.block


def _definers(op: Op) -> list[Op]:
    reads = [value for value in op.reads() if value and value.block is op.block]
    return [value.defining_op for value in reads if value.defining_op]


def to_hoist(value: Value, reader: Op) -> list[Op]:
    """The ops that must move up before `reader`, of the value's block, can read the value."""
    late: set[Op] = set()
    stack = [value.defining_op] if value.defining_op else []
    while stack:
        op = stack.pop()
        if op is reader:
            raise ModelError(f"{value.name} depends on {reader}, so that would make a cycle")
        if op not in late and op.position >= reader.position:
            late.add(op)
            stack += _definers(op)
    return sorted(late, key=run_order)


def hoist(ops: list[Op], reader: Op) -> None:
    if not ops:
        return
    from fractions import Fraction

    moved = set(ops)
    stay = [earlier.position for op in ops for earlier in _definers(op) if earlier not in moved]
    room = reader.block.room
    start = max([reader.position - room.get(reader, 1), *stay])
    step = Fraction(reader.position - start, len(ops) + 1)
    for op in ops:
        start += step
        op.position, room[op] = start, step
    reader.block.reorder()

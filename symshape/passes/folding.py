"""Replace the ops that compute sizes by the fewest that give the same numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symshape import Dim, Op, Program, Value
from symshape.passes.knowledge import Knowledge
from symshape.passes.ops import is_handed_over
from symshape.passes.sizes import Sizes
from symshape.passes.targets import shortest_target


class _Use(NamedTuple):
    old: Value
    new: Value
    op: Op | None = None  # None for every reader
    is_constant: bool = False


def fold_sizes(program: Program, known: Knowledge, sizes: Sizes, *, shorten: bool) -> int:
    """Give the number of tensors that are computed anew. `shorten` asks for the fewest ops."""
    folded: dict[Value, Sequence[Dim]] = {}
    uses: list[_Use] = []

    def remade(value: Value, items: Sequence[Dim], op: Op | None) -> _Use:
        x = known.tensor(value)
        assert x is not None
        return _Use(value, sizes.make(x, items), op, all(isinstance(i, int) for i in items))

    offer(program.inputs.values(), known, sizes)
    for op in program.ops:
        if (items := _foldable(program, op, known, sizes)) is not None:
            folded[value := op.results[0]] = items
            if value.yielded_by or any(user.block is not op.block for user in value.users):
                uses.append(remade(value, items, None))
            continue
        for operand in dict.fromkeys(op.operands):
            if operand in folded:
                items = folded[operand]
                if shorten and operand is not op.operands[0]:
                    items = shortest_target(op, items, known)
                uses.append(remade(operand, items, op))
        offer(op.results, known, sizes)
    if shorten:  # the model's own way may be as short
        constants = [use for use in uses if use.is_constant]
        uses = min(constants, uses, key=lambda chosen: len(_needed(program, known, chosen)))
        needed = _needed(program, known, uses)
        uses = [use for use in uses if use.op is None or use.op in needed]
    for old, new, reader, _ in sorted(uses, key=lambda use: use.op is None):
        if reader is None:
            program.replace_all_uses(old, new)
        else:
            replace_operand(program, reader, old, new)
    return len({use.old for use in uses})


def _needed(program: Program, known: Knowledge, uses: Sequence[_Use]) -> set[Op]:
    """The ops that would be left after these replacements, except ONNX's constants."""
    replaced = {(use.old, use.op): use.new for use in uses}
    needed: set[Op] = set()
    waiting: list[Op | None] = [op for op in program.ops if not known.is_removable(op)]
    waiting.append(None)  # stands for whoever reads the outputs
    while waiting:
        if (op := waiting.pop()) in needed:
            continue
        if op is not None:
            needed.add(op)
        for value in filter(None, op.reads() if op else program.block.results):
            read = replaced.get((value, op)) or replaced.get((value, None), value)
            if read.defining_op and read.defining_op.name != "onnx.Constant":
                waiting.append(read.defining_op)
    return needed


def replace_operand(program: Program, op: Op, old: Value, new: Value) -> None:
    index = -1
    for _ in range(op.operands.count(old)):  # quicker than a loop over thousands of operands
        index = op.operands.index(old, index + 1)
        program.set_operand(op, index, new)


def offer(values: Iterable[Value], known: Knowledge, sizes: Sizes) -> None:
    for value in values:
        if (x := known.tensor(value)) is not None and value not in known.overwritten:
            sizes.offer(value, x)


def _foldable(program: Program, op: Op, known: Knowledge, sizes: Sizes) -> Sequence[Dim] | None:
    """The contents of the op's one result, if other ops can give them."""
    if len(op.results) != 1 or not op.operands or not known.is_removable(op):
        return None
    value = op.results[0]
    x, items = known.tensor(value), known.contents(value)
    if x is None or items is None or value in known.overwritten:
        return None
    if program.dialect == "paddle" and is_handed_over(value):
        return None
    return items if sizes.can_make(x, items, op) else None

"""Constant folding for sizes: compute a tensor of sizes from its formulas, not as the model does.

An exporter may spell `[batch, 8]` as Shape, Gather, Unsqueeze and Concat, once in each layer. Here
it is built once, from the first tensor that has an axis of size `batch`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symshape import Dim, Op, Program, Value, format_of
from symshape.passes.facts import Facts
from symshape.passes.size_builder import SizeBuilder

# From the sizes that an op is given, it finds others that are cheaper and mean the same to that op.
Shortener = Callable[[Op, Sequence[Dim], Facts], Sequence[Dim]]


class _Replacement(NamedTuple):
    old: Value
    new: Value
    reader: Op | None  # None stands for every reader
    is_constant: bool


def fold_sizes(program: Program, facts: Facts, sizes: SizeBuilder) -> int:
    """Fold every tensor of sizes whose formulas can be built."""
    return _apply(program, _plan(program, facts, sizes, None))


def fold_sizes_if_shorter(
    program: Program, facts: Facts, sizes: SizeBuilder, *, shorten: Shortener
) -> int:
    """Fold all the tensors of sizes, or only the constant ones if that leaves no more ops."""
    everything = _plan(program, facts, sizes, shorten)
    constants = [each for each in everything if each.is_constant]
    uncounted = format_of(program).uncounted_ops

    def op_count(plan: Sequence[_Replacement]) -> int:
        return sum(op.name not in uncounted for op in _live_ops(program, facts, plan))

    best = min(constants, everything, key=op_count)
    live = _live_ops(program, facts, best)
    return _apply(program, [each for each in best if each.reader is None or each.reader in live])


def _plan(
    program: Program, facts: Facts, sizes: SizeBuilder, shorten: Shortener | None
) -> list[_Replacement]:
    """Build a new tensor wherever an op that stays reads a foldable one. Nothing reads it yet."""
    folded: dict[Value, Sequence[Dim]] = {}
    plan: list[_Replacement] = []

    def rebuild(value: Value, items: Sequence[Dim], reader: Op | None) -> None:
        x = facts.tensor(value)
        assert x is not None
        is_constant = all(isinstance(item, int) for item in items)
        plan.append(_Replacement(value, sizes.make(x, items), reader, is_constant))

    sizes.add_sources(program.inputs.values(), facts)
    for op in program.ops:
        if (items := _foldable_contents(program, op, facts, sizes)) is not None:
            folded[value := op.results[0]] = items
            if value.yielded_by or any(user.block is not op.block for user in value.users):
                rebuild(value, items, None)
            continue
        for operand in dict.fromkeys(op.operands):
            if operand in folded:
                items = folded[operand]
                if shorten and operand is not op.operands[0]:
                    items = shorten(op, items, facts)
                rebuild(operand, items, op)
        sizes.add_sources(op.results, facts)
    return plan


def _apply(program: Program, plan: Sequence[_Replacement]) -> int:
    for old, new, reader, _ in sorted(plan, key=lambda each: each.reader is None):
        if reader is None:
            program.replace_all_uses(old, new)
        else:
            replace_operand(program, reader, old, new)
    return len({each.old for each in plan})


def _live_ops(program: Program, facts: Facts, plan: Sequence[_Replacement]) -> set[Op]:
    """The ops that would be left to run after these replacements."""
    replaced = {(each.old, each.reader): each.new for each in plan}
    live: set[Op] = set()
    waiting: list[Op | None] = [op for op in program.ops if not facts.is_removable(op)]
    waiting.append(None)  # stands for whoever reads the outputs
    while waiting:
        if (op := waiting.pop()) in live:
            continue
        if op is not None:
            live.add(op)
        for value in filter(None, op.reads() if op else program.block.results):
            read = replaced.get((value, op)) or replaced.get((value, None), value)
            if read.defining_op:
                waiting.append(read.defining_op)
    return live


def replace_operand(program: Program, op: Op, old: Value, new: Value) -> None:
    """Make this one op read `new` wherever it reads `old`."""
    index = -1
    for _ in range(op.operands.count(old)):  # quicker than a loop over thousands of operands
        index = op.operands.index(old, index + 1)
        program.set_operand(op, index, new)


def _foldable_contents(
    program: Program, op: Op, facts: Facts, sizes: SizeBuilder
) -> Sequence[Dim] | None:
    """The contents of the op's one result, if other ops can give them."""
    if len(op.results) != 1 or not op.operands or not facts.is_removable(op):
        return None
    value = op.results[0]
    x, items = facts.tensor(value), facts.contents(value)
    if x is None or items is None or value in facts.overwritten:
        return None
    if format_of(program).is_handed_over(value):
        return None
    return items if sizes.can_make(x, items, op) else None

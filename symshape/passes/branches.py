"""Replace a branch whose condition is decided by the arm that it takes."""

from __future__ import annotations

from symshape import Op, Program, Region, eq, ne
from symshape.passes.knowledge import Knowledge
from symshape.passes.ops import BRANCHES, is_handed_over


def resolve_branches(program: Program, known: Knowledge) -> int:
    """This pass comes first: it shows `known` each op that stays, in order."""
    resolved, waiting = 0, list(reversed(program.ops))
    while waiting:
        op = waiting.pop()
        if op.name in BRANCHES and (arm := _taken(op, known)) and _can_move(op, arm, known):
            waiting += reversed(arm.block.ops)
            program.inline(op, arm)
            resolved += 1
        else:
            known.learn(op)
    return resolved


def arms_of(op: Op) -> list[Region]:
    """The arm for a true condition, then the other. An ONNX file has them in any order."""
    return sorted(op.regions, key=lambda arm: arm.name == "else_branch")


def _taken(op: Op, known: Knowledge) -> Region | None:
    flags = known.contents(op.operands[0])
    if flags is None or len(flags) != 1:
        return None
    then, otherwise = arms_of(op)
    if known.proves(ne(flags[0], 0), op):
        return then
    return otherwise if known.proves(eq(flags[0], 0), op) else None


def _can_move(op: Op, arm: Region, known: Knowledge) -> bool:
    if op.name == "onnx.If":
        return known.is_removable(op)
    if any(block.constants for block in op.blocks()):
        return False  # the weights' file has a fixed order
    # A result without a name is the reader's, for memory that the arm writes.
    pairs = [(a, b) for a, b in zip(op.results, arm.block.results, strict=True) if a.name]
    if len({given for _, given in pairs}) < len(pairs):
        return False
    return not any(
        {result, given} & known.overwritten
        or (given.block is not arm.block and is_handed_over(result))
        for result, given in pairs
    )

"""Replace a branch whose condition is decided by the arm that it takes."""

from __future__ import annotations

from symshape import Format, Op, Program, Region, Trait, format_of
from symshape.passes.facts import Facts
from symshape.passes.size_builder import SizeBuilder


def resolve_branches(program: Program, facts: Facts, sizes: SizeBuilder) -> int:
    if not any(Trait.BRANCH in op.traits for op in program.ops):
        return 0
    facts.restart()  # What the ops of an arm require may decide a later branch.
    resolved, format, worklist = 0, format_of(program), list(reversed(program.ops))
    while worklist:
        op = worklist.pop()
        if (arm := _arm_taken(op, facts)) and _can_inline(op, arm, facts, format):
            worklist += reversed(arm.block.ops)
            program.inline(op, arm)
            resolved += 1
        else:
            facts.record(op)
    return resolved


def _arm_taken(op: Op, facts: Facts) -> Region | None:
    proved = (arm for arm, condition in facts.guarded_arms(op) if facts.proves(condition, op))
    return next(proved, None) or facts.arm_needed_later(op)


def _can_inline(op: Op, arm: Region, facts: Facts, format: Format) -> bool:
    """The arm's results will stand for the branch's, so no op may write to either."""
    pairs = zip(op.results, arm.block.results, strict=True)
    # A result without a name is not in the file. It only records a write inside the arm.
    is_written = any({result, given} & facts.overwritten for result, given in pairs if result.name)
    return facts.is_removable(op) and not is_written and format.can_inline(op, arm)

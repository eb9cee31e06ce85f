"""Dead code elimination. An op that may refuse an input is not dead, even if nothing reads it."""

from __future__ import annotations

from collections.abc import Container
from itertools import chain

from symshape import Op, Program
from symshape.passes.facts import Facts
from symshape.passes.size_builder import SizeBuilder


def erase_dead(program: Program, facts: Facts, sizes: SizeBuilder) -> int:
    return _erase(program, facts, keep=())


def erase_dead_except_sizes(program: Program, facts: Facts, sizes: SizeBuilder) -> int:
    """Keep the ops from which a later pass may build a size."""
    return _erase(program, facts, keep=set(sizes.ops_in_use()))


def _erase(program: Program, facts: Facts, keep: Container[Op]) -> int:
    dead: list[Op] = []
    gone: set[object] = set()  # the dead ops, and the ops and blocks in their regions
    for op in reversed(program.ops):
        is_unread = all(gone.issuperset(chain(v.users, v.yielded_by)) for v in op.results)
        if is_unread and op not in keep and facts.is_removable(op):
            dead.append(op)
            gone.add(op)
            for block in op.blocks():
                gone.update((block, *block.ops))
    program.erase(*dead)
    return len(dead)

"""Dead code elimination. An op that may refuse an input is not dead, even if nothing reads it."""

from __future__ import annotations

from collections.abc import Container

from symshape import Op, Program
from symshape.passes.facts import Facts
from symshape.passes.size_builder import SizeBuilder


def erase_dead(program: Program, facts: Facts, sizes: SizeBuilder) -> int:
    return _erase(program, facts, keep=())


def erase_dead_except_sizes(program: Program, facts: Facts, sizes: SizeBuilder) -> int:
    """Keep the ops from which a later pass may build a size."""
    return _erase(program, facts, keep=set(sizes.ops_in_use()))


def _erase(program: Program, facts: Facts, keep: Container[Op]) -> int:
    dead: dict[Op, None] = {}
    inside: set[object] = set()  # the ops and blocks in the regions of dead ops
    for op in reversed(program.ops):
        readers = (reader for v in op.results for reader in (*v.users, *v.yielded_by))
        is_read = any(each not in dead and each not in inside for each in readers)
        if not is_read and op not in keep and facts.is_removable(op):
            dead[op] = None
            for block in op.blocks():
                inside.update((block, *block.ops))
    program.erase(*dead)
    return len(dead)

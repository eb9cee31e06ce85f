"""Erase the ops that nothing needs. One that may refuse an input is needed."""

from __future__ import annotations

from collections.abc import Iterable

from symshape import Op, Program
from symshape.passes.knowledge import Knowledge


def erase_dead(program: Program, known: Knowledge, keep: Iterable[Op] = ()) -> None:
    kept = set(keep)
    dead: dict[Op, None] = {}
    inside: set[object] = set()  # the ops and blocks in the regions of dead ops
    for op in reversed(program.ops):
        readers = (reader for v in op.results for reader in (*v.users, *v.yielded_by))
        is_read = any(each not in dead and each not in inside for each in readers)
        if not is_read and op not in kept and known.is_removable(op):
            dead[op] = None
            for block in op.blocks():
                inside.update((block, *block.ops))
    program.erase(*dead)

"""The passes of each target, in order. Each pipeline gives how often it did what."""

from __future__ import annotations

from collections.abc import Iterable

from symshape import Condition, ShapeConstraintIRAnalysis
from symshape.formats.registry import format_of
from symshape.passes.branches import resolve_branches
from symshape.passes.copies import bypass_copies
from symshape.passes.dead import erase_dead
from symshape.passes.folding import fold_sizes, offer
from symshape.passes.knowledge import CertainKnowledge, Knowledge
from symshape.passes.sizes import Sizes
from symshape.passes.tvm.resizing import unroll_resizes
from symshape.passes.tvm.rewrites import cast_sizes, pin_shapes, spell_targets, unroll_pads
from symshape.passes.tvm.sizes import TvmSizes


def for_runtime(
    analysis: ShapeConstraintIRAnalysis, declared: Iterable[Condition]
) -> dict[str, int]:
    """The model keeps its behaviour on every input that meets what is declared."""
    program, known = analysis.program, CertainKnowledge(analysis, declared)
    known.keep(format_of(program).ops_to_keep(analysis))
    sizes = Sizes(format_of(program).size_ops(program))
    changes = {
        "branches resolved": resolve_branches(program, known),
        "ops that change nothing removed": bypass_copies(program, known),
        "sizes folded": fold_sizes(program, known, sizes, shorten=True),
    }
    erase_dead(program, known)
    return changes


def for_tvm(analysis: ShapeConstraintIRAnalysis) -> dict[str, int]:
    """The model keeps its behaviour on every input that meets the contract."""
    program, known = analysis.program, Knowledge(analysis)
    sizes = TvmSizes(program)
    changes = {
        "branches resolved": resolve_branches(program, known),
        "ops that change nothing removed": bypass_copies(program, known),
    }
    erase_dead(program, known)  # so that no size is read from a tensor that is not needed
    offer([*program.inputs.values(), *[x for op in program.ops for x in op.results]], known, sizes)
    changes["pads unrolled"] = unroll_pads(program, known, sizes)
    changes["resizes unrolled"] = unroll_resizes(program, known, sizes)
    changes["targets spelled out"] = spell_targets(program, known, sizes)
    erase_dead(program, known, keep=sizes.ops_in_use())
    changes["sizes folded"] = fold_sizes(program, known, sizes, shorten=False)
    erase_dead(program, known, keep=sizes.ops_in_use())
    changes["shapes pinned"] = pin_shapes(program, known, sizes)
    cast_sizes(program, sizes)
    erase_dead(program, known)
    return changes

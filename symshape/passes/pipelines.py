"""The passes of each target, in order, with the reasons for that order."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias, TypeVar

from symshape import Condition, Program, ShapeConstraintIRAnalysis, format_of
from symshape.passes.branches import resolve_branches
from symshape.passes.compilers.compiler import Compiler
from symshape.passes.compilers.iree import IREE
from symshape.passes.compilers.shapes import choose_sources, spell_targets
from symshape.passes.compilers.size_builder import CompilerSizeBuilder
from symshape.passes.compilers.tvm import TVM
from symshape.passes.copies import bypass_copies
from symshape.passes.dead_code import erase_dead, erase_dead_except_sizes
from symshape.passes.facts import Facts, FactsUnderContract
from symshape.passes.facts_so_far import FactsSoFar
from symshape.passes.folding import fold_sizes, fold_sizes_if_shorter
from symshape.passes.onnxruntime.targets import shortest_target
from symshape.passes.size_builder import SizeBuilder

_Sizes = TypeVar("_Sizes", bound=SizeBuilder)
# Each pass comes with the words under which its count is reported, if it is.
Pipeline: TypeAlias = list[tuple[Callable[[Program, Facts, _Sizes], int], str | None]]

RUNTIME_PIPELINE: Pipeline[SizeBuilder] = [
    # The other passes work on the top level only, so first bring the arms' ops there.
    (resolve_branches, "branches resolved"),
    # A bypassed Reshape needs no target, so folding does not count the ops that compute it.
    (bypass_copies, "ops that change nothing removed"),
    (partial(fold_sizes_if_shorter, shorten=shortest_target), "sizes folded"),
    # The passes above only redirect readers, and leave the old ops behind.
    (erase_dead, None),
]

COMPILERS = {"tvm": TVM, "iree": IREE}


def compiler_pipeline(compiler: Compiler) -> Pipeline[CompilerSizeBuilder]:
    return [
        (resolve_branches, "branches resolved"),
        (bypass_copies, "ops that change nothing removed"),
        # Reading a size from a tensor keeps it alive, so choose among the tensors that are left.
        (erase_dead, None),
        (choose_sources, None),
        # These replace whole operands by formulas, so they go before folding looks at the parts.
        *[(each.avoid, each.remedy.title) for each in compiler.weaknesses if each.remedy],
        (spell_targets, "targets spelled out"),
        (erase_dead_except_sizes, None),
        (fold_sizes, "sizes folded"),
        *compiler.last_passes,
        (erase_dead, None),
    ]


def for_runtime(
    analysis: ShapeConstraintIRAnalysis, declared: Iterable[Condition]
) -> dict[str, int]:
    """The model keeps its behaviour on every input that meets what is declared."""
    program, format = analysis.program, format_of(analysis.program)
    facts = FactsSoFar(analysis, declared, keep=format.ops_to_keep(analysis))
    return _run(RUNTIME_PIPELINE, program, facts, SizeBuilder(format.size_ops(program)))


def for_compiler(
    analysis: ShapeConstraintIRAnalysis, compiler: Compiler
) -> tuple[dict[str, int], list[str]]:
    """The model keeps its behaviour on every input that meets the contract.

    Beside the counts comes a warning for each weakness of the compiler that is still in the model.
    """
    program, facts = analysis.program, FactsUnderContract(analysis)
    ops = program.walk()
    found = [(each, each.found_in(ops, facts)) for each in compiler.weaknesses]
    counts = _run(compiler_pipeline(compiler), program, facts, compiler.size_builder(program))
    return counts, compiler.warnings(found, set(program.walk()))


def _run(
    pipeline: Pipeline[_Sizes], program: Program, facts: Facts, sizes: _Sizes
) -> dict[str, int]:
    counts = [(title, run_pass(program, facts, sizes)) for run_pass, title in pipeline]
    return {title: count for title, count in counts if title}

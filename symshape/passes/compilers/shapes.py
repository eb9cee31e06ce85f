"""State the shapes that Reshape and Expand give, so that a compiler has none to work out."""

from __future__ import annotations

from symshape import Op, Program, Tensor
from symshape.passes.compilers.size_builder import CompilerSizeBuilder
from symshape.passes.facts import Facts

WITH_TARGET = ("onnx.Reshape", "onnx.Expand")


def choose_sources(program: Program, facts: Facts, sizes: CompilerSizeBuilder) -> int:
    """Choose the tensor from which each size is read. The program stays as it is."""
    sizes.add_sources(program.inputs.values(), facts)
    sizes.add_sources([value for op in program.ops for value in op.results], facts)
    return 0


def spell_targets(program: Program, facts: Facts, sizes: CompilerSizeBuilder) -> int:
    """Give each Reshape and Expand its whole result's shape, with no 0 or -1 to work out."""
    spelled = 0
    for op in program.ops:
        y = facts.tensor(op.results[0]) if op.name in WITH_TARGET and op.results else None
        if y is None or not y.rank or len(op.operands) != 2:
            continue
        if sizes.can_compute(y.shape, op):
            program.set_operand(op, 1, sizes.vector(y.shape))
            if op.name == "onnx.Reshape":
                _make_exact(program, op, y, facts, sizes)
            spelled += 1
    return spelled


def _make_exact(
    program: Program, op: Op, y: Tensor, facts: Facts, sizes: CompilerSizeBuilder
) -> None:
    """Make a Reshape take a 0 in its target as a size, in a form that the compiler accepts."""
    if sizes.ops.opset >= 14:
        program.set_attribute(op, "allowzero", 1)
    data = op.operands[0]
    if data and (x := facts.tensor(data)):
        program.set_operand(op, 0, sizes.flattened_if_needed(data, x.shape, y.shape))

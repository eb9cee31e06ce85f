"""Regions that no successful run goes through, and the shapes that onnxruntime must not learn.

onnxruntime checks the shapes of every region when it loads a model. A region that holds a
contradiction passes only because the shapes that reach it are hidden from that check. So a model
that is written must keep them hidden.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from infer_rules import SymshapeError, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.regions import Nest
from symshape.ir.graph import Block, Op, Value


class DeadRegions(NamedTuple):
    blocks: set[Block]  # They are never entered, or never run to their end.
    unchecked: set[Op]  # Each is an op that cannot run, or follows one in its block.


def dead_regions(analysis: ShapeConstraintIRAnalysis) -> DeadRegions:
    """Regions are inferred again on refined answers, since a later fact may contradict one."""
    answer, found = analysis.refinement().answer, DeadRegions(set(), set())
    for op in analysis.program.ops:
        if any(block.parent and block.parent.name != "builtin.call" for block in op.blocks()):
            nest = Nest(analysis.refinement().inference, answer, "")
            with suppress(SymshapeError):
                nest.run(op, [answer(value) if value else None for value in op.operands])
            found.blocks.update(nest.unreached, nest.abandoned)
            found.unchecked.update(*nest.abandoned.values())
    return found


def clashing_operands(analysis: ShapeConstraintIRAnalysis) -> list[Value | None]:
    """Those of a Concat that runs only because it skips an empty operand. Its check would not."""
    answer = analysis.refinement().answer
    found: list[Value | None] = []
    for op in analysis.program.walk():
        if op.name == "onnx.Concat" and isinstance(axis := op.attributes.get("axis"), int):
            shapes = [x.shape for v in op.operands if v and isinstance(x := answer(v), Tensor)]
            for place, sizes in enumerate(zip(*shapes, strict=False)):
                numbers = {size for size in sizes if isinstance(size, int)}
                if len(numbers) > 1 and axis not in (place, place - len(shapes[0])):
                    found += op.operands
    return found


def ancestors(values: Iterable[Value | None]) -> set[Value]:
    """These values, and all those from whose shapes a runtime could infer theirs."""
    found: set[Value] = set()
    waiting, seen = list(values), set()
    while waiting:
        if (value := waiting.pop()) is None or value in found:
            continue
        found.add(value)
        op = value.defining_op or (value.block.parent if value in value.block.arguments else None)
        if op is not None and op not in seen:
            seen.add(op)
            waiting += op.operands
            waiting += [result for region in op.regions for result in region.block.results]
    return found

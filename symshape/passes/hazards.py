"""Regions that hold a contradiction, and so must never run.

onnxruntime checks the shapes of every region when it loads a model. Such a region passes only
because the shapes that reach it are hidden from that check, so they must stay hidden.
"""

from __future__ import annotations

from symshape import Op, ShapeConstraintIRAnalysis, Unknown
from symshape.analysis.blame import NEVER_COMPUTED
from symshape.passes.branches import arms_of


def hiding_contradictions(analysis: ShapeConstraintIRAnalysis) -> set[Op]:
    """The ops that such a region depends on, unless it is an arm that will be dropped."""
    faulty, waiting = [], [op for op in analysis.program.ops if op.regions]
    for op in waiting:
        flags = (
            op.name == "onnx.If" and op.operands[0] and analysis.get_shape_or_data(op.operands[0])
        )
        if (flag := getattr(flags, "data", None)) in ((0,), (1,)):
            waiting += [each for each in arms_of(op)[1 - flag[0]].block.ops if each.regions]
            continue
        inner = [value for block in op.blocks() for each in block.ops for value in each.results]
        answers = map(analysis.get_shape_or_data, inner)
        if any(isinstance(x, Unknown) and x.cause.startswith(NEVER_COMPUTED) for x in answers):
            faulty.append(op)
    needed: set[Op] = set()
    for op in faulty:
        earlier = {value.defining_op for value in op.reads() if value and value.defining_op}
        faulty += earlier - needed
        needed |= earlier
    return needed

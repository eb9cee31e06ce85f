"""Ops that must stay, because onnxruntime would behave otherwise if it knew their results' shapes.

It would refuse to load a region that holds a contradiction, and a Loop that makes no trip would
give another empty shape.
"""

from __future__ import annotations

from collections.abc import Iterator

from infer_rules import Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.onnx.dead_regions import ancestors, clashing_operands, dead_regions
from symshape.ir.graph import Op, Value


def hiding_shapes(analysis: ShapeConstraintIRAnalysis) -> set[Op]:
    """The ops that such a region depends on, unless it is in an arm that will be dropped."""
    unchecked = dead_regions(analysis).unchecked
    hidden = [*clashing_operands(analysis), *_ambiguous_targets(analysis)]
    for op in _lasting_nests(analysis):
        for inner in op, *[each for block in op.blocks() for each in block.ops]:
            if inner in unchecked:
                hidden += inner.reads()
            if inner.name == "onnx.Loop":
                hidden += _stacked_with_open_sizes(analysis, inner)
    return {value.defining_op for value in ancestors(hidden) if value.defining_op}


def _ambiguous_targets(analysis: ShapeConstraintIRAnalysis) -> Iterator[Value]:
    """A Reshape to a true 0 beside a -1 runs on an empty tensor, but fails the check at loading."""
    for op in analysis.program.walk():
        if op.name == "onnx.Reshape" and op.attributes.get("allowzero") and op.operands[1]:
            target = analysis.refined(op.operands[1])
            if isinstance(target, Tensor) and {0, -1} <= set(target.data or ()):
                yield op.operands[1]


def _lasting_nests(analysis: ShapeConstraintIRAnalysis) -> Iterator[Op]:
    """The outermost ops with regions, once each If on a constant has given way to its arm."""
    waiting = [op for op in analysis.program.ops if op.regions]
    for op in waiting:
        flags = (
            op.name == "onnx.If" and op.operands[0] and analysis.get_shape_or_data(op.operands[0])
        )
        if (flag := getattr(flags, "data", None)) in ((0,), (1,)):
            waiting += [each for each in op.arms[1 - flag[0]].block.ops if each.regions]
        else:
            yield op


def _stacked_with_open_sizes(analysis: ShapeConstraintIRAnalysis, loop: Op) -> Iterator[Value]:
    """What a loop stacks, if it may make no trip and onnxruntime could learn more of the shape."""
    body = loop.regions[0].block
    for index in range(len(body.arguments) - 2, len(loop.results)):
        stack, layer = loop.results[index], body.results[index + 1]
        whole, x = analysis.get_shape_or_data(stack), analysis.refined(layer)
        if isinstance(whole, Tensor) and (whole.shape[0] >= 1) is True:
            continue
        if isinstance(x, Tensor):
            constants = tuple([size if isinstance(size, int) else None for size in x.shape])
            if not constants or analysis.program.static_layers.get(stack) == constants:
                continue
        yield layer

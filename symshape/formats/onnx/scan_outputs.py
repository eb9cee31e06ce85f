"""Declaring the ranks of a Scan body's outputs, without which onnxruntime will not run it.

A file may leave them to ONNX's own inference. That can lose a rank when it learns more: it gives
no shape to a Split by run-time lengths once the axis has a constant size.
"""

from __future__ import annotations

from infer_rules import Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.onnx.messages import GraphProto


def declare_scan_ranks(analysis: ShapeConstraintIRAnalysis) -> None:
    waiting = [op for op in analysis.program.ops if op.regions]
    for op in waiting:
        # The calls of a function share its body, and may differ in rank.
        blocks = [each.block for each in op.regions if isinstance(each.block.source, GraphProto)]
        for block in blocks:
            waiting += [inner for inner in block.ops if inner.regions]
            outputs = block.source.output if op.name == "onnx.Scan" else ()
            for info, value in zip(outputs, block.results, strict=False):
                x, declared = analysis.get_shape_or_data(value), info.type.tensor_type
                if isinstance(x, Tensor) and declared.elem_type and not declared.HasField("shape"):
                    declared.shape.SetInParent()
                    for _ in x.shape:
                        declared.shape.dim.add()

"""What onnxruntime knows, before a run, of the values that a Loop stacks.

A Loop that makes no trip has no value to take a shape from. onnxruntime then uses the sizes that
ONNX's own inference gives the body's result, and writes 0 for the others.
"""

from __future__ import annotations

from collections import Counter
from copy import deepcopy

from infer_rules.control.protocol import StaticShape
from symshape.formats.onnx.messages import GraphProto, ModelProto, ValueInfoProto
from symshape.ir.graph import Value
from symshape.ir.program import Program

_READ_SEQUENCES = ("ConcatFromSequence", "SequenceAt", "SequenceMap")


def static_layers(program: Program, model: ModelProto) -> dict[Value, StaticShape]:
    """For each result that a Loop stacks, the static shape of one layer."""
    declared = {}
    for op in program.walk():
        if op.name == "onnx.Loop" and op.regions:
            body = op.regions[0].block
            pairs = list(zip(op.results, body.source.output[1:], strict=False))
            for result, info in pairs[max(len(body.arguments) - 2, 0) :]:
                declared[result] = _static_shape(info)
    if all(shape is not None and None not in shape for shape in declared.values()):
        return declared
    inferred = _inferred_layers(_with_opaque_sequences(program, model))
    names = Counter(result.name for result in declared)  # Another graph may use a name again.
    return {
        result: inferred.get(result.name, shape) if names[result.name] == 1 else shape
        for result, shape in declared.items()
    }


def _with_opaque_sequences(program: Program, model: ModelProto) -> ModelProto:
    """onnxruntime forgets the shape of a sequence's items, and ONNX's own inference does not.

    So in a copy, the ops that read such items get a name that ONNX has no rule for.
    """
    if not any(call.name.removeprefix("onnx.") in _READ_SEQUENCES for call in program.calls()):
        return model
    copy = deepcopy(model)
    nodes = [*copy.graph.node, *[node for function in copy.functions for node in function.node]]
    for node in nodes:
        nodes += [inner for attribute in node.attribute for inner in attribute.g.node]
        if node.op_type in _READ_SEQUENCES:
            node.op_type = "Opaque"
    return copy


def _inferred_layers(model: ModelProto) -> dict[str, StaticShape]:
    from google.protobuf.message import EncodeError
    from onnx import checker, shape_inference

    try:
        graphs: list[GraphProto] = [shape_inference.infer_shapes(model).graph]
    except (shape_inference.InferenceError, checker.ValidationError, EncodeError, ValueError):
        return {}  # What the file declares is then all that is known.
    found: dict[str, StaticShape] = {}
    for graph in graphs:
        for node in graph.node:
            bodies = [attribute.g for attribute in node.attribute if attribute.HasField("g")]
            graphs += bodies
            if node.op_type == "Loop" and bodies:
                layers = map(_static_shape, bodies[0].output[1:])
                found.update(zip(node.output, layers, strict=False))
    return found


def _static_shape(info: ValueInfoProto) -> StaticShape:
    tensor = info.type.tensor_type
    if not tensor.HasField("shape"):
        return None
    return tuple([dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim])

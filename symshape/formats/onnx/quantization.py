"""Carrying a model's quantization annotations through a rewrite.

An annotation names a tensor, and the initializers with its scale and zero point. No node need read
those, so they look unused.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

from onnx import GraphProto, TensorAnnotation

from symshape.ir.graph import Block, Value
from symshape.ir.program import Program


class _Annotation(NamedTuple):
    entry: TensorAnnotation
    tensor: Value
    parameters: list[Value | None]  # None for a name that stands for no value of the program


class Quantization:
    """The annotations of the tensors that are left. Make it before the model is written."""

    def __init__(self, program: Program, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._annotations: list[_Annotation] = []
        if not any(graph.quantization_annotation for graph, _ in _scopes(program.source.graph, {})):
            return
        values = {
            (id(value.defining_op.source if value.defining_op else value.source), value.name): value
            for value in program.values()
        }
        for graph, scope in _scopes(program.source.graph, values):
            # An output keeps its name, even if another op gives it now.
            outputs = program.outputs if graph is program.source.graph else {}
            for entry in graph.quantization_annotation:
                tensor = scope.get(entry.tensor_name) or outputs.get(entry.tensor_name)
                if tensor and _is_written(tensor):
                    parameters = [scope.get(p.value) for p in entry.quant_parameter_tensor_names]
                    self._annotations.append(_Annotation(deepcopy(entry), tensor, parameters))

    def parameters(self) -> set[Value]:
        return {value for each in self._annotations for value in each.parameters if value}

    def write(self, names: Mapping[Value, str]) -> None:
        """Put each annotation, with the new names, in the graph that now has its tensor."""
        for block in self._blocks:
            del block.source.quantization_annotation[:]
        annotated = set()
        for entry, tensor, parameters in self._annotations:
            if tensor not in annotated:
                annotated.add(tensor)
                entry.tensor_name = names[tensor]
                for pair, value in zip(entry.quant_parameter_tensor_names, parameters, strict=True):
                    pair.value = names[value] if value else pair.value
                tensor.block.source.quantization_annotation.append(entry)


def _is_written(value: Value) -> bool:
    is_read = bool(value.users or value.yielded_by)
    return is_read or value.defining_op is not None or value in value.block.arguments


def _scopes(
    top: GraphProto, values: Mapping[tuple[int, str], Value]
) -> Iterator[tuple[GraphProto, Mapping[str, Value | None]]]:
    """Each graph as the file has it, and the value that each name in it has become.

    `values` has the program's values by the identity of the message that defines each, and by name.
    """
    stack = [(top, ChainMap[str, Value | None]())]
    while stack:
        graph, outer = stack.pop()
        scope = outer.new_child()
        if values:
            defined: list[tuple[object, str]] = [(x, x.name) for x in graph.input]
            defined += [(x, x.name) for x in graph.initializer]
            defined += [(x, x.values.name) for x in graph.sparse_initializer]
            defined += [(node, name) for node in graph.node for name in node.output]
            for message, name in defined:  # an input with a default is defined twice
                scope[name] = values.get((id(message), name)) or scope.maps[0].get(name)
        yield graph, scope
        stack += [(a.g, scope) for node in graph.node for a in node.attribute if a.HasField("g")]

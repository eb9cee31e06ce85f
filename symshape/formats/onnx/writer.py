"""An edited program, written into the ONNX model that it was read from. Weights stay in place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper

from infer_rules import Tensor
from symshape.formats.base import Inputs
from symshape.formats.onnx.names import domain_and_type
from symshape.formats.onnx.new_nodes import (
    attribute_message,
    complete_edits,
    tensor_message,
)
from symshape.formats.onnx.quantization import Quantization
from symshape.ir.graph import Block, Op, Value
from symshape.ir.program import Program


def write_onnx(program: Program, inputs: Inputs) -> None:
    types, frozen, labels, name_sizes = inputs
    model = program.source
    model.ir_version = max(model.ir_version, 4)  # from here on an initializer need be no input
    for value, x in types.items():
        if isinstance(x, Tensor) and value not in frozen and (name_sizes or x != value.declared):
            _write_shape(value.source, x, {} if name_sizes else labels)
    fed = {value.name for value in types if value not in frozen}
    _keep(model.graph.input, lambda info: info.name in fed)
    complete_edits(program, types)
    _Writer(program).write()


def _write_shape(info: ValueInfoProto, x: Tensor, labels: Mapping[str, str]) -> None:
    shape = info.type.tensor_type.shape
    shape.SetInParent()
    for axis, size in enumerate(x.shape):
        dim = shape.dim[axis] if axis < len(shape.dim) else shape.dim.add()
        if isinstance(size, int):
            dim.dim_value = size
        else:
            dim.dim_param = labels.get(str(size), str(size))


def _keep(field: Any, wanted: Callable[[Any], bool]) -> None:
    """Filter a repeated field without copying what stays."""
    for index in reversed([i for i, item in enumerate(field) if not wanted(item)]):
        del field[index]


class _Writer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.blocks = [program.block]  # a function's body is never edited, and is left out
        for block in self.blocks:
            regions = [region for op in block.ops for region in op.regions]
            self.blocks += [region.block for region in regions if region.name]
        self._quantization = Quantization(program, self.blocks)
        self._parameters = self._quantization.parameters()
        self.names: dict[Value, str] = {}
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._attribute = cache(attribute_message)  # New ops are mostly alike.

    def write(self) -> None:
        program = self.program
        self._taken = {*program.inputs, *program.output_names}
        self.names = {value: name for name, value in program.inputs.items()}
        # An output's name goes to the value that now gives it, if that has a node of its own.
        outputs = dict(zip(program.output_names, program.block.results, strict=True))
        for name, value in outputs.items():
            if value.defining_op or value.name == name:
                self.names.setdefault(value, name)
        for block in self.blocks:
            results = [value for op in block.ops for value in op.results]
            for value in *block.arguments, *block.constants, *results:
                if value not in self.names:
                    self.names[value] = value.name and self._unused(value.name)
        self._quantization.write(self.names)
        for block in reversed(self.blocks):  # a node is copied with the graphs inside it
            self._write_graph(block)
        for name, value in outputs.items():
            if self.names[value] != name:
                program.source.graph.node.add(
                    op_type="Identity", input=[self.names[value]], output=[name]
                )

    def _unused(self, wish: str) -> str:
        """An arm's values may move to where their names are in use."""
        name = wish
        while name in self._taken:
            self._uses[wish] += 1
            name = f"{wish}_{self._uses[wish] + 1}"
        self._taken.add(name)
        return name

    def _write_graph(self, block: Block) -> None:
        graph: GraphProto = block.source
        names = self.names
        self._write_constants(block)
        if block.parent is not None:
            for value in block.arguments:
                value.source.name = names[value]
            arguments = {names[value] for value in block.arguments}
            _keep(graph.input, lambda info: info.name in arguments)
            for info, value in zip(graph.output, block.results, strict=True):
                info.name = names[value]
        same = {v.name for op in block.ops for v in op.results if names[v] == v.name}
        _keep(graph.value_info, lambda info: info.name in same)
        nodes, labels = [self._node(op) for op in block.ops], set()
        for node in nodes:
            if node.name in labels:
                node.ClearField("name")
            labels.add(node.name)
        del graph.node[:]
        graph.node.extend(nodes)

    def _write_constants(self, block: Block) -> None:
        graph: GraphProto = block.source
        used = [v for v in block.constants if v.users or v.yielded_by or v in self._parameters]
        here = {id(stored): stored for stored in (*graph.initializer, *graph.sparse_initializer)}
        wanted = {id(value.source) for value in used}
        defaults = self.program.inputs if block.parent is None else ()
        _keep(graph.initializer, lambda stored: id(stored) in wanted or stored.name in defaults)
        _keep(graph.sparse_initializer, lambda s: id(s) in wanted or s.values.name in defaults)
        for value in used:
            stored: Any = value.source or tensor_message(value.declared, value.name)
            is_dense = isinstance(stored, TensorProto)
            (stored if is_dense else stored.values).name = self.names[value]
            if id(stored) not in here:
                (graph.initializer if is_dense else graph.sparse_initializer).append(stored)

    def _node(self, op: Op) -> NodeProto:
        node: NodeProto = op.source
        if node is None:
            domain, kind = domain_and_type(op.name)
            node = NodeProto(op_type=kind, domain=domain or None)
            node.attribute.extend(helper.make_attribute(r.name, r.block.source) for r in op.regions)
        if op.source is None or op in self.program.retuned:
            self._write_attributes(op, node)
        node.input[:] = [self.names[value] if value else "" for value in op.operands]
        node.output[:] = [self.names[value] for value in op.results]
        return node

    def _write_attributes(self, op: Op, node: NodeProto) -> None:
        for name in self.program.retuned[op] if op.source else op.attributes:
            _keep(node.attribute, lambda attribute, name=name: attribute.name != name)  # type: ignore[misc]
            if name in op.attributes:
                node.attribute.append(self._attribute(op.call, name))

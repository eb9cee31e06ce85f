"""ONNX models, read through the `onnx` package without their weights."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

from google.protobuf.message import DecodeError

from infer_rules import ModelError
from infer_rules.core.call import Call
from infer_rules.core.registry import find_rule, has_added_rule
from infer_rules.dialects import onnx_name
from symshape.formats.nesting import Reading, read_nested
from symshape.formats.onnx.fallback import in_one_spelling
from symshape.formats.onnx.functions import CALL, Frame, Functions, is_plain_call
from symshape.formats.onnx.messages import (
    AttributeProto,
    FunctionProto,
    GraphProto,
    ModelProto,
    NodeProto,
    ValueInfoProto,
)
from symshape.formats.onnx.metadata import trusted_labels
from symshape.formats.onnx.order import sorted_nodes
from symshape.formats.onnx.tensors import TensorReader, stored_histogram
from symshape.formats.onnx.types import claim_of, fixed_type, innermost_tensor, input_of, labels
from symshape.ir.graph import Block, Region, Value
from symshape.ir.program import Claim, Program
from symshape.support.files import text_head

NEWEST_OPSETS = {"onnx": 29, "ai.onnx.ml": 5, "com.microsoft": 1}  # that the rules were written for
OLDEST_OPSET = 7


_GRAPH, _TENSOR = AttributeProto.GRAPH, AttributeProto.TENSOR
_SPARSE_TENSOR = AttributeProto.SPARSE_TENSOR
_MAX_LISTED_NODES = 50_000  # a list of nodes is quicker to go through, but costs memory
_MAX_KEY_BYTES = 4096  # a longer attribute is a weight, and must not be kept twice


class _UndefinedError(Exception):
    """A node reads a name that no earlier node defines."""


def parse_onnx(file: BinaryIO) -> ModelProto:
    content = file.read()
    if not content.startswith(b"\x08"):  # as nearly every binary model does
        from symshape.formats.onnx.text import parse_text, text_format

        file.seek(0)
        if syntax := text_format(text_head(file)):
            return parse_text(content, syntax)
    try:
        return ModelProto.FromString(content)
    except DecodeError:
        raise ModelError(
            "it is neither a Paddle program nor a whole ONNX model: it may be cut short, damaged, "
            "or nested deeper than protobuf reads"
        ) from None


def read_onnx(model: ModelProto, path: Path | None = None, writable: bool = True) -> Program:
    if not model.HasField("graph"):
        raise ModelError("it holds no ONNX graph, so it is incomplete or another kind of file")
    try:
        return _Reader(model, path, writable, sort=False).read()
    except _UndefinedError:
        pass
    try:
        return _Reader(model, path, writable, sort=True).read()
    except _UndefinedError as error:
        raise ModelError(*error.args) from None


def _text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")


_PLAIN_ATTRIBUTES: dict[int, Callable[[AttributeProto], object]] = {
    AttributeProto.INT: lambda attribute: attribute.i,
    AttributeProto.INTS: lambda attribute: tuple(attribute.ints[:]),
    AttributeProto.FLOAT: lambda attribute: attribute.f,
    AttributeProto.FLOATS: lambda attribute: tuple(attribute.floats[:]),
    AttributeProto.STRING: lambda attribute: _text(attribute.s),
    AttributeProto.STRINGS: lambda attribute: tuple(map(_text, attribute.strings)),
    AttributeProto.TYPE_PROTO: lambda attribute: attribute.tp.SerializeToString(),
}


class _Reader:
    def __init__(self, model: ModelProto, path: Path | None, writable: bool, *, sort: bool) -> None:
        self.model, self.writable, self.sort = model, writable, sort
        self.program = Program("onnx", model, path)
        self.program.histogram = stored_histogram
        self.tensors = TensorReader(path)
        self.functions = Functions(model)
        self.frame = Frame(self.program.versions)
        self.claims: dict[bytes, Claim | None] = {}

    def read(self) -> Program:
        program, graph = self.program, self.model.graph
        self._read_opsets()
        program.block.source = graph
        read_nested(self._fill(program.block))
        program.output_names = [info.name for info in graph.output]
        if bytes in map(type, self.frame.visible):
            raise ModelError("the file is damaged: a value's name is no UTF-8 text")
        if any(call.name == "onnx.Loop" for call in program.calls()):
            from symshape.formats.onnx.stacking import static_layers  # most models never need it

            program.static_layers = static_layers(program, self.model)
        return program

    def _read_opsets(self) -> None:
        program = self.program
        for entry in self.model.opset_import:
            program.versions[onnx_name(entry.domain, "")[:-1]] = entry.version
        for prefix, newest in NEWEST_OPSETS.items():
            if (version := program.versions.get(prefix, 0)) > newest:
                program.warnings.append(
                    f"opset {version} of {prefix} is newer than the rules, which go up to {newest}"
                )
        if (version := program.versions.get("onnx", OLDEST_OPSET)) < OLDEST_OPSET:
            program.warnings.append(
                f"opset {version} is older than the rules, which start at {OLDEST_OPSET}; "
                "onnx.version_converter can raise it"
            )

    def _fill(self, block: Block) -> Reading:
        visible = self.frame.visible
        hidden: dict[str, Value | None] = {}  # outer values whose names this block uses again
        outer_count = len(visible)
        for value in self._leading_values(block):
            if visible.setdefault(value.name, value) is not value:
                self._define(value, hidden)
        yield from self._nodes(block, hidden)
        self._finish(block)
        if block is not self.program.block:
            while len(visible) > outer_count:
                visible.popitem()
            visible.update(hidden)

    def _fill_function(self, block: Block, caller: NodeProto) -> Reading:
        """Each call gets a body of its own, since it has its own attributes and shapes."""
        function: FunctionProto = block.source
        outer, self.frame = self.frame, self.functions.frame(function, caller, self.frame)
        visible = self.frame.visible
        for name, given in zip_longest(function.input, caller.input):
            visible[name] = value = Value(name, block) if given else None
            block.arguments += filter(None, [value])
        yield from self._nodes(block, {})
        results = [visible.get(name) for name in function.output]
        if None in results:
            lost = function.output[results.index(None)]
            raise _UndefinedError(f"nothing defines the output {lost!r} of {function.name}")
        block.set_results(filter(None, results))
        self.frame = outer

    def _nodes(self, block: Block, hidden: dict[str, Value | None]) -> Reading:
        """It pauses at each subgraph and each call, for the caller to read that first."""
        frame, functions, append = self.frame, self.functions.by_key, self.program.append
        visible, named, calls = frame.visible, frame.visible.__getitem__, frame.calls
        nodes: Sequence[NodeProto] = block.source.node
        if len(nodes) < _MAX_LISTED_NODES:
            nodes = nodes[:]
        if frame.attributes is not None:
            nodes = [frame.bound(node) for node in nodes]
        for node in sorted_nodes(list(nodes)) if self.sort else nodes:
            try:
                read = node.input[:]
                operands = tuple(map(named, read)) if read else ()
            except KeyError as error:
                lost = f"{node.op_type} {node.name} reads {error.args[0]!r}, which nothing defines"
                raise _UndefinedError(lost) from None
            names = node.output[:]
            key: tuple[object, ...] = (node.op_type, node.domain, len(names))
            regions: tuple[Region, ...] = ()
            function = functions and functions.get((node.domain, node.op_type, node.overload))
            # A rule that the user gives for a function's name stands in for its body.
            if (
                function
                and is_plain_call(node, function)
                and not has_added_rule(onnx_name(node.domain, node.op_type))
            ):
                key += (node.overload,)
                calls[key] = self.program.call(CALL, {"callee": function.name}, len(names))
                regions = (Region("", Block(function)),)
                yield self._fill_function(regions[0].block, node)
            attributes = [] if regions else node.attribute[:]
            for attribute in attributes:
                if attribute.type == _GRAPH:
                    regions += (Region(attribute.name, Block(attribute.g)),)
                    yield self._fill(regions[-1].block)
                    key += tuple(self._subgraph_types(node, attribute).items())
                elif len(raw := attribute.SerializeToString()) < _MAX_KEY_BYTES:
                    key += (raw,)
                else:
                    key += (attribute.name, self._attribute(attribute))
            call = calls.get(key) or calls.setdefault(key, self._call(node, attributes, len(names)))
            source = node if self.writable else None
            for value in append(block, call, operands, names, node.name, source, regions).results:
                if visible.setdefault(value.name, value) is not value:
                    self._define(value, hidden)

    def _define(self, value: Value, hidden: dict[str, Value | None]) -> None:
        if not value.name:
            return
        if (earlier := self.frame.visible.get(value.name)) is not None:
            if earlier.block is value.block:
                raise ModelError(f"the value {value.name!r} is defined twice")
            hidden[value.name] = earlier
        self.frame.visible[value.name] = value

    def _leading_values(self, block: Block) -> list[Value]:
        """A graph's inputs and initializers."""
        program, graph, read = self.program, block.source, self.tensors
        stored = [Value(t.name, block, None, read.dense(t), t) for t in graph.initializer[:]]
        stored += [
            Value(t.values.name, block, None, read.sparse(t), t) for t in graph.sparse_initializer
        ]
        constants = {value.name: value for value in stored}
        is_top = block is program.block
        if is_top:
            found = [x for info in graph.input for x in labels(innermost_tensor(info.type)) or ()]
            program.symbols.trusted = trusted_labels(self.model, found)
            program.symbols.reserve(found)
        for info in graph.input:
            # Before IR version 4 every initializer had to be listed as an input too.
            if info.name in constants and (self.model.ir_version < 4 or not is_top):
                continue
            block.arguments.append(value := Value(info.name, block, source=info))
            if is_top:
                value.declared = input_of(info.name, info.type, program.symbols)
                program.inputs[info.name] = value
                if (default := constants.pop(info.name, None)) and default.declared:
                    program.defaults[value] = default.declared
            else:
                value.declared = fixed_type(info.type)
        block.constants += constants.values()
        return block.arguments + block.constants

    def _finish(self, block: Block) -> None:
        graph: GraphProto = block.source
        results = [self.frame.visible.get(info.name) for info in graph.output]
        for info, value in zip(graph.output, results, strict=True):
            if value is None:
                raise _UndefinedError(f"nothing defines the output {info.name!r}")
        block.set_results(filter(None, results))
        for info in *graph.value_info, *graph.output:
            value = self.frame.visible.get(info.name)
            if value and value.defining_op and (claim := self._claim(info)):
                self.program.claims[value] = claim

    def _claim(self, info: ValueInfoProto) -> Claim | None:
        key = info.type.SerializeToString()
        if key not in self.claims:
            self.claims[key] = claim_of(info.type)
        return self.claims[key]

    def _call(self, node: NodeProto, given: list[AttributeProto], result_count: int) -> Call:
        name = onnx_name(node.domain, node.op_type)
        attributes: dict[str, Any] = {}
        for attribute in given:
            if attribute.type == _GRAPH:
                attributes |= self._subgraph_types(node, attribute)
            else:
                attributes[attribute.name] = self._attribute(attribute)
        version = self.frame.versions.get(onnx_name(node.domain, "")[:-1])
        if version is not None and version < OLDEST_OPSET and "broadcast" in attributes:
            version = 0  # the old kind of broadcasting has no rule
        return self.program.call(*in_one_spelling(name, attributes), result_count, version)

    def _subgraph_types(self, node: NodeProto, subgraph: AttributeProto) -> dict[str, object]:
        """A rule whose signature names a subgraph gets the declared types of its outputs."""
        rule = find_rule(onnx_name(node.domain, node.op_type))
        if rule is None or subgraph.name not in rule.info.index:
            return {}
        return {subgraph.name: tuple(map(self._claim, subgraph.g.output))}

    def _attribute(self, attribute: AttributeProto) -> Any:
        kind = attribute.type
        if kind == _TENSOR:
            return self.tensors.dense(attribute.t)
        if kind in _PLAIN_ATTRIBUTES:
            return _PLAIN_ATTRIBUTES[kind](attribute)
        return self.tensors.sparse(attribute.sparse_tensor) if kind == _SPARSE_TENSOR else None

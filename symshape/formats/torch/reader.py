"""A torch.export archive as a program. PyTorch is not needed.

A higher-order op keeps its subgraphs as regions, in the file's order, and they capture nothing. Its
operands are all its values in one row, and its attribute `groups` tells how many each argument has.
The attribute `options` holds its other arguments, such as the type of an autocast.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from infer_rules import ModelError, ShapeOrData, Tensor
from infer_rules.core.named_arguments import NUMBERS, OPERAND_NAMES
from symshape.formats.nesting import Reading, read_nested
from symshape.formats.torch import constants
from symshape.formats.torch.aliasing import Sharing, Variable, changed_since, shared_with
from symshape.formats.torch.archive import Archive
from symshape.formats.torch.autocast import cast_type, enables_autocast, operand_as
from symshape.formats.torch.effects import define_results, writes_overlap
from symshape.formats.torch.inputs import STORED, InputSizes, undeclared, weight_type
from symshape.formats.torch.labels import label_of
from symshape.formats.torch.schema import (
    ELEMENT_TYPES,
    NUMBER_TYPES,
    Graph,
    Module,
    Name,
    Node,
    decode_type,
    decoding,
    op_name,
    unpacked,
)
from symshape.formats.torch.scope import Clock, Scope, names_in
from symshape.ir.graph import Block, Op, Region, Value
from symshape.ir.program import Claim, Program

if TYPE_CHECKING:
    from symshape.ir.guards import Guards

MAX_NESTING = 32

_COND = "higher_order.cond"
_ARMS = ("then_branch", "else_branch")
_RUN_ONCE = (_COND, "higher_order.wrap")


def read_torch(file: BinaryIO) -> Program:
    with decoding():
        archive = Archive(file)
        program = _Reader(archive).read(archive.document().graph_module)
    program.read_guards = partial(guards_in, archive.model_json)
    return program


def guards_in(text: bytes, program: Program) -> Guards:
    from symshape.formats.torch.guards import read_guards  # inference does not need it

    return read_guards(text, program)


class _Reader:
    def __init__(self, archive: Archive) -> None:
        self.archive, self.program, self.clock = archive, Program("torch"), Clock()
        self.sizes = InputSizes(self.program.symbols)
        self.weights: dict[bytes, ShapeOrData] = {}
        self.claims: dict[tuple[bytes, bool], Claim] = {}
        self.entries: dict[str, Sharing] = {}  # stored tensors may share an entry of the archive
        self.filled: dict[str, tuple[Value, Sharing]] = {}  # those whose contents were read

    def read(self, module: Module) -> Program:
        program, graph = self.program, module.graph
        scope = Scope(program, program.block, self.clock)
        for argument, spec in zip(graph.inputs, module.signature.input_specs, strict=True):
            self._input(scope, graph, argument, spec)
        read_nested(self._nodes(scope, graph), MAX_NESTING)
        outputs, mutated = [], set()
        for argument, spec in zip(graph.outputs, module.signature.output_specs, strict=True):
            ((kind, about),) = spec.items()
            if kind.endswith("_mutation"):
                mutated.add(about.get("buffer_name") or about.get("parameter_name"))
            elif kind != "token":
                outputs += names_in(unpacked(argument))
        program.output_names = list(map(str, outputs))
        program.block.set_results([scope.value(name) for name in outputs])
        self._forget_state(mutated)
        return program

    def _forget_state(self, mutated: set[str]) -> None:
        """What the program writes to has other contents in the next run."""
        shared = {self.filled[name][1] for name in mutated & self.filled.keys()}
        for value, sharing in self.filled.values():
            if sharing in shared or changed_since(sharing.memory, 0):
                assert isinstance(value.declared, Tensor)
                value.declared = value.declared.like()

    def _input(self, scope: Scope, graph: Graph, argument: Any, spec: Any) -> None:
        ((kind, about),) = spec.items()
        if type(given := unpacked(argument)) is not Name:
            return  # a Python constant, which the nodes have as a literal
        name, block = str(given), scope.block
        variable = scope.define(name, value := Value(name, block))
        if kind == "user_input":
            self.program.inputs[name] = value
            block.arguments.append(value)
            if "as_tensor" in argument:
                value.declared = self.sizes.tensor(name, decode_type(graph.tensor_values[name]))
            else:
                value.declared = self.sizes.number(name, argument)
            return
        block.constants.append(value)
        if kind not in STORED and kind != "token":
            value.declared = undeclared(name)
            return
        if (saved := bytes(graph.tensor_values[name])) not in self.weights:
            self.weights[saved] = weight_type(name, decode_type(saved))
        value.declared = x = self.weights[saved]
        if kind == "token":
            return
        if type(x) is Tensor and constants.is_worth_reading(x, is_parameter=kind == "parameter"):
            self._fill(variable, about[STORED[kind]], x)

    def _fill(self, variable: Variable, stored_name: str, x: Tensor) -> None:
        if payload := self.archive.payload(stored_name):
            variable.value.declared = constants.with_contents(self.archive, *payload, x)
            variable.share(self.entries.setdefault(payload[0], variable.sharing))
            self.filled[stored_name] = variable.value, variable.sharing

    def _nodes(self, scope: Scope, graph: Graph) -> Reading:
        for node in graph.nodes:
            name = op_name(node.target)
            if name.startswith("higher_order."):
                yield from self._higher_order(scope, name, node)
            else:
                self._claim(graph, *self._op(scope, graph, name, node))

    def _op(self, scope: Scope, graph: Graph, name: str, node: Node) -> tuple[Op, Iterable[Value]]:
        """Add a node's op. It gives the op, and the values that the node names."""
        attributes: dict[str, Any] = {}
        operands: dict[str, Value] = {}
        given: dict[str, Any] = {}
        for argument in node.inputs:
            key, found = argument.name, unpacked(argument.arg)
            if type(found) is Name:
                operands[key], given[key] = scope.value(found), found
                if next(iter(argument.arg)) in NUMBER_TYPES:
                    attributes[NUMBERS] = (*attributes.get(NUMBERS, ()), key)
            elif type(found) is list:
                operands[key], given[key] = scope.packed(found), found
            else:
                attributes[key] = found
        attributes[OPERAND_NAMES] = tuple(operands)
        outputs = [unpacked(output) for output in node.outputs]
        if scope.in_autocast and (dtype := cast_type(graph, name, attributes, outputs)):
            operands = {key: operand_as(scope, graph, x, dtype) for key, x in given.items()}
        names = [str(x) if type(x) is Name else "" for x in outputs]
        label = label_of(node)
        forgets = len(names) == 1 and bool(names[0]) and writes_overlap(scope, name, given)
        op = scope.add(
            name, attributes, tuple(operands.values()), [""] if forgets else names, label
        )
        values = [value for value in op.results if value.name]
        if forgets:
            values += scope.add("reader.reread", {}, tuple(op.results), names, label).results
        for result, output in zip(op.results, outputs, strict=True):
            if type(output) is list:
                items = [str(item or "") for item in output]
                values += scope.add("builtin.split", {}, (result,), items, label).results
        define_results(scope, op, node, given, [value for value in values if value.name])
        return op, values

    def _claim(self, graph: Graph, op: Op, values: Iterable[Value]) -> None:
        """Stored sizes hold only inside the export's guards, so just ranks and types are checked.

        An op without a rule keeps its fixed sizes too, in case the user trusts them.
        """
        has_rule = op.call.rule is not None
        for value in values:
            if (saved := graph.tensor_values.get(value.name)) is None:
                continue
            if (key := (bytes(saved), has_rule)) not in self.claims:
                stored = decode_type(saved)
                sizes = tuple([None if has_rule else size.as_int for size in stored.sizes])
                self.claims[key] = Claim(sizes, ELEMENT_TYPES.get(stored.dtype))
            self.program.claims[value] = self.claims[key]

    def _higher_order(self, scope: Scope, name: str, node: Node) -> Reading:
        graphs, groups, options = _sorted_arguments(name, node)
        items = [item for group in groups for item in group]
        operands = tuple(map(scope.operand, items))
        sources, before = scope.variables(items), self.clock.now
        regions, returned = [], []
        for number, graph in enumerate(graphs):
            inner = Scope(self.program, Block(), self.clock)
            inner.in_autocast = scope.in_autocast or enables_autocast(name, options)
            passed = [None] * len(graph.inputs) + items  # a region takes the last operands
            for argument, item in zip(graph.inputs, passed[len(items) :], strict=True):
                inner.argument(unpacked(argument), scope.variables([item]))
            yield self._nodes(inner, graph)
            results = [item for output in graph.outputs for item in _row(unpacked(output))]
            inner.block.set_results([x for x in map(inner.operand, results) if x])
            returned += inner.variables(results)
            regions.append(Region(_ARMS[number] if name == _COND else "", inner.block))
        if not graphs:  # it calls an op, which may write to anything
            self.clock.change(x.sharing.memory for x in sources)
        elif not name.startswith(_RUN_ONCE) and any(
            changed_since(x.sharing.memory | x.sharing.shape, before) for x in sources
        ):
            raise ModelError(
                f"the body of {name} writes to an operand, which symshape cannot follow"
            )
        attributes = {"groups": tuple(map(len, groups)), "options": tuple(options)}
        outputs = [item for output in node.outputs for item in _row(unpacked(output))]
        names = [str(item) for item in outputs if item is not None]
        op = scope.add(name, attributes, operands, names, label_of(node), tuple(regions))
        memory = shared_with([*returned, *sources]).memory
        for value in op.results:
            shape = shared_with(returned, may_be_same=True).shape
            scope.define(value.name, value, Sharing(memory, shape))


def _row(argument: Any) -> list[Any]:
    return list(argument) if isinstance(argument, list | tuple) else [argument]


def _sorted_arguments(name: str, node: Node) -> tuple[list[Graph], list[list[Any]], list[Any]]:
    """A higher-order op's subgraphs, its groups of operands, and its options."""
    graphs: list[Graph] = []
    groups, options = [], []
    for argument in node.inputs:
        found = unpacked(argument.arg)
        is_number = isinstance(found, int | float | tuple) and (bool(graphs) or name == _COND)
        if isinstance(found, Graph):
            graphs.append(found)
        elif is_number or type(found) in (Name, list):
            groups.append(_row(found))
        else:
            options.append(found)
    return graphs, groups, options

"""The parts of an archive's JSON that tell what the export assumed. Only a contract reads them."""

from __future__ import annotations

from typing import Any

from msgspec import Raw, Struct, json

from symshape.formats.torch.schema import Formula, Signature, Union


class Range(Struct):
    min_val: int | None
    max_val: int | None


class Tree(Struct):
    """A container among the arguments of `forward`. One without a type is an input."""

    type: str | None
    context: Any
    children_spec: list[Tree]


class Fields(Struct):
    field_names: list[str]


class CallSignature(Struct):
    in_spec: str
    forward_arg_names: list[str] | None = None


class ModuleCall(Struct):
    signature: CallSignature | None = None


class Graph(Struct):
    inputs: list[Union]
    tensor_values: dict[str, Raw]
    sym_int_values: dict[str, Raw] = {}


class Module(Struct):
    graph: Graph
    signature: Signature
    module_call_graph: list[ModuleCall] = []
    treespec_namedtuple_fields: dict[str, Fields] = {}


class Document(Struct):
    graph_module: Module
    range_constraints: dict[str, Range] = {}
    guards_code: list[str] = []


class Number(Struct):
    as_expr: Formula | None = None


decode_document = json.Decoder(Document).decode
decode_number = json.Decoder(Number).decode
decode_tree = json.Decoder(tuple[int, Tree]).decode

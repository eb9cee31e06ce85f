"""What `torch.export` assumed of the inputs: its guards, its ranges, and its derived sizes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from constraints import Cond, Dim, DimExpr, eq, split, substitute, symbol, symbol_names
from infer_rules import Tensor
from symshape.formats.torch.formulas import read_condition, read_size, symbol_name
from symshape.formats.torch.paths import InputPaths
from symshape.formats.torch.schema import Name, decode_type, decoding, unpacked
from symshape.formats.torch.traced import Document, decode_document, decode_number
from symshape.ir.graph import Value
from symshape.ir.guards import Guards
from symshape.ir.program import Program

MAX_GUARD_TEXT = 1 << 20  # characters, of all guards together

_TRACED_FROM = 2  # PyTorch traces as if no size were less, and checks only greater lower bounds
_MARK = "@"  # keeps the archive's symbols apart from ours


def read_guards(text: bytes, program: Program) -> Guards:
    """`text` is the archive's JSON."""
    with decoding():
        return _Reader(decode_document(text), program).read()


def _their_symbol(node: ast.expr) -> Dim | None:
    name = symbol_name(node)
    return symbol(_MARK + name) if name and re.fullmatch(r"s[0-9]{1,9}", name) else None


class _Size(NamedTuple):
    """An axis of an input, or an input that is an integer."""

    ours: DimExpr
    theirs: Dim | None
    is_axis: bool


class _Reader:
    def __init__(self, document: Document, program: Program) -> None:
        self._document, self._program = document, program
        module = document.graph_module
        self._graph = module.graph
        calls = module.module_call_graph
        signature = calls[0].signature if calls else None
        self._paths = InputPaths(signature, module.treespec_namedtuple_fields)
        self._inputs = [
            unpacked(argument)
            for argument, spec in zip(
                module.graph.inputs, module.signature.input_specs, strict=True
            )
            if spec.keys() & {"user_input", "constant_input"}
        ]
        self._theirs = cache(lambda text: read_size(text, _their_symbol))
        self._ours: dict[str, Dim] = {}  # for each of their symbols

    def read(self) -> Guards:
        sizes = list(self._sizes())
        self._solve(sizes)
        checked, unchecked = self._ranges(sizes)
        for size, theirs, _ in sizes:
            checked.append((derived := self._our(theirs)) is None or eq(size, derived))
        unread, room = [], MAX_GUARD_TEXT
        for text in dict.fromkeys(self._document.guards_code):
            room -= len(text)
            if room < 0 or (condition := read_condition(text, self._input_size)) is None:
                unread.append(text)
            else:
                checked.append(condition)
        return Guards(checked, unchecked, unread, self._stored_shapes)

    def _declared(self, name: object) -> Tensor | None:
        value = self._program.inputs.get(name) if type(name) is Name else None
        return value.declared if value and isinstance(value.declared, Tensor) else None

    def _sizes(self) -> Iterator[_Size]:
        for name in self._inputs:
            if (x := self._declared(name)) is None:
                continue
            if name in self._graph.tensor_values:
                stored = decode_type(self._graph.tensor_values[name]).sizes
                for size, saved in zip(x.shape, stored, strict=True):
                    if isinstance(size, DimExpr) and saved.as_expr:
                        yield _Size(size, self._theirs(saved.as_expr.expr_str), is_axis=True)
            elif name in self._graph.sym_int_values and x.data and type(x.data[0]) is DimExpr:
                formula = decode_number(self._graph.sym_int_values[name]).as_expr
                theirs = self._theirs(formula.expr_str) if formula else None
                yield _Size(x.data[0], theirs, is_axis=False)

    def _solve(self, sizes: Sequence[_Size]) -> None:
        """`s30` may stand on no axis, and is then found from one that has `4*s30`."""
        for is_derived in False, True:
            for size, theirs, _ in sizes:
                if isinstance(theirs, DimExpr) and len(theirs.symbols) == 1:
                    (root,) = theirs.symbols
                    factor, rest = split(theirs, root)
                    is_linear = isinstance(factor, int) and isinstance(rest, int) and factor != 0
                    if is_linear and is_derived == (theirs is not root.expr):
                        self._ours.setdefault(root.name, (size - rest) // factor)

    def _our(self, theirs: Dim | None) -> Dim | None:
        if theirs is None or not self._ours.keys() >= set(symbol_names(theirs)):
            return None
        return substitute(theirs, self._ours)

    def _ranges(self, sizes: Sequence[_Size]) -> tuple[list[Cond], list[Cond]]:
        ranges = {self._theirs(key): ends for key, ends in self._document.range_constraints.items()}
        checked: list[Cond] = []
        unchecked = [size >= _TRACED_FROM for size, _, is_axis in sizes if is_axis]
        for size, theirs, _ in sizes:
            if theirs is not None and (ends := ranges.get(theirs)):
                if ends.min_val is not None:
                    (checked if ends.min_val > _TRACED_FROM else unchecked).append(
                        size >= ends.min_val
                    )
                checked.append(ends.max_val is None or size <= ends.max_val)
        for theirs, ends in ranges.items():
            if isinstance(root := self._our(theirs), DimExpr) and ends.min_val is not None:
                unchecked.append(root >= ends.min_val)
        return checked, unchecked

    def _input_size(self, node: ast.expr) -> Dim | None:
        """What `L['x'].size()[0]` means, or `L['n']` for an integer."""
        axis = None
        match node:
            case ast.Subscript(ast.Call(ast.Attribute(path, "size"), []), ast.Constant(int(index))):
                node, axis = path, index
        number = self._paths.number_of(node)
        if number is None or number >= len(self._inputs):
            return None
        name = self._inputs[number]
        if (x := self._declared(name)) is None:
            return name if axis is None and type(name) is int else None
        if axis is not None:
            return x.shape[axis] if axis < x.rank else None
        item = x.data[0] if x.data and name not in self._graph.tensor_values else None
        return item if isinstance(item, DimExpr) else None

    def _stored_shapes(self) -> dict[Value, list[Dim | None]]:
        @cache
        def shape(saved: bytes) -> list[Dim | None]:
            return [
                self._our(self._theirs(size.as_expr.expr_str)) if size.as_expr else size.as_int
                for size in decode_type(saved).sizes
            ]

        stored = self._graph.tensor_values
        results = [value for op in self._program.ops for value in op.results]
        with decoding():
            return {x: shape(bytes(stored[x.name])) for x in results if x.name in stored}

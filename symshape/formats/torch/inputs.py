"""What a program's inputs and weights are."""

from __future__ import annotations

from typing import Any

from constraints import DimExpr
from infer_rules import ShapeOrData, Tensor, Unknown
from infer_rules.core.values import UnknownKind
from symshape.formats.torch.schema import ELEMENT_TYPES, NUMBER_TYPES, TensorType, Union
from symshape.ir.symbols import InputSymbols

# For each kind of stored input, the key of its name in the archive.
STORED = {
    "parameter": "parameter_name",
    "buffer": "buffer_name",
    "tensor_constant": "tensor_constant_name",
}


def undeclared(name: str) -> Unknown:
    cause = f"{name} is no tensor of a known shape and element type"
    return Unknown(cause, kind=UnknownKind.UNDECLARED)


def weight_type(name: str, saved: TensorType) -> Tensor | Unknown:
    sizes: list[Any] = [size.as_int for size in saved.sizes]
    is_known = saved.dtype in ELEMENT_TYPES and None not in sizes
    return Tensor(sizes, ELEMENT_TYPES[saved.dtype]) if is_known else undeclared(name)


class InputSizes:
    """Names each size after the first axis that has it, as `s17` says nothing to a reader.

    A formula such as `4*s17` is only a name too. The graph may run at other sizes, so that
    arithmetic is one of the export's guards.
    """

    def __init__(self, symbols: InputSymbols) -> None:
        self._symbols = symbols
        self._by_formula: dict[str, DimExpr] = {}  # by the archive's text

    def tensor(self, name: str, saved: TensorType) -> ShapeOrData:
        if saved.dtype not in ELEMENT_TYPES:
            return undeclared(name)
        shape = [
            self._symbol(size.as_expr.expr_str, f"{name}_{axis}") if size.as_expr else size.as_int
            for axis, size in enumerate(saved.sizes)
        ]
        return self._symbols.tensor(name, shape, ELEMENT_TYPES[saved.dtype])

    def number(self, name: str, argument: Union) -> ShapeOrData:
        dtype = NUMBER_TYPES.get(next(iter(argument)))
        return self._symbols.tensor(name, (), dtype) if dtype else undeclared(name)

    def _symbol(self, formula: str, wish: str) -> DimExpr:
        if formula not in self._by_formula:
            self._by_formula[formula] = self._symbols.new(wish)
        self._symbols.axis_counts[str(self._by_formula[formula])] += 1
        return self._by_formula[formula]

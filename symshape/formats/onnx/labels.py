"""Keeping an ONNX file's labels true when its inputs get other sizes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from constraints import Dim, DimExpr, is_symbol
from infer_rules import ShapeOrData, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.onnx.declaring import type_of
from symshape.formats.onnx.messages import GraphProto, ValueInfoProto
from symshape.formats.onnx.types import innermost_tensor
from symshape.formats.static import is_made_static
from symshape.ir.graph import Value
from symshape.ir.symbols import is_placeholder


def _dims(info: ValueInfoProto) -> Any:
    return innermost_tensor(info.type).shape.dim


def _axes(info: ValueInfoProto, x: ShapeOrData) -> Iterator[tuple[Any, Dim | None]]:
    """Each declared axis, with its size if that is known."""
    dims = _dims(info)
    is_known = isinstance(x, Tensor) and x.rank == len(dims)
    return zip(dims, getattr(x, "shape", ()) if is_known else [None] * len(dims), strict=True)


def replace_stale_labels(analysis: ShapeConstraintIRAnalysis) -> None:
    """Rewrite each label that mentions a size which the user has renamed, fixed or untied.

    An input or an output gets its new size. Any other value is left without a label.
    """
    program, answer = analysis.program, analysis.get_shape_or_data
    gone = [re.escape(program.symbols.labels.get(name, name)) for name in analysis.replaced]
    if not gone:
        return
    stale = re.compile(rf"(?<!\w)({'|'.join(gone)})(?!\w)")
    inputs = [(value.source, answer(value)) for value in program.inputs.values()]
    named = {atom for _, x in inputs for formula in x.formulas() for atom in formula.symbols}
    outputs = zip(program.source.graph.output, map(answer, program.block.results), strict=False)
    for info, x in *inputs, *outputs:
        for dim, size in _axes(info, x):
            if dim.dim_param and isinstance(size, int):
                dim.dim_value = size
            elif stale.search(dim.dim_param):
                dim.ClearField("dim_param")
                if isinstance(size, DimExpr) and size.symbols <= named:
                    dim.dim_param = analysis.symbols.labels.get(str(size), str(size))
    for block in program.block.with_inner_blocks():
        if isinstance(graph := block.source, GraphProto):
            borders = (*graph.input, *graph.output) if block.parent else ()
            for dim in [dim for info in (*graph.value_info, *borders) for dim in _dims(info)]:
                if stale.search(dim.dim_param):
                    dim.ClearField("dim_param")


def declare_numbers(analysis: ShapeConstraintIRAnalysis) -> None:
    """If the user has fixed every size, put numbers in place of all the file's labels.

    A size that depends on contents has no number, and is left open.
    """
    if not is_made_static(analysis):
        return
    program = analysis.program
    values = {value.name: value for op in program.ops for value in op.results}
    graph = program.source.graph
    inner = [(info, values[info.name]) for info in graph.value_info if info.name in values]
    for info, value in *inner, *zip(graph.output, program.block.results, strict=False):
        x = analysis.get_shape_or_data(value)
        if isinstance(x, Tensor) and info.type.HasField("tensor_type") and (declared := type_of(x)):
            info.type.tensor_type.shape.CopyFrom(declared.tensor_type.shape)


def own_labels(inputs: Mapping[Value, ShapeOrData]) -> list[str]:
    """The labels just written that are formulas, or names that look like placeholders."""
    found = [
        dim.dim_param
        for value, x in inputs.items()
        for dim, size in _axes(value.source, x)
        if isinstance(size, DimExpr) and (not is_symbol(size) or is_placeholder(str(size)))
    ]
    return list(dict.fromkeys(filter(None, found)))

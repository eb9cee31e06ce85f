"""The ONNX messages for what a Builder or an edit has added to a program."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import AttributeProto, GraphProto, TensorProto, defs, helper, numpy_helper

from infer_rules import ModelError, ShapeOrData, Tensor
from infer_rules.core.call import Call
from infer_rules.core.signature import Param, Role
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.onnx.declaring import type_of
from symshape.formats.onnx.names import ONNX_NUMBERS, domain_and_type
from symshape.formats.onnx.types import innermost_tensor
from symshape.ir.builder import Builder
from symshape.ir.graph import Block, Op, Region, Value
from symshape.ir.program import Program

_MAX_OPSET = 2**31 - 1  # the most that onnx.defs takes


def tensor_message(x: ShapeOrData | None, name: str) -> TensorProto:
    data = x.data if isinstance(x, Tensor) else None
    if not isinstance(x, Tensor) or data is None:
        raise ModelError(f"the new constant {name} has no contents to write")
    dtype = helper.tensor_dtype_to_np_dtype(ONNX_NUMBERS[x.dtype])
    return numpy_helper.from_array(np.array(data, dtype).reshape(x.shape), name)  # type: ignore[arg-type]


def attribute_message(call: Call, name: str) -> AttributeProto:
    """The value as the rule reads it, so that 1 is a float where the op takes one."""
    given: Any = call.attributes[name]
    if param := next((param for param in _params(call) if param.name == name), None):
        given = param.literal(given)
        if param.type == "DataType":
            given = ONNX_NUMBERS.get(given, 0)
    if isinstance(given, Tensor):
        given = tensor_message(given, name)
    kind = AttributeProto.INTS if isinstance(given, tuple) and not given else None
    return helper.make_attribute(name, given, attr_type=kind)


def _params(call: Call) -> tuple[Param, ...]:
    return call.rule.info.params if call.rule else ()


def complete_edits(program: Program, inputs: Mapping[Value, ShapeOrData]) -> None:
    """Add what ONNX needs around the ops and the outputs that are new or changed."""
    analysis = ShapeConstraintIRAnalysis(program)
    for value, x in inputs.items():
        analysis.set_shape_or_data(value, x)
    for op in [op for op in program.walk() if op.source is None or op in program.retuned]:
        _literals_to_inputs(program, op)
        for region in () if op.source else op.regions:
            _declare_region(op, region, analysis)
    for op in program.ops:
        if op.name == "onnx.Scan" and op.regions:
            _declare_ranks(op.regions[0].block, analysis)
    declared = program.source.graph.output
    for name, value in list(program.outputs.items())[len(declared) :]:
        declared.add(name=name, type=type_of(analysis.get_shape_or_data(value)))


def _declare_ranks(body: Block, analysis: ShapeConstraintIRAnalysis) -> None:
    """onnxruntime's Scan needs the ranks of its body's outputs, which an edit may have hidden."""
    for info, value in zip(body.source.output, body.results, strict=True):
        x, tensor = analysis.get_shape_or_data(value), info.type.tensor_type
        if isinstance(x, Tensor) and tensor.elem_type and not tensor.HasField("shape"):
            tensor.shape.SetInParent()
            for _ in x.shape:
                tensor.shape.dim.add()


def _takes_as_input(op: Op, name: str) -> bool:
    domain, kind = domain_and_type(op.name)
    key = kind, min(op.call.version, _MAX_OPSET), domain
    return defs.has(*key) and name not in defs.get_schema(*key).attributes


def _literals_to_inputs(program: Program, op: Op) -> None:
    """Turn a literal such as Reshape's `shape=[2, -1]` into the constant input that ONNX wants."""
    literals = [p for p in _params(op.call) if p.name in op.attributes and p.role is Role.MUTABLE]
    for param in [p for p in literals if _takes_as_input(op, p.name)]:
        if param.type != "IntArray":  # its element type and rank differ from op to op
            raise ModelError(f"{op} cannot be written: give its {param.name} as a value")
        numbers = np.array(param.literal(op.attributes[param.name]), np.int64)
        program.set_attribute(op, param.name, Builder(program).constant(numbers))


def _declare_region(op: Op, region: Region, analysis: ShapeConstraintIRAnalysis) -> None:
    """Give a new region its graph, with typed inputs and outputs, and so far with no nodes."""
    block, build = region.block, Builder(analysis.program, region.block)
    # onnxruntime wants each output of a subgraph to come from a node of its own in that graph.
    results = list(block.results)
    for index, value in enumerate(results):
        if value.defining_op is None or value.block is not block or value in results[:index]:
            results[index] = build.add("onnx.Identity", [value], {}, 1)
    block.set_results(results)
    block.source = graph = GraphProto(name=region.name)
    # A carried value may change its shape, so only a Loop's counter, flag and layers declare one.
    shaped = (
        {*block.arguments[:2], *results[len(block.arguments) - 1 :]}
        if op.name == "onnx.Loop"
        else ()
    )
    for infos, values in (graph.input, block.arguments), (graph.output, results):
        for value in values:
            info = infos.add(name=value.name, type=type_of(analysis.get_shape_or_data(value)))
            if value not in shaped and info.HasField("type"):
                innermost_tensor(info.type).ClearField("shape")
    for value, info in zip(block.arguments, graph.input, strict=True):
        value.source = info

"""A recipe as an ONNX model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, TensorProto, helper, numpy_helper

from symshape.testing.programs.recipes import Body, Recipe, Value, values_in

OPSET, IR_VERSION = 19, 10


def _declared(name: str, value: Value, shape: list[str | int] | None = None) -> Any:
    """Only inputs and scalars have a shape, so that no claim in the file can be false."""
    if value.dtype == "sequence":
        return helper.make_tensor_sequence_value_info(name, TensorProto.FLOAT, None)
    element = helper.np_dtype_to_tensor_dtype(np.dtype(value.dtype))
    return helper.make_tensor_value_info(name, element, shape if value.rank else [])


class _Graph:
    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers = numbers
        self._graph = GraphProto(name=f"g{next(numbers)}")
        self._constants: dict[str, str] = {}

    def spelled(self, body: Body, shapes: Mapping[Value, list[str | int]]) -> GraphProto:
        graph = self._graph
        graph.input.extend(_declared(x.name, x, shapes.get(x)) for x in body.arguments)
        for step in body.steps:
            operands = list(map(self._operand, step.operands))
            attributes = {name: self._attribute(x) for name, x in step.attributes.items()}
            results = [result.name for result in step.results]
            graph.node.append(helper.make_node(step.op, operands, results, **attributes))
        # Each output needs a node of this graph to itself.
        free = {result for step in body.steps for result in step.results}
        for result in body.results:
            name = result.name if result in free else self._node("Identity", result.name)
            free.discard(result)
            graph.output.append(_declared(name, result))
        return graph

    def _node(self, op: str, *operands: str, **attributes: Any) -> str:
        name = f"t{next(self._numbers)}"
        self._graph.node.append(helper.make_node(op, operands, [name], **attributes))
        return name

    def _operand(self, operand: Any) -> str:
        if operand is None or isinstance(operand, Value):
            return operand.name if operand else ""
        if not values_in(operand):
            return self._constant(operand)
        items = [
            self._node("Unsqueeze", item.name, self._constant([0]))
            if isinstance(item, Value)
            else self._constant([item])
            for item in operand
        ]
        return items[0] if len(items) == 1 else self._node("Concat", *items, axis=0)

    def _constant(self, literal: Any) -> str:
        if (text := repr(literal)) not in self._constants:
            self._constants[text] = name = f"k{next(self._numbers)}"
            array = np.array(literal, "float32" if isinstance(literal, float) else None)
            self._graph.initializer.append(numpy_helper.from_array(array, name))
        return self._constants[text]

    def _attribute(self, attribute: Any) -> Any:
        if isinstance(attribute, Body):
            return _Graph(self._numbers).spelled(attribute, {})
        if isinstance(attribute, np.dtype):
            return helper.np_dtype_to_tensor_dtype(attribute)
        if isinstance(attribute, np.ndarray):
            return numpy_helper.from_array(attribute)
        return attribute


def as_onnx(recipe: Recipe) -> ModelProto:
    graph = _Graph(count()).spelled(recipe.body, recipe.shapes)
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

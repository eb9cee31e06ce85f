"""A recipe as an ONNX model, in the ops that exporters use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper

from symshape.testing.programs.recipes import Body, Recipe, Step

OPSET, IR_VERSION = 18, 10

_SAME_OPERANDS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "remainder": "Mod",
    "minimum": "Min",
    "maximum": "Max",
    "less": "Less",
    "relu": "Relu",
    "matmul": "MatMul",
}


def _declared(name: str, element: int = TensorProto.FLOAT, shape: Any = None) -> Any:
    return helper.make_tensor_value_info(name, element, shape)


class _Graph:
    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers = numbers
        self._nodes: list[NodeProto] = []

    def node(self, op_type: str, *operands: str, name: str = "", **attributes: Any) -> str:
        name = name or f"t{next(self._numbers)}"
        self._nodes.append(helper.make_node(op_type, operands, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        return self.node("Constant", value=numpy_helper.from_array(np.array(value, "int64")))

    def vector(self, sizes: Sequence[str]) -> str:
        items = [self.node("Unsqueeze", size, self.constant([0])) for size in sizes]
        return self.node("Concat", *items, axis=0)

    def finished(self, body: Body, inputs: list[Any], flags: Sequence[str] = ()) -> GraphProto:
        for step in body.steps:
            self._spell(step, *[f"v{operand}" for operand in step.operands])
            self._nodes[-1].output[0] = f"v{step.result}"
        outputs = [_declared(self.node("Identity", flag), TensorProto.BOOL) for flag in flags]
        outputs.append(_declared(f"v{body.result}"))
        return helper.make_graph(self._nodes, f"g{next(self._numbers)}", inputs, outputs)

    def _spell(self, step: Step, *names: str) -> None:
        """Add the step's nodes. The last one gives its result."""
        node, constant, vector = self.node, self.constant, self.vector
        match step.kind, *step.details:
            case "constant", value:
                constant(value)
            case "size", axis:
                node("Gather", node("Shape", *names), constant(axis))
            case "transpose", order:
                node("Transpose", *names, perm=order)
            case "slice", axis, stride:
                ends = [vector([name]) for name in names[1:]]
                node("Slice", names[0], *ends, constant([axis]), constant([stride]))
            case "concat", axis:
                node("Concat", *names, axis=axis)
            case "sum", axis:
                node("ReduceSum", *names, constant([axis]))
            case ("ones",):
                one = numpy_helper.from_array(np.ones(1, "float32"))
                node("ConstantOfShape", vector(names), value=one)
            case ("tile",):
                node("Tile", names[0], vector(names[1:]))
            case ("reshape",):
                node("Reshape", names[0], vector(names[1:]), allowzero=step.result % 2)
            case "arange", stride:
                positions = node("Range", constant(0), *names, constant(stride))
                node("Cast", positions, to=TensorProto.FLOAT)
            case ("nonzero",):
                node("Cast", node("Transpose", node("NonZero", *names)), to=TensorProto.FLOAT)
            case "branch", Body() as first, Body() as second:
                arms = [_Graph(self._numbers).finished(arm, []) for arm in (first, second)]
                node("If", *names, then_branch=arms[0], else_branch=arms[1])
            case "loop", Body() as body:
                node("Loop", names[0], "", names[1], body=self._loop_body(body))
            case _:
                node(_SAME_OPERANDS[step.kind], *names)

    def _loop_body(self, body: Body) -> GraphProto:
        counter, carried = (f"v{number}" for number in body.arguments)
        going = f"going_{counter}"
        inputs = [
            _declared(counter, TensorProto.INT64, []),
            _declared(going, TensorProto.BOOL, []),
            _declared(carried),
        ]
        return _Graph(self._numbers).finished(body, inputs, [going])


def as_onnx(recipe: Recipe) -> ModelProto:
    inputs = [_declared(f"v{number}", shape=shape) for number, shape in recipe.inputs.items()]
    graph = _Graph(count()).finished(recipe.body, inputs)
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

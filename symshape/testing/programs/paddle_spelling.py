"""A recipe as a PIR program, written by Paddle's own Python API. This runs in the child."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import paddle
from paddle.base import core, libpaddle

from symshape.formats.paddle.runtime.ops import static_program
from symshape.testing.programs.recipes import Body, Recipe, Step

_RENAMED = {"divide": "floor_divide", "less": "less_than"}


def _filled(body: Body, values: dict[int, Any], *arguments: Any) -> Any:
    values |= zip(body.arguments, arguments, strict=True)
    for step in body.steps:
        values[step.result] = _spelled(step, values, *[values[n] for n in step.operands])
    return values[body.result]


def _spelled(step: Step, values: dict[int, Any], *operands: Any) -> Any:
    match step.kind, *step.details:
        case "constant", value:
            return paddle.full([], value, "int64")
        case "size", axis:
            return paddle.shape(*operands)[axis]
        case "transpose", order:
            return paddle.transpose(*operands, order)
        case "slice", axis, 1:
            return paddle.slice(operands[0], [axis], [operands[1]], [operands[2]])
        case "slice", axis, stride:
            return paddle.strided_slice(operands[0], [axis], [operands[1]], [operands[2]], [stride])
        case "concat", axis:
            return paddle.concat(list(operands), axis)
        case "sum", axis:
            return paddle.sum(*operands, axis, keepdim=True)
        case ("ones",):
            return paddle.ones(list(operands), "float32")
        case ("tile" | "reshape",):
            return getattr(paddle, step.kind)(operands[0], list(operands[1:]))
        case "arange", stride:
            return paddle.arange(0, *operands, stride, "int64").astype("float32")
        case ("nonzero",):
            return paddle.nonzero(*operands).astype("float32")
        case ("relu",):
            return paddle.nn.functional.relu(*operands)
        case "branch", Body() as first, Body() as second:
            arms = [partial(_filled, arm, values) for arm in (first, second)]
            return paddle.static.nn.cond(*operands, *arms)
        case "loop", Body() as body:
            return _loop(body, values, *operands)
    return getattr(paddle, _RENAMED.get(step.kind, step.kind))(*operands)


def _loop(body: Body, values: dict[int, Any], trips: Any, x: Any) -> Any:
    # Paddle's loop takes over the buffer of its operand, and trusts the sizes that it declares.
    start = paddle.assign(x)
    start.set_type(libpaddle.pir.create_shaped_type(start.type(), [-1] * x.ndim))
    return paddle.static.nn.while_loop(
        lambda counter, carried: counter < trips,
        lambda counter, carried: (counter + 1, _filled(body, values, counter, carried)),
        [paddle.full([], 0, "int64"), start],
    )[1]


def as_paddle(recipe: Recipe) -> bytes:
    with static_program(paddle.pir.Program()) as program, TemporaryDirectory() as folder:
        inputs = [
            paddle.static.data(f"v{number}", [-1 if isinstance(d, str) else d for d in shape])
            for number, shape in recipe.inputs.items()
        ]
        paddle._C_ops.fetch(_filled(recipe.body, {}, *inputs), "out", 0)
        path = Path(folder, "model.json")
        core.serialize_pir_program(program, str(path))
        return path.read_bytes()

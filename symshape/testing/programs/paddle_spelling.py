"""A recipe as a PIR program, written by Paddle's own Python API. This runs in the child."""

from __future__ import annotations

import operator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import paddle
from paddle.base import core, libpaddle

from symshape.formats.paddle.runtime.ops import static_program
from symshape.testing.programs.recipes import Body, Recipe, Step, Value, with_values


def _filled(body: Body, values: dict[Value, Any], *arguments: Any) -> list[Any]:
    values |= zip(body.arguments, arguments, strict=True)
    for step in body.steps:
        made = _spelled(step, values)
        values |= zip(
            step.results, made if isinstance(made, list | tuple) else [made], strict=False
        )
    return [values[result] for result in body.results]


def _spelled(step: Step, values: dict[Value, Any]) -> Any:
    operands = with_values(step.operands, values.__getitem__)
    operands = [paddle.assign(x) if isinstance(x, np.ndarray) else x for x in operands]
    if step.op == "cond":
        arms = [partial(_arm, arm, values) for arm in step.bodies.values()]
        return paddle.static.nn.cond(*operands, *arms)
    if step.op == "while_loop":
        return _loop(step.bodies["body"], values, *operands)
    function = operator.attrgetter(step.op)(operator if step.op.startswith("__") else paddle)
    return function(*operands, **step.attributes)


def _with_open_sizes(x: Any) -> Any:
    """A loop takes over the buffer of its operand, and trusts the sizes that it declares."""
    copy = paddle.assign(x)
    copy.set_type(libpaddle.pir.create_shaped_type(copy.type(), [-1] * x.ndim))
    return copy


def _arm(body: Body, values: dict[Value, Any]) -> list[Any] | None:
    return _filled(body, values) or None


def _loop(body: Body, values: dict[Value, Any], limit: Any, enters: Any, *initial: Any) -> Any:
    def goes_on(counter: Any, going: Any, *carried: Any) -> Any:
        return paddle.logical_and(counter < limit, going)

    def trip(counter: Any, *rest: Any) -> list[Any]:
        return [counter + 1, *_filled(body, values, counter, *rest)]

    going = paddle.full([], True, "bool") if enters is None else paddle.assign(enters)
    start = [paddle.full([], 0, "int64"), going, *map(_with_open_sizes, initial)]
    return paddle.static.nn.while_loop(goes_on, trip, start)[2:]


def as_paddle(recipe: Recipe) -> bytes:
    with static_program(paddle.pir.Program()) as program, TemporaryDirectory() as folder:
        inputs = [
            paddle.static.data(x.name, [-1 if isinstance(d, str) else d for d in shape], x.dtype)
            for x in recipe.body.arguments
            for shape in [recipe.shapes[x]]
        ]
        for column, result in enumerate(_filled(recipe.body, {}, *inputs)):
            paddle._C_ops.fetch(result, f"out{column}", column)
        path = Path(folder, "model.json")
        core.serialize_pir_program(program, str(path))
        return path.read_bytes()

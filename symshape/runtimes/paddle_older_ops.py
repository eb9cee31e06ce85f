"""Paddle ops that a plain call cannot run. This runs in the child."""

from __future__ import annotations

from typing import Any

import paddle

from symshape.runtimes.answers import Answer, observed
from symshape.runtimes.paddle_ops import Argument, _one_op, fetched


def run_ragged(
    name: str, fields: list[tuple[str, str, Any]], lengths: dict[str, list[int]]
) -> Answer:
    """An op on ragged batches. `lengths` has the sequences' lengths for some of the operands."""
    with _one_op(name, [Argument(*argument) for argument in fields]) as (op, feeds, values):
        for operand, counts in lengths.items():
            label = values[operand].name
            feeds[label] = paddle.base.create_lod_tensor(feeds[label], [counts], paddle.CPUPlace())
        return Answer("Paddle", fetched(op.results(), feeds))


def run_by_old_names(
    name: str, inputs: dict[str, Any], attributes: dict[str, Any], outputs: list[str]
) -> Answer:
    """An op that only the old program format can build. Paddle translates it before it runs."""
    paddle.enable_static()
    try:
        with paddle.pir_utils.OldIrGuard():
            program = paddle.static.Program()
            block = program.global_block()
            for label, x in inputs.items():
                block.create_var(name=label, shape=x.shape, dtype=x.dtype, is_data=True)
            results = {label: block.create_var(name=label) for label in outputs}
            block.append_op(
                type=name, inputs={n: n for n in inputs}, outputs=results, attrs=attributes
            )
            made = paddle.static.Executor(paddle.CPUPlace()).run(program, inputs, outputs)
    finally:
        paddle.disable_static()
    return Answer("Paddle", [observed(result) for result in made])

"""The whole outputs of a Paddle program. This runs in the child."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import paddle
from paddle.base import core

from symshape.runtimes.paddle_models import load_weights
from symshape.runtimes.paddle_ops import static_program

_OUTPUTS = {"pd_op.fetch": "name", "builtin.shadow_output": "output_name"}


def run(saved: bytes, weights: Path | None, feeds: dict[str, Any]) -> dict[str, Any]:
    program, scope = paddle.pir.Program(), core.Scope()
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.json")).write_bytes(saved)
        core.deserialize_pir_program(str(path), program)
    load_weights(program, scope, weights)
    block, outputs = program.global_block(), {}
    for op in [op for op in block.ops if op.name() in _OUTPUTS]:
        outputs[op.attrs()[_OUTPUTS[op.name()]]] = op.operand_source(0)
        block.remove_op(op)
    with static_program(program), paddle.static.scope_guard(scope):
        paddle.seed(0)
        executor = paddle.static.Executor(paddle.CPUPlace())
        arrays = executor.run(feed=feeds, fetch_list=list(outputs.values()))
    return dict(zip(outputs, arrays, strict=True))

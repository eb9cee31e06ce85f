"""Paddle itself. `ops` and `models` run in its child process, and `oracle` calls it."""

from __future__ import annotations

import json

from symshape.formats.paddle.saving import PARAMETERS
from symshape.ir.program import Program
from symshape.runtimes.runtime import Runtime


class _Paddle(Runtime):
    name = "Paddle"

    def packed(self, program: Program) -> tuple[object, ...]:
        weights = program.path and program.path.with_suffix(PARAMETERS).resolve()
        found = weights if weights and weights.is_file() else None
        return json.dumps(program.source).encode(), found


PADDLE = _Paddle(f"{__name__}.ops", "paddle", "paddlepaddle")

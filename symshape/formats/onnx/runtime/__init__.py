"""onnxruntime. `ops` and `models` run in its child process, and `oracle` calls it."""

from __future__ import annotations

from symshape.ir.program import Program
from symshape.runtimes.runtime import Runtime


class _OnnxRuntime(Runtime):
    name = "onnxruntime"

    def packed(self, program: Program) -> tuple[object, ...]:
        return program.source.SerializeToString(), program.path and program.path.parent.resolve()


ONNXRUNTIME = _OnnxRuntime(f"{__name__}.ops", "onnxruntime", "onnxruntime")

"""onnxruntime. `ops` and `models` run in its child process, and `oracle` calls it.

`in_tvm` and `in_iree` run a whole model in a compiler, each in a child process of its own.
"""

from __future__ import annotations

from symshape.ir.program import Program
from symshape.runtimes.runtime import Runtime


class _OnnxRuntime(Runtime):
    name = "onnxruntime"

    def packed(self, program: Program) -> tuple[object, ...]:
        return program.source.SerializeToString(), program.path and program.path.parent.resolve()


class _Compiler(_OnnxRuntime):
    def __init__(self, name: str, distribution: str) -> None:
        self.name, self.models = name, f".in_{name.lower()}"
        super().__init__(__name__ + self.models, name.lower(), distribution)


ONNXRUNTIME = _OnnxRuntime(f"{__name__}.ops", "onnxruntime", "onnxruntime")
ONNXRUNTIME.compilers = {
    "tvm": _Compiler("TVM", "apache-tvm"),
    "iree": _Compiler("IREE", "iree-base-compiler iree-base-runtime"),
}

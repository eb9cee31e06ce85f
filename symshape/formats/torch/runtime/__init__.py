"""PyTorch itself. `ops` and `models` run in its child process, and `oracle` calls it."""

from __future__ import annotations

from symshape.ir.program import Program
from symshape.runtimes.runtime import Runtime


class _Torch(Runtime):
    name = "PyTorch"

    def packed(self, program: Program) -> tuple[object, ...]:
        return (program.source or (program.path and program.path.resolve()),)


TORCH = _Torch(f"{__name__}.ops", "torch", "torch")

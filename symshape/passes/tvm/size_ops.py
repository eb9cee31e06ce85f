"""Size arithmetic on scalars, which is the only kind that TVM's ONNX importer follows."""

from __future__ import annotations

from collections.abc import Sequence

from symshape import Program, Value
from symshape.formats.onnx.size_ops import ARITHMETIC, OnnxSizeOps
from symshape.formats.size_ops import Number, SizeOps


class TvmSizeOps(OnnxSizeOps):
    reads_runs = False
    number, scalar = SizeOps.number, SizeOps.scalar

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.operations = ARITHMETIC

    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        return self.op("onnx.Gather", self.op("onnx.Shape", x), self.number(start))

    def vector(self, pieces: Sequence[Number]) -> Value:
        return super().vector([p if isinstance(p, int) else self._unsqueezed(p) for p in pieces])

    def _unsqueezed(self, number: Value) -> Value:
        if self.opset < 13:
            return self.op("onnx.Unsqueeze", number, axes=(0,))
        return self.op("onnx.Unsqueeze", number, self.integers(0))

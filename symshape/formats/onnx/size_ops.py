"""Size arithmetic in the fewest ONNX nodes. A size is a vector of one element."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from infer_rules import DType
from symshape.formats.onnx.names import ONNX_NUMBERS
from symshape.formats.size_ops import Number, SizeOps
from symshape.ir.graph import Value
from symshape.ir.program import Program

ARITHMETIC = {"add": "onnx.Add", "sub": "onnx.Sub", "mul": "onnx.Mul", "div": "onnx.Div"}
_EXTREMA = {"min": "onnx.Min", "max": "onnx.Max"}  # of floats only, before opset 12


class OnnxSizeOps(SizeOps):
    reads_runs = True

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.opset = program.versions.get("onnx", 0)
        self.operations = ARITHMETIC | (_EXTREMA if self.opset >= 12 else {})

    def number(self, number: Number) -> Value:
        return self.integers(number) if isinstance(number, int) else number

    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        if end - start == rank:
            return self.op("onnx.Shape", x)
        if self.opset >= 15:
            return self.op("onnx.Shape", x, start=start, end=end)
        return self.op("onnx.Gather", self.op("onnx.Shape", x), self.integers(*range(start, end)))

    def scalar(self, number: Value) -> Value:
        return self.op("onnx.Squeeze", number)

    def vector(self, pieces: Sequence[Number]) -> Value:
        parts: list[Value] = []
        for is_constant, group in groupby(pieces, lambda piece: isinstance(piece, int)):
            run: list[Any] = list(group)
            parts += [self.integers(*run)] if is_constant else run
        return parts[0] if len(parts) == 1 else self.op("onnx.Concat", *parts, axis=0)

    def cast(self, x: Value, dtype: DType) -> Value:
        return self.op("onnx.Cast", x, to=ONNX_NUMBERS[dtype])

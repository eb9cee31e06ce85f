"""Size arithmetic on scalars, which is the only kind that the compilers' importers follow."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from symshape import DType, Program, SizeOps, Value


class ScalarSizeOps(SizeOps):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.opset = program.versions.get("onnx", 0)
        self.operations = {name: f"onnx.{name.title()}" for name in ("add", "sub", "mul", "div")}

    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        return self.op("onnx.Gather", self.op("onnx.Shape", x), self.number(start))

    def vector(self, pieces: Sequence[int | Value]) -> Value:
        pieces = [piece if isinstance(piece, int) else self.unsqueezed(piece) for piece in pieces]
        parts: list[Value] = []
        for is_constant, group in groupby(pieces, lambda piece: isinstance(piece, int)):
            run: list[Any] = list(group)
            parts += [self.integers(*run)] if is_constant else run
        return parts[0] if len(parts) == 1 else self.op("onnx.Concat", *parts, axis=0)

    def cast(self, x: Value, dtype: DType) -> Value:
        return self.op("onnx.Cast", x, to=dtype)

    def unsqueezed(self, x: Value, axes: Sequence[int] = (0,)) -> Value:
        if not axes:
            return x
        if self.opset < 13:
            return self.op("onnx.Unsqueeze", x, axes=tuple(axes))
        return self.op("onnx.Unsqueeze", x, self.integers(*axes))

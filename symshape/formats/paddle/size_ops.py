"""Size arithmetic in Paddle's ops. A size is a scalar, and a constant is an op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from infer_rules import DType
from symshape.formats.size_ops import Number, SizeOps
from symshape.ir.graph import Value

_ARITHMETIC = {
    "add": "paddle.add",
    "sub": "paddle.subtract",
    "mul": "paddle.multiply",
    "div": "paddle.floor_divide",
    "min": "paddle.minimum",
    "max": "paddle.maximum",
}


class PaddleSizeOps(SizeOps):
    operations = _ARITHMETIC

    def can_hold(self, shape: Sequence[object], dtype: DType) -> bool:
        return not shape or (dtype is DType.INT64 and len(shape) == 1 and shape != (0,))

    def constant(self, items: Sequence[Any], shape: Sequence[int], dtype: DType) -> Value:
        if shape:
            return self.op("paddle.full_int_array", value=tuple(items), dtype=str(dtype))
        if float(items[0]) != items[0]:  # `full` holds a double
            return self.op("paddle.reshape", self.integers(*items), self.integers())
        return self.op("paddle.full", shape=(), value=float(items[0]), dtype=str(dtype))

    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        operands = self.op("paddle.shape64", x), self.integers(start), self.integers(end)
        return self.op("paddle.slice", *operands, axes=(0,), infer_flags=(1,), decrease_axis=(0,))

    def vector(self, pieces: Sequence[Number]) -> Value:
        packed = self.op("builtin.combine", *map(self.number, pieces))
        return self.op("paddle.stack", packed, axis=0)

    def cast(self, x: Value, dtype: DType) -> Value:
        return self.op("paddle.cast", x, dtype=str(dtype))

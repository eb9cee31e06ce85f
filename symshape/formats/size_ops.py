"""The ops that compute sizes, as each target wants them. Equal ops are made once."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from symshape import Builder, DType, Op, Program, Value

Number = int | Value

_ONNX_TYPES = {DType.FLOAT32: 1, DType.INT32: 6, DType.INT64: 7}
_ONNX_ARITHMETIC = {"add": "onnx.Add", "sub": "onnx.Sub", "mul": "onnx.Mul", "div": "onnx.Div"}
_PADDLE_ARITHMETIC = {
    "add": "paddle.add",
    "sub": "paddle.subtract",
    "mul": "paddle.multiply",
    "div": "paddle.floor_divide",
    "min": "paddle.minimum",
    "max": "paddle.maximum",
}


class Spelling:
    """ONNX ops in the fewest nodes: a number is a vector of one element."""

    reads_runs = True  # whether several axes of a shape come from one op

    def __init__(self, program: Program) -> None:
        self.build, self.opset = Builder(program), program.versions.get("onnx", 0)
        self.operations = self._operations()
        self.made: list[Op] = []
        self._values: dict[object, Value] = {}

    def _operations(self) -> dict[str, str]:
        extrema = {"min": "onnx.Min", "max": "onnx.Max"}
        return _ONNX_ARITHMETIC | (extrema if self.opset >= 12 else {})  # of floats only, before

    def op(self, name: str, *operands: Value, **attributes: Any) -> Value:
        key = (name, operands, *attributes.items())
        if key not in self._values:
            value = self._values[key] = self.build.add(name, operands, attributes, 1)
            self.made.append(value.defining_op)
        return self._values[key]

    def can_hold(self, shape: Sequence[object], dtype: DType) -> bool:
        """Whether there is a constant of this type."""
        return all(isinstance(size, int) for size in shape)

    def constant(self, items: Sequence[Any], shape: Sequence[int], dtype: DType) -> Value:
        import numpy as np

        key = (tuple(items), tuple(shape), dtype)
        if key not in self._values:
            self._values[key] = self.build.constant(np.array(items, dtype).reshape(shape))
        return self._values[key]

    def integers(self, *items: int) -> Value:
        return self.constant(items, [len(items)], DType.INT64)

    def number(self, number: Number) -> Value:
        return self.integers(number) if isinstance(number, int) else number

    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        if end - start == rank:
            return self.op("onnx.Shape", x)
        if self.opset >= 15:
            return self.op("onnx.Shape", x, start=start, end=end)
        return self.op("onnx.Gather", self.op("onnx.Shape", x), self.integers(*range(start, end)))

    def arithmetic(self, operation: str, a: Number, b: Number) -> Value:
        return self.op(self.operations[operation], self.number(a), self.number(b))

    def scalar(self, number: Value) -> Value:
        return self.op("onnx.Squeeze", number)

    def vector(self, pieces: Sequence[Number]) -> Value:
        parts: list[Value] = []
        for is_constant, group in groupby(pieces, lambda piece: isinstance(piece, int)):
            run: list[Any] = list(group)
            parts += [self.integers(*run)] if is_constant else run
        return parts[0] if len(parts) == 1 else self.op("onnx.Concat", *parts, axis=0)

    def cast(self, x: Value, dtype: DType) -> Value:
        return self.op("onnx.Cast", x, to=_ONNX_TYPES[dtype])


class TvmSpelling(Spelling):
    """TVM's importer follows arithmetic on sizes only if they are scalars."""

    reads_runs = False

    def _operations(self) -> dict[str, str]:
        return _ONNX_ARITHMETIC

    def number(self, number: Number) -> Value:
        return self.constant([number], [], DType.INT64) if isinstance(number, int) else number

    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        return self.op("onnx.Gather", self.op("onnx.Shape", x), self.number(start))

    def scalar(self, number: Value) -> Value:
        return number

    def vector(self, pieces: Sequence[Number]) -> Value:
        return super().vector([p if isinstance(p, int) else self._unsqueezed(p) for p in pieces])

    def _unsqueezed(self, number: Value) -> Value:
        if self.opset < 13:
            return self.op("onnx.Unsqueeze", number, axes=(0,))
        return self.op("onnx.Unsqueeze", number, self.integers(0))


class PaddleSpelling(Spelling):
    """A number is a scalar, and a constant is an op."""

    reads_runs = False

    def _operations(self) -> dict[str, str]:
        return _PADDLE_ARITHMETIC

    def can_hold(self, shape: Sequence[object], dtype: DType) -> bool:
        return not shape or (dtype is DType.INT64 and len(shape) == 1 and shape != (0,))

    def constant(self, items: Sequence[Any], shape: Sequence[int], dtype: DType) -> Value:
        if shape:
            return self.op("paddle.full_int_array", value=tuple(items), dtype=str(dtype))
        if float(items[0]) != items[0]:  # `full` holds a double
            return self.op("paddle.reshape", self.integers(*items), self.integers())
        return self.op("paddle.full", shape=(), value=float(items[0]), dtype=str(dtype))

    def number(self, number: Number) -> Value:
        return self.constant([number], [], DType.INT64) if isinstance(number, int) else number

    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        operands = self.op("paddle.shape64", x), self.integers(start), self.integers(end)
        return self.op("paddle.slice", *operands, axes=(0,), infer_flags=(1,), decrease_axis=(0,))

    def scalar(self, number: Value) -> Value:
        return number

    def vector(self, pieces: Sequence[Number]) -> Value:
        packed = self.op("builtin.combine", *map(self.number, pieces))
        return self.op("paddle.stack", packed, axis=0)

    def cast(self, x: Value, dtype: DType) -> Value:
        return self.op("paddle.cast", x, dtype=str(dtype))

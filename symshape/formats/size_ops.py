"""Adding the ops that compute sizes to a program. Each format has a subclass."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from infer_rules import DType
from symshape.ir.builder import Builder
from symshape.ir.graph import Op, Value
from symshape.ir.program import Program

Number = int | Value  # one size, in whichever rank the format computes with


class SizeOps(ABC):
    """Makes each op and each constant once, however often it is asked for."""

    operations: Mapping[str, str]  # the op for each of add, sub, mul, div, min and max that has one
    reads_runs = False  # whether one op reads several axes of a shape

    def __init__(self, program: Program) -> None:
        self.build = Builder(program)
        self.made: list[Op] = []
        self._values: dict[object, Value] = {}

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
        """A size as an operand of arithmetic. By default that is a scalar."""
        return self.constant([number], [], DType.INT64) if isinstance(number, int) else number

    def scalar(self, number: Value) -> Value:
        return number

    def arithmetic(self, operation: str, a: Number, b: Number) -> Value:
        return self.op(self.operations[operation], self.number(a), self.number(b))

    @abstractmethod
    def sizes(self, x: Value, start: int, end: int, rank: int) -> Value:
        """The sizes of the axes from `start` to `end`. Without `reads_runs` that is one axis."""

    @abstractmethod
    def vector(self, pieces: Sequence[Number]) -> Value:
        """These sizes, joined into one vector."""

    @abstractmethod
    def cast(self, x: Value, dtype: DType) -> Value: ...

"""Sizes, reshapes and positions in the forms that TVM can follow."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from symshape import Dim, DimExpr, Program, Value
from symshape.passes.sizes import AT_ONCE, Sizes
from symshape.passes.tvm.size_ops import TvmSizeOps


def is_shifted(size: Dim) -> bool:
    """Whether the size is a formula plus a constant."""
    return isinstance(size, DimExpr) and size.const != 0


class TvmSizes(Sizes):
    def __init__(self, program: Program) -> None:
        super().__init__(TvmSizeOps(program))
        self.vectors: dict[Value, None] = {}  # all that were made

    def _wants_source(self, size: Dim) -> bool:
        """TVM has formulas of its own for computed tensors, so ours start from the inputs."""
        return super()._wants_source(size) and not self.can_compute([size])

    def vector(self, items: Sequence[Dim]) -> Value:
        made = super().vector(items)
        self.vectors[made] = None
        return made

    def reshaped(self, value: Value, shape: Sequence[Dim]) -> Value:
        return self._reshaped(self.eased(value, shape, shape), shape)

    def eased(self, value: Value, old: Sequence[Dim], new: Sequence[Dim]) -> Value:
        """TVM fails on many a reshape with a size like `n//5 - 1`, unless one side is flat."""
        is_risky = len(new) > 1 and any(map(is_shifted, (*old, *new)))
        if is_risky and self._ready(count := prod(new)) == AT_ONCE:
            return self._reshaped(value, [count])
        return value

    def _reshaped(self, value: Value, shape: Sequence[Dim]) -> Value:
        exact = {"allowzero": 1} if self.spelling.opset >= 14 else {}
        return self.spelling.op("onnx.Reshape", value, self.vector(shape), **exact)

    def positions(self, length: Dim) -> Value:
        counted = self.spelling.op("onnx.Range", *map(self.scalar, (0, length, 1)))
        return self.reshaped(counted, [length])

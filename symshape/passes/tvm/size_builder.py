"""Sizes, reshapes and positions in the forms that TVM can follow."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from symshape import Dim, Program, Value, decompose
from symshape.passes.size_builder import AT_START, SizeBuilder
from symshape.passes.tvm.size_ops import TvmSizeOps


def is_shifted(size: Dim) -> bool:
    """Whether the size is a formula plus a constant."""
    kind, operands = decompose(size)
    return kind == "add" and any(isinstance(term, int) for term in operands)


class TvmSizeBuilder(SizeBuilder):
    ops: TvmSizeOps

    def __init__(self, program: Program) -> None:
        super().__init__(TvmSizeOps(program))
        self.vectors: dict[Value, None] = {}  # every list of sizes that was built

    def _wants_source(self, size: Dim) -> bool:
        """Prefer arithmetic on the inputs' sizes. TVM has its own formulas for other tensors."""
        return super()._wants_source(size) and not self.can_compute([size])

    def vector(self, items: Sequence[Dim]) -> Value:
        made = super().vector(items)
        self.vectors[made] = None
        return made

    def reshaped(self, value: Value, shape: Sequence[Dim]) -> Value:
        return self._reshaped(self.flattened_if_needed(value, shape, shape), shape)

    def flattened_if_needed(self, value: Value, old: Sequence[Dim], new: Sequence[Dim]) -> Value:
        """TVM often fails on a reshape with a size like `n//5 - 1`, unless one side is flat."""
        is_risky = len(new) > 1 and any(map(is_shifted, (*old, *new)))
        if is_risky and self._ready_after(count := prod(new)) == AT_START:
            return self._reshaped(value, [count])
        return value

    def _reshaped(self, value: Value, shape: Sequence[Dim]) -> Value:
        exact = {"allowzero": 1} if self.ops.opset >= 14 else {}
        return self.ops.op("onnx.Reshape", value, self.vector(shape), **exact)

    def positions(self, length: Dim) -> Value:
        """The indices from 0 up to this length."""
        counted = self.ops.op("onnx.Range", *map(self.scalar, (0, length, 1)))
        return self.reshaped(counted, [length])

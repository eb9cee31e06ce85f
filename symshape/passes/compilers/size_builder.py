"""Every formula as scalar arithmetic, and the small steps from which the rewrites are made."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from math import prod
from typing import Any

from symshape import Dim, DimExpr, DType, Op, Program, Value
from symshape.passes.compilers.size_ops import ScalarSizeOps
from symshape.passes.size_builder import AT_START, Number, SizeBuilder

# The kinds of formula that `_derived` makes from arithmetic and `excess`.
_DERIVED = ("min", "max", "floordiv", "broadcast", "select", "ge", "eq", "ne", "and", "or")


def varies(sizes: Iterable[object]) -> bool:
    return not all(isinstance(size, int) for size in sizes)


class CompilerSizeBuilder(SizeBuilder, ABC):
    ops: ScalarSizeOps

    def __init__(self, program: Program) -> None:
        super().__init__(ScalarSizeOps(program))
        self.has_range = self.ops.opset >= 11
        self._operations |= set(_DERIVED if self.has_range else ())
        self.copies: set[Value] = set()  # the results of `copy_of`
        self._vectors: dict[tuple[Dim, ...], Value] = {}

    @abstractmethod
    def excess(self, a: Number, b: Number) -> Value:
        """`max(a - b, 0)`."""

    @abstractmethod
    def needs_flattening(self, old: Sequence[Dim], new: Sequence[Dim]) -> bool:
        """Whether the compiler may fail on this reshape, unless it goes by way of one axis."""

    @abstractmethod
    def pinned(self, value: Value, shape: Sequence[Dim]) -> Value:
        """The value, in a form from which the compiler sees that it has this shape."""

    # ---- formulas

    def _wants_source(self, size: Dim) -> bool:
        """Prefer arithmetic on the inputs' sizes. A compiler has its own formulas for the rest."""
        is_new = isinstance(size, DimExpr) and size not in self._positions
        return is_new and not self.can_compute([size])

    def vector(self, items: Sequence[Dim]) -> Value:
        if (key := tuple(items)) not in self._vectors:
            self._vectors[key] = super().vector(items)
        return self._vectors[key]

    def move_sources(self, old: Value, new: Value) -> None:
        """Read from `new` the sizes that were to be read from `old`."""
        for size, source in self._sources.items():
            if source.tensor is old:
                self._sources[size] = source._replace(tensor=new)

    def _applied(self, operation: str, operands: Sequence[Number]) -> Number:
        if operation == "select":
            return self._chosen(*operands)
        if operation in _DERIVED:  # A constant goes last, so that `min(n, 2**31)` starts from n.
            is_symmetric = operation in ("min", "max")
            ordered = sorted(operands, key=lambda x: is_symmetric and isinstance(x, int))
            return reduce(partial(self._derived, operation), ordered)
        return super()._applied(operation, operands)

    def _chosen(self, flag: Number, a: Number, b: Number) -> Value:
        do = self.ops.arithmetic
        return do("add", b, do("mul", flag, do("sub", a, b)))

    def _derived(self, operation: str, a: Number, b: Number) -> Value:
        """A condition gives 1 or 0."""
        do, derived = self.ops.arithmetic, self._derived
        match operation:
            case "min":
                return do("sub", a, self.excess(a, b))
            case "max":
                return do("add", a, self.excess(b, a))
            case "floordiv":  # Div rounds toward 0, and traps on a divisor that is not needed.
                divisor = b if isinstance(b, int) else do("add", b, derived("eq", b, 0))
                rest = self.ops.op("onnx.Mod", self.ops.number(a), self.ops.number(divisor))
                return do("div", do("sub", a, rest), divisor)
            case "broadcast":
                return self._chosen(derived("eq", a, 1), b, a)
            case "ge":
                below = b - 1 if isinstance(b, int) else do("sub", b, 1)
                return do("sub", self.excess(a, below), self.excess(a, b))
            case "eq":
                return do("mul", derived("ge", a, b), derived("ge", b, a))
            case "ne":
                return do("sub", 1, derived("eq", a, b))
            case "and":
                return do("mul", a, b)
        return self._chosen(a, 1, b)

    # ---- tensors

    def op(self, kind: str, *operands: Value, **attributes: Any) -> Value:
        return self.ops.op(f"onnx.{kind}", *operands, **attributes)

    def float_op(self, kind: str, *operands: Value | float, **attributes: Any) -> Value:
        """The same, where a number stands for a float32 tensor of one element."""
        constant = partial(self.ops.constant, shape=[1], dtype=DType.FLOAT32)
        values = [x if isinstance(x, Value) else constant([x]) for x in operands]
        return self.op(kind, *values, **attributes)

    def copy_of(self, op: Op, operands: Sequence[Value], dropping: Sequence[str] = ()) -> Value:
        """The same op on other operands. It counts as the model's own, so later passes treat it."""
        attributes = {name: each for name, each in op.attributes.items() if name not in dropping}
        self.copies.add(result := self.ops.op(op.name, *operands, **attributes))
        return result

    def tensor(self, size: Dim, dtype: DType = DType.INT64) -> Value:
        """The size as data: a tensor of one element."""
        if isinstance(size, int):
            return self.ops.constant([size], [1], dtype)
        return self.ops.cast(self.vector([size]), dtype)

    def positions(self, length: Dim) -> Value:
        """The indices from 0 up to this length."""
        counted = self.op("Range", *map(self.scalar, (0, length, 1)))
        return self.reshaped(counted, [length], [length]) if varies([length]) else counted

    def reshaped(self, value: Value, old: Sequence[Dim], new: Sequence[Dim]) -> Value:
        return self._reshaped(self.flattened_if_needed(value, old, new), new)

    def flattened_if_needed(self, value: Value, old: Sequence[Dim], new: Sequence[Dim]) -> Value:
        is_risky = min(len(old), len(new)) > 1 and self.needs_flattening(old, new)
        if is_risky and self._ready_after(count := prod(new)) == AT_START:
            return self._reshaped(value, [count])
        return value

    def _reshaped(self, value: Value, shape: Sequence[Dim]) -> Value:
        exact = {"allowzero": 1} if self.ops.opset >= 14 else {}
        return self.op("Reshape", value, self.vector(shape), **exact)

    def sliced(self, value: Value, shape: Sequence[Dim], axis: int, start: Dim, size: Dim) -> Value:
        """So many elements along one axis, all of which exist."""
        bounds = self.vector([start]), self.vector([start + size]), self.ops.integers(axis)
        return self.pinned(self.op("Slice", value, *bounds), with_size(shape, axis, size))


def with_size(shape: Sequence[Dim], axis: int, size: Dim) -> tuple[Dim, ...]:
    return *shape[:axis], size, *shape[axis + 1 :]

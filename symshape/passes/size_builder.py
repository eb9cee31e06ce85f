"""From formulas back to ops: sizes that are read off tensors, and arithmetic on them."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import takewhile
from math import gcd, inf
from typing import NamedTuple

from constraints import FLOOR, MAX, MIN, NAMED, interval, make_expr
from symshape import Dim, DimExpr, DType, Op, Tensor, Value
from symshape.formats.size_ops import Number, SizeOps

Position = float | Fraction

AT_ONCE: Position = -inf  # of a size that needs only the inputs
_MAX_STEPS = 64  # for one size; a longer formula is better left as the model computes it


class _Source(NamedTuple):
    tensor: Value
    shape: tuple[Dim, ...]
    axis: int


def _last_step(size: DimExpr) -> tuple[str, Sequence[Dim]]:
    """The operation that gives the size, and its arguments. Its name is empty if there is none."""
    if atom := size.atom:
        if atom.kind is FLOOR:  # Div rounds toward zero
            is_plain = (atom.args[0] >= 0) is True and interval(atom.args[1])[0] >= 1
            return "div" if is_plain else "", atom.args
        if atom.kind is NAMED:
            return "add", atom.args
        return {MIN: "min", MAX: "max"}.get(atom.kind, ""), atom.args
    factor = gcd(size.const, *[k for _, k in size.terms])
    if factor > 1:
        terms = tuple([(atoms, k // factor) for atoms, k in size.terms])
        return "mul", [make_expr(terms, size.const // factor), factor]
    added = tuple([(atoms, k) for atoms, k in size.terms if k > 0])
    if taken := [make_expr(((atoms, -k),), 0) for atoms, k in size.terms if k < 0]:
        return "sub", [make_expr(added, size.const) if added else size.const, *taken]
    if size.const:
        return "add" if size.const > 0 else "sub", [make_expr(added, 0), abs(size.const)]
    if len(added) > 1:
        return "add", [make_expr((term,), 0) for term in added]
    return "mul", [atom.expr for atom in added[0][0]]


class Sizes:
    """Makes the ops for a formula, from the tensors that it has been offered."""

    def __init__(self, spelling: SizeOps) -> None:
        self.spelling = spelling
        self._sources: dict[Dim, _Source] = {}
        self._positions: dict[Dim, Position] = {}
        self._numbers: dict[Dim, Value] = {}

    def offer(self, value: Value, x: Tensor) -> None:
        position = value.defining_op.position if value.defining_op else AT_ONCE
        for axis, size in enumerate(x.shape):
            if self._wants_source(size):
                self._sources[size] = _Source(value, x.shape, axis)
                self._positions[size] = position

    def ops_in_use(self) -> list[Op]:
        """The ops that later sizes may be made from, even if nothing reads them now."""
        sources = [source.tensor.defining_op for source in self._sources.values()]
        return [*self.spelling.made, *filter(None, sources)]

    def _wants_source(self, size: Dim) -> bool:
        return not isinstance(size, int) and size not in self._sources

    def can_compute(self, sizes: Sequence[Dim], before: Op | None = None) -> bool:
        """Whether there are ops for these sizes, that can run before that op if one is given."""
        return all(self._ready(size) < (before.position if before else inf) for size in sizes)

    def _ready(self, size: Dim) -> Position:
        """The position of the last op that the size is read from; infinite if it cannot be made."""
        needed, ready = [size], AT_ONCE
        for part in needed:
            if isinstance(part, int):
                if not -(2**63) <= part < 2**63:
                    return inf
            elif part in self._positions:
                ready = max(ready, self._positions[part])
            else:
                operation, arguments = _last_step(part)
                needed += arguments
                if operation not in self.spelling.operations or len(needed) > _MAX_STEPS:
                    return inf
        self._positions[size] = ready
        return ready

    def can_make(self, x: Tensor, items: Sequence[Dim], before: Op) -> bool:
        if all(isinstance(item, int) for item in items):
            return self.spelling.can_hold(x.shape, x.dtype)
        is_size = x.rank <= 1 and x.dtype in (DType.INT64, DType.INT32)
        return is_size and self.can_compute(items, before)

    def make(self, x: Tensor, items: Sequence[Dim]) -> Value:
        """A tensor of the type of x that holds these items."""
        numbers = [item for item in items if isinstance(item, int)]
        if len(numbers) == len(items):
            return self.spelling.constant(numbers, x.shape, x.dtype)  # type: ignore[arg-type]
        made = self.vector(items) if x.rank else self.scalar(items[0])
        return made if x.dtype is DType.INT64 else self.spelling.cast(made, x.dtype)

    def scalar(self, size: Dim) -> Value:
        if isinstance(size, int):
            return self.spelling.constant([size], [], DType.INT64)
        return self.spelling.scalar(self._computed(size))

    def vector(self, items: Sequence[Dim]) -> Value:
        pieces: list[Number] = []
        start = 0
        while start < len(items):
            item, length = items[start], self._run_length(items, start)
            if length > 1:
                pieces.append(self._read(item, length))
            else:
                pieces.append(item if isinstance(item, int) else self._computed(item))
            start += length
        return self.spelling.vector(pieces)

    def _run_length(self, items: Sequence[Dim], start: int) -> int:
        """How many of the items from `start` on are read at once, as axes of one tensor."""
        source = self._sources.get(items[start])
        if source is None or not self.spelling.reads_runs:
            return 1
        axes = source.shape[source.axis :]
        matches = [a == b for a, b in zip(axes, items[start : start + len(axes)], strict=False)]
        length = len(list(takewhile(bool, matches)))
        if length < len(items):  # a constant at the end is free, and the rest is shared
            while isinstance(items[start + length - 1], int):
                length -= 1
        return length

    def _read(self, first: Dim, length: int) -> Value:
        tensor, shape, axis = self._sources[first]
        return self.spelling.sizes(tensor, axis, axis + length, len(shape))

    def _computed(self, size: Dim) -> Value:
        numbers, stack = self._numbers, [size]
        while stack:
            part = stack.pop()
            if isinstance(part, int) or part in numbers:
                continue
            if part in self._sources:
                numbers[part] = self._read(part, 1)
                continue
            operation, arguments = _last_step(part)
            if waiting := [a for a in arguments if not isinstance(a, int) and a not in numbers]:
                stack += [part, *waiting]
            else:
                operands: list[Number] = [
                    a if isinstance(a, int) else numbers[a] for a in arguments
                ]
                combine = partial(self.spelling.arithmetic, operation)
                numbers[part] = self.spelling.number(reduce(combine, operands))
        return numbers[size]

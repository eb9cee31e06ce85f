"""From formulas back to ops.

A size is read from a source: a tensor that has it on some axis. A size without a source is computed
from its parts, so `2*h + 1` becomes a read of `h`, a multiplication and an addition.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import takewhile
from math import gcd, inf, prod
from typing import NamedTuple

from symshape import Dim, DimExpr, DType, Op, SizeOps, Tensor, Value, decompose
from symshape.passes.facts import Facts

Position = float | Fraction
Number = int | Value  # one size, known now or at run time

AT_START: Position = -inf  # the position of a size that needs only the inputs
_MAX_STEPS = 64  # A size that takes more ops is better left as the model computes it.


class NotComputableError(Exception):
    """No ops give a size. `can_compute` tells this beforehand."""


class _Source(NamedTuple):
    tensor: Value
    shape: tuple[Dim, ...]
    axis: int


def _split_term(term: Dim) -> tuple[int, Dim]:
    """The coefficient of a term, and the rest: `6*h*w` gives 6 and `h*w`, and 5 gives 5 and 1."""
    kind, factors = decompose(term)
    if kind in ("constant", "mul") and isinstance(factors[0], int):
        return factors[0], prod(factors[1:])
    return 1, term


def _last_step(size: DimExpr) -> tuple[str, Sequence[Dim]]:
    """The operation that gives the size, and its operands. A format may have no op for it."""
    kind, operands = decompose(size)
    if kind == "floordiv":  # A runtime's division may round toward zero.
        is_plain = (operands[0] >= 0) is True and (operands[1] >= 1) is True
        return "div" if is_plain else kind, operands
    if kind not in ("add", "mul"):
        return kind, operands
    terms = [_split_term(term) for term in (operands if kind == "add" else [size])]
    if (factor := gcd(*[k for k, _ in terms])) > 1:
        return "mul", [sum(k // factor * rest for k, rest in terms), factor]
    constant = sum(k for k, rest in terms if rest == 1)
    added = sum(k * rest for k, rest in terms if k > 0 and rest != 1)
    if subtracted := [-k * rest for k, rest in terms if k < 0 and rest != 1]:
        return "sub", [added + constant, *subtracted]
    if constant:
        return "add" if constant > 0 else "sub", [added, abs(constant)]
    return kind, operands


class SizeBuilder:
    """Builds the ops for formulas. Each size is computed once."""

    def __init__(self, ops: SizeOps) -> None:
        self.ops = ops
        self._operations = set(ops.operations)
        self._sources: dict[Dim, _Source] = {}
        self._positions: dict[Dim, Position] = {}
        self._numbers: dict[Dim, Value] = {}

    def add_sources(self, values: Iterable[Value], facts: Facts) -> None:
        """Let sizes be read from these values. The first source of a size is the one used."""
        for value in values:
            if (x := facts.tensor(value)) is None or value in facts.overwritten:
                continue
            position = value.defining_op.position if value.defining_op else AT_START
            for axis, size in enumerate(x.shape):
                if self._wants_source(size):
                    self._sources[size] = _Source(value, x.shape, axis)
                    self._positions[size] = position

    def ops_in_use(self) -> list[Op]:
        """The ops that later sizes may be made from, even if nothing reads them now."""
        sources = [source.tensor.defining_op for source in self._sources.values()]
        return [*self.ops.made, *filter(None, sources)]

    def _wants_source(self, size: Dim) -> bool:
        return not isinstance(size, int) and size not in self._sources

    def can_compute(self, sizes: Sequence[Dim], before: Op | None = None) -> bool:
        """Whether ops can compute these sizes, and do so before this op if one is given."""
        return all(self._ready_after(size) < (before.position if before else inf) for size in sizes)

    def _ready_after(self, size: Dim) -> Position:
        """The position of the last source that the size needs, or infinity if it has no ops."""
        needed, ready = [size], AT_START
        for part in needed:
            if isinstance(part, int):
                if not -(2**63) <= part < 2**63:
                    return inf
            elif part in self._positions:
                ready = max(ready, self._positions[part])
            else:
                operation, arguments = _last_step(part)
                needed += arguments
                if operation not in self._operations or len(needed) > _MAX_STEPS:
                    return inf
        self._positions[size] = ready
        return ready

    def can_make(self, x: Tensor, items: Sequence[Dim], before: Op) -> bool:
        """Whether `make` can give this tensor before this op."""
        if all(isinstance(item, int) for item in items):
            return self.ops.can_hold(x.shape, x.dtype)
        is_size = x.rank <= 1 and x.dtype in (DType.INT64, DType.INT32)
        return is_size and self.can_compute(items, before)

    def make(self, x: Tensor, items: Sequence[Dim]) -> Value:
        """A tensor of the type of x that holds these items."""
        numbers = [item for item in items if isinstance(item, int)]
        if len(numbers) == len(items):
            return self.ops.constant(numbers, x.shape, x.dtype)  # type: ignore[arg-type]
        made = self.vector(items) if x.rank else self.scalar(items[0])
        return made if x.dtype is DType.INT64 else self.ops.cast(made, x.dtype)

    def scalar(self, size: Dim) -> Value:
        if isinstance(size, int):
            return self.ops.constant([size], [], DType.INT64)
        return self.ops.scalar(self._computed(size))

    def vector(self, items: Sequence[Dim]) -> Value:
        pieces: list[int | Value] = []
        start = 0
        while start < len(items):
            item, length = items[start], self._run_length(items, start)
            if length > 1:
                pieces.append(self._read(item, length))
            else:
                pieces.append(item if isinstance(item, int) else self._computed(item))
            start += length
        return self.ops.vector(pieces)

    def _run_length(self, items: Sequence[Dim], start: int) -> int:
        """How many of the items from `start` on are read at once, as axes of one tensor."""
        source = self._sources.get(items[start])
        if source is None or not self.ops.reads_runs:
            return 1
        axes = source.shape[source.axis :]
        matches = [a == b for a, b in zip(axes, items[start : start + len(axes)], strict=False)]
        length = len(list(takewhile(bool, matches)))
        if length < len(items):  # Constants at the end cost no op, and a shorter read is shared.
            while isinstance(items[start + length - 1], int):
                length -= 1
        return length

    def _read(self, first: Dim, length: int) -> Value:
        tensor, shape, axis = self._sources[first]
        return self.ops.sizes(tensor, axis, axis + length, len(shape))

    def _computed(self, size: Dim) -> Value:
        """The value that holds the size. Its parts are built first, from a worklist."""
        numbers, stack = self._numbers, [size]
        while stack:
            part = stack.pop()
            if isinstance(part, int) or part in numbers:
                continue
            if part in self._sources:
                numbers[part] = self._read(part, 1)
                continue
            operation, arguments = _last_step(part)
            if operation not in self._operations:
                raise NotComputableError(part)
            if waiting := [a for a in arguments if not isinstance(a, int) and a not in numbers]:
                stack += [part, *waiting]
            else:
                operands: list[Number] = [
                    a if isinstance(a, int) else numbers[a] for a in arguments
                ]
                numbers[part] = self.ops.number(self._applied(operation, operands))
        return numbers[size]

    def _applied(self, operation: str, operands: Sequence[Number]) -> Number:
        return reduce(partial(self.ops.arithmetic, operation), operands)

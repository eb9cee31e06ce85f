"""Drawing the steps of a random program.

A program grows by kinds of step. A kind is a function that takes a scope and a value, adds some
steps and returns a value of the same sort. It returns None if it does not suit the value.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from itertools import count
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np

from symshape.testing.programs.recipes import Body, Format, Step, Type, Value, values_in

MAX_RANK = 4
END = 2**31 - 1  # the end of a slice that takes all the rest

T = TypeVar("T")


class Sort(Enum):
    TENSOR = "a float32 tensor of at least one axis"
    SIZE = "an int64 scalar, which may be negative"
    REAL = "a float scalar on the way from sizes to a size"
    FLAG = "a boolean scalar"
    SEQUENCE = "an ONNX sequence of tensors"


TENSOR, SIZE, REAL, FLAG, SEQUENCE = Sort


def sort_of(value: Value) -> Sort:
    if value.dtype == "sequence":
        return SEQUENCE
    return TENSOR if value.rank else {"int64": SIZE, "bool": FLAG}.get(value.dtype, REAL)


class Kind(NamedTuple):
    draw: Callable[[Scope, Value], Value | None]
    weight: float
    only: Format | None
    has_regions: bool


KINDS: dict[Sort, list[Kind]] = {sort: [] for sort in Sort}


def kind(
    sort: Sort, weight: float = 1, *, only: Format | None = None, has_regions: bool = False
) -> Callable[[T], T]:
    """Register a kind of step. `weight` says how often it is drawn among those of its sort."""

    def register(draw: Any) -> Any:
        KINDS[sort].append(Kind(draw, weight, only, has_regions))
        return draw

    return register


class Scope:
    """One body in the making, and the values that its steps may read."""

    def __init__(
        self, random: Random, format: Format, nesting: int, kinds: dict[Sort, list[Kind]]
    ) -> None:
        self.random, self.format, self.onnx = random, format, format == "onnx"
        self._kinds = kinds
        self.nesting = nesting  # how many more levels of regions may follow
        self.arguments: list[Value] = []
        self.steps: list[Step] = []
        self.pools: dict[Sort, list[Value]] = {sort: [] for sort in Sort}
        self._numbers = count()
        self._depth = 0  # of kinds that draw their operands by other kinds

    # ---- bodies

    def inner(self) -> Scope:
        scope = Scope(self.random, self.format, self.nesting - 1, self._kinds)
        scope.pools = {sort: list(pool) for sort, pool in self.pools.items()}
        scope._numbers, scope._depth = self._numbers, self._depth
        return scope

    def argument(self, type: Type, name: str = "") -> Value:
        self.arguments.append(self.kept(Value(name or f"v{next(self._numbers)}", *type)))
        return self.arguments[-1]

    def body(self, results: Sequence[Value]) -> Body:
        return Body(self.arguments, self.steps, list(results))

    # ---- steps

    def op(
        self, names: str, *operands: Any, rank: int | None = None, type: str = "", **attributes: Any
    ) -> Value:
        """A step with one result, whose rank and element type default to the first value's.

        `names` is the op in this format, or ONNX's op and then Paddle's function, as in
        "Tile tile". A literal operand becomes a constant, and in ONNX a list becomes a vector.
        """
        like = next(iter(values_in(operands)), Type("int64", 0))
        result = Type(type or like.dtype, like.rank if rank is None else rank)
        return self.several(names, [result], *operands, **attributes)[0]

    def several(
        self, names: str, types: Sequence[Type], *operands: Any, **attributes: Any
    ) -> list[Value]:
        results = [Value(f"v{next(self._numbers)}", *type) for type in types]
        name = names.split()[0 if self.onnx else -1]
        self.steps.append(Step(name, results, list(operands), attributes))
        return results

    def constant(self, number: float, dtype: str = "int64") -> Value:
        if self.onnx:
            return self.op("Constant", value=np.array(number, dtype), type=dtype)
        return self.op("full", [], number, dtype, type=dtype)

    def cast(self, x: Value, dtype: str) -> Value:
        if self.onnx:
            return self.op("Cast", x, to=np.dtype(dtype), type=dtype)
        return self.op("cast", x, dtype, type=dtype)

    def ones(self, shape: Sequence[Value | int]) -> Value:
        if self.onnx:
            one = np.ones(1, "float32")
            return self.op("ConstantOfShape", [*shape], value=one, rank=len(shape), type="float32")
        return self.op("ones", [*shape], rank=len(shape), type="float32")

    def arange(self, start: Value | int, end: Value | int, step: int = 1) -> Value:
        dtype = [] if self.onnx else ["int64"]
        return self.op("Range arange", start, end, step, *dtype, rank=1, type="int64")

    def gather(self, x: Value, index: Value | int, axis: int = 0) -> Value:
        rank = x.rank - 1 + getattr(index, "rank", 0)
        if self.onnx:
            return self.op("Gather", x, index, axis=axis, rank=rank)
        if rank == x.rank:
            return self.op("gather", x, index, axis)
        return self.op("__getitem__", x, (*[slice(None)] * axis, index), rank=rank)

    def sliced(
        self, x: Value, axis: int, start: Value | int, end: Value | int, step: int = 1
    ) -> Value:
        if self.onnx:
            return self.op("Slice", x, [start], [end], [axis], [step])
        if step == 1:
            return self.op("slice", x, [axis], [start], [end])
        return self.op("strided_slice", x, [axis], [start], [end], [step])

    def concat(self, parts: list[Value], axis: int) -> Value:
        return self.op("Concat", *parts, axis=axis) if self.onnx else self.op("concat", parts, axis)

    def reduced(self, names: str, x: Value, axes: Sequence[int], *, keep: bool = False) -> Value:
        flag = {"keepdims": int(keep)} if self.onnx else {"keepdim": keep}
        return self.op(names, x, [*axes], rank=x.rank if keep else x.rank - len(axes), **flag)

    def unsqueezed(self, x: Value, axis: int) -> Value:
        return self.op("Unsqueeze unsqueeze", x, [axis], rank=x.rank + 1)

    def with_rank(self, x: Value, rank: int) -> Value:
        """x with more axes of size 1, or with its last axes summed away."""
        while x.rank < rank:
            x = self.unsqueezed(x, self.pick(0, x.rank))
        return self.reduced("ReduceSum sum", x, range(rank, x.rank)) if x.rank > rank else x

    def shape_of(self, x: Value) -> Value:
        return self.op("Shape shape", x, rank=1, type="int64")

    def size_of(self, x: Value, axis: int) -> Value:
        return self.gather(self.shape_of(x), axis)

    def sizes_of(self, x: Value) -> list[Any]:
        shape = self.shape_of(x)
        return [self.gather(shape, axis) for axis in range(x.rank)]

    # ---- draws

    def pick(self, *choices: T) -> T:
        return choices[self.random.randrange(len(choices))]

    def chance(self, share: float) -> bool:
        return self.random.random() > 1 - share  # so that hypothesis shrinks it to False

    def axis(self, x: Value) -> int:
        return self.random.randrange(x.rank)

    def kept(self, value: Value) -> Value:
        """Offer a value to later steps."""
        self.pools[sort_of(value)].append(value)
        return value

    def any(self, sort: Sort) -> Value:
        """A value that is already there, and mostly a recent one."""
        pool = self.pools[sort]
        return self.pick(*reversed(pool if self.chance(0.5) else pool[-2:]))

    def changed(self, value: Value, times: int = 1) -> Value:
        """The value after steps of some random kinds."""
        kinds = [k for k in self._kinds[sort_of(value)] if self.nesting or not k.has_regions]
        self._depth += 1
        for _ in range(times):
            made = None
            while made is None:
                (drawn,) = self.random.choices(kinds, [each.weight for each in kinds])
                made = drawn.draw(self, value)
            if sort_of(value) is TENSOR:
                made = self.with_rank(made, min(max(made.rank, 1), MAX_RANK))
            value = self.kept(made)
        self._depth -= 1
        return value

    def plain_size(self) -> Value:
        if self.pools[SIZE] and self.chance(0.4):
            return self.any(SIZE)
        x = self.any(TENSOR)
        return self.kept(self.size_of(x, self.axis(x)))

    def size(self) -> Value:
        """A number that is computed from sizes, and may be negative."""
        size = self.plain_size()
        return self.changed(size, self.pick(0, 1, 1, 2)) if self._depth < 4 else size

    def size_or(self, *constants: int) -> Value | int:
        return self.size() if self.chance(0.5) else self.pick(*constants)

    def length(self, most: int = 6) -> Value:
        """A size that is seldom negative, and too small for a program to outgrow memory."""
        size = self.op("Min minimum", self.size(), self.constant(most))
        if self.chance(0.25):
            return size
        return self.op("Max maximum", size, self.constant(self.pick(1, 0)))

"""Tensors of indices that are computed from ranges, and the tables that they index."""

from __future__ import annotations

from collections.abc import Callable

from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import END, SIZE, TENSOR, Scope, kind


def _range(s: Scope) -> Value:
    if s.chance(0.15):
        return s.arange(s.length(), s.pick(-1, 0), s.pick(-1, -2))
    if s.chance(0.2):
        ends = [s.constant(s.pick(0.0, 1.0), "float32"), s.cast(s.length(), "float32")]
        step = s.constant(s.pick(1.0, 1.0, 0.5, 2.0), "float32")
        dtype = [] if s.onnx else ["float32"]
        return s.cast(s.op("Range arange", *ends, step, *dtype, rank=1), "int64")
    return s.arange(s.pick(0, 0, 0, 1, -2), s.length(9), s.pick(1, 1, 1, 2, 3))


def _shifted(s: Scope, i: Value) -> Value:
    other = s.plain_size() if s.chance(0.3) else s.constant(s.pick(1, 2, 3, -1))
    operands = (other, i) if s.chance(0.3) else (i, other)
    return s.op(s.pick("Add add", "Sub subtract", "Mul multiply"), *operands, rank=i.rank)


def _paired(s: Scope, i: Value) -> Value:
    """With itself along the same axes, or with a range along a new one."""
    name = s.pick("Sub subtract", "Sub subtract", "Add add", "Max maximum")
    if i.rank > 1 or s.chance(0.3):
        return s.op(name, i, _shifted(s, i))
    return s.op(name, s.unsqueezed(i, 1), i if s.chance(0.5) else _range(s))


def _bent(s: Scope, i: Value) -> Value:
    if s.chance(0.4):
        return s.op("Abs abs", i)
    name = s.pick(
        "Mod remainder", "Mod remainder", "Div floor_divide", "Min minimum", "Max maximum"
    )
    return s.op(name, i, s.constant(s.pick(2, 3, 4)))


def _through_floats(s: Scope, i: Value) -> Value:
    x = s.cast(i, s.pick("float32", "float32", "float64"))
    for _ in range(s.pick(0, 1, 2)):
        if s.chance(0.3):
            x = s.op(s.pick("Floor floor", "Ceil ceil", "Abs abs"), x)
        else:
            number = s.constant(s.pick(0.5, 2.0, 3.0, -1.0, 0.25, 0.7), x.dtype)
            x = s.op(s.pick("Mul multiply", "Add add", "Div divide", "Min minimum"), x, number)
    return s.cast(s.cast(x, s.pick("int64", "int32")), "int64")


def threshold(s: Scope, i: Value) -> Value:
    name = s.pick("Less __lt__", "Greater __gt__", "LessOrEqual __le__", "GreaterOrEqual __ge__")
    mask = s.op(name, i, s.size_or(0, 2), type="bool")
    return s.op("Not logical_not", mask) if s.chance(0.2) else mask


def _selected(s: Scope, i: Value) -> Value:
    other = _shifted(s, i) if s.chance(0.6) else s.op("Mul multiply", i, s.constant(0))
    return s.op("Where where", threshold(s, i), *s.pick((i, other), (other, i)), type="int64")


def _lengthened(s: Scope, i: Value) -> Value:
    if s.chance(0.5):
        other = _range(s) if i.rank == 1 else _shifted(s, i)
        return s.concat([i, other], 0)
    amounts, value = [s.pick(0, 1) for _ in range(2 * i.rank)], s.pick(0, 5, -1)
    if s.onnx:
        return s.op("Pad", i, amounts, value)
    return s.op("nn.functional.pad", i, amounts, value=value)


def _cut(s: Scope, i: Value) -> Value:
    bounds = s.pick((1, END, 1), (0, -1, 1), (0, END, 2), (-2, END, 1), (-1, -END, -1))
    if s.chance(0.3):
        return s.sliced(i, s.axis(i), 0, s.size())
    return s.gather(i, _range(s), 0) if s.chance(0.2) else s.sliced(i, s.axis(i), *bounds)


def _moved(s: Scope, i: Value) -> Value:
    if i.rank == 2 and s.chance(0.5):
        return s.op("Transpose transpose", i, perm=[1, 0])
    if s.chance(0.3):
        return s.op("Tile tile", i, [2] * i.rank)
    return s.op("Reshape reshape", i, s.pick([-1], [-1]), rank=1)


_CHANGES: list[Callable[[Scope, Value], Value]] = [
    *(_shifted, _paired, _paired, _bent, _bent, _through_floats),
    *(_selected, _lengthened, _cut, _moved),
]


def indices(s: Scope) -> Value:
    i = _range(s)
    for _ in range(s.pick(0, 1, 2, 2, 3)):
        i = s.pick(*_CHANGES)(s, i)
    return i


@kind(TENSOR)
def looked_up(s: Scope, x: Value) -> Value:
    i = indices(s)
    return s.gather(x, i if s.onnx or i.rank == 1 else s.op("reshape", i, [-1], rank=1))


@kind(SIZE)
def extreme_index(s: Scope, n: Value) -> Value:
    i = indices(s)
    return s.reduced(s.pick("ReduceMax max", "ReduceMin min"), i, range(i.rank))


@kind(SIZE, 0.7)
def element_of_indices(s: Scope, n: Value) -> Value:
    i = indices(s)
    while i.rank:
        place = n if s.chance(0.4) else s.constant(s.pick(0, 1, -1))
        # Unlike `x[i]`, Paddle's gather fails at once on an index that is out of range.
        i = s.op("Gather gather", i, place, rank=i.rank - 1)
    return i

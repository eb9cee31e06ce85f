"""Integer arithmetic on sizes."""

from __future__ import annotations

from symshape.testing.programs.kinds.flags import flag
from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import END, SIZE, TENSOR, Scope, kind


@kind(SIZE, 4)
def linear(s: Scope, n: Value) -> Value:
    other = s.plain_size() if s.chance(0.4) else s.pick(1, 2, 3)
    return s.op(s.pick("Add __add__", "Sub __sub__", "Mul __mul__"), n, other)


@kind(SIZE, 3)
def divided(s: Scope, n: Value) -> Value:
    divisor = s.plain_size() if s.chance(0.2) else s.constant(s.pick(2, 3, 2, 4, -2))
    if s.onnx and s.chance(0.1):
        return s.op("Mod", n, divisor, fmod=1)
    return s.op(s.pick("Div floor_divide", "Div floor_divide", "Mod remainder"), n, divisor)


@kind(SIZE)
def rounded_up_to_a_multiple(s: Scope, n: Value) -> Value:
    unit = s.pick(2, 3, 4)
    blocks = s.op("Div __floordiv__", s.op("Add __add__", n, unit - 1), unit)
    return s.op("Mul __mul__", blocks, unit)


@kind(SIZE, 2)
def clamped(s: Scope, n: Value) -> Value:
    other = s.plain_size() if s.chance(0.5) else s.constant(s.pick(0, 1, 2, 5))
    return s.op(s.pick("Min minimum", "Max maximum"), n, other)


@kind(SIZE)
def signed(s: Scope, n: Value) -> Value:
    return s.op(s.pick("Neg __neg__", "Abs abs", "Sign sign"), n)


@kind(SIZE, 0.5)
def narrowed(s: Scope, n: Value) -> Value:
    return s.cast(s.cast(n, s.pick("int32", "int32", "bool", "uint8")), "int64")


@kind(SIZE, 0.3)
def squared(s: Scope, n: Value) -> Value:
    return s.op("Pow pow", n, 2)


@kind(SIZE)
def chosen(s: Scope, n: Value) -> Value:
    return s.op("Where where", flag(s), n, s.plain_size(), type="int64")


@kind(SIZE, 0.5)
def element_count(s: Scope, n: Value) -> Value:
    return s.op("Size numel", s.any(TENSOR), rank=0, type="int64")


@kind(SIZE)
def from_a_whole_shape(s: Scope, n: Value) -> Value:
    shape = s.shape_of(s.any(TENSOR))
    if s.chance(0.4):
        shape = s.sliced(shape, 0, *s.pick((-2, END, 1), (0, 2, 1), (-1, -END, -1)))
    if s.chance(0.4):
        shape = s.op(s.pick("Add __add__", "Sub __sub__", "Max maximum"), shape, n)
    reduction = s.pick("ReduceProd prod", "ReduceSum sum", "ReduceMax max", "ReduceMin min")
    return s.reduced(reduction, shape, [0])


@kind(SIZE, 0.7)
def from_a_range(s: Scope, n: Value) -> Value:
    positions = s.arange(s.pick(0, 1, -2), s.op("Min minimum", n, s.constant(50)), s.pick(1, 2))
    if s.chance(0.5):
        return s.gather(positions, s.pick(0, -1, 1))
    return s.reduced(s.pick("ReduceMax max", "ReduceSum sum"), positions, [0])

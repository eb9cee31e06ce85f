"""Steps that move, cut, join or repeat elements."""

from __future__ import annotations

from typing import Any

from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import END, TENSOR, Scope, kind


@kind(TENSOR)
def transposed(s: Scope, x: Value) -> Value:
    return s.op("Transpose transpose", x, perm=s.random.sample(range(x.rank), x.rank))


@kind(TENSOR, 3)
def sliced(s: Scope, x: Value) -> Value:
    if s.chance(0.2):
        return s.sliced(x, s.axis(x), s.size_or(-1, 2), s.size_or(-END, 0), s.pick(-1, -2))
    return s.sliced(x, s.axis(x), s.size_or(0, 1, -2), s.size_or(END, -1, 3), s.pick(1, 1, 2, 3))


@kind(TENSOR, 3)
def joined(s: Scope, x: Value) -> Value:
    axis = s.axis(x)
    match s.pick("block", "part", "other"):
        case "block":
            shape = s.sizes_of(x)
            shape[axis] = s.length() if s.chance(0.5) else s.pick(1, 2)
            other = s.ones(shape)
        case "part":
            other = s.sliced(x, axis, s.pick(0, 1, -2), s.size_or(-1, 3))
        case _:
            other = s.with_rank(s.any(TENSOR), x.rank)
    return s.concat([other, x] if s.chance(0.3) else [x, other], s.pick(axis, axis - x.rank))


@kind(TENSOR)
def split(s: Scope, x: Value) -> Value:
    axis, types = s.axis(x), [x.type] * 2
    if s.chance(0.5):
        size = s.size_of(x, axis)
        first = s.op("Min minimum", size, s.length())
        sections = [first, s.op("Sub subtract", size, first)]
        return s.pick(*s.several("Split split", types, x, sections, axis=axis))
    if s.onnx:
        return s.pick(*s.several("Split", types, x, axis=axis, num_outputs=2))
    return s.pick(*s.several("split", types, x, 2, axis))


@kind(TENSOR, 0.7)
def tiled(s: Scope, x: Value) -> Value:
    times: list[Any] = [1] * x.rank
    times[s.axis(x)] = s.length(2) if s.chance(0.5) else s.pick(2, 1)
    return s.op("Tile tile", x, times)


@kind(TENSOR)
def expanded(s: Scope, x: Value) -> Value:
    axis = s.axis(x)
    if s.chance(0.7):
        x = s.sliced(x, axis, 0, 1)
    shape: list[Any] = [1 if s.onnx else -1] * x.rank
    shape[axis] = s.length()
    return s.op("Expand expand", x, shape)


@kind(TENSOR, 1.5)
def padded(s: Scope, x: Value) -> Value:
    before = s.pick(0, 1, 2, -1)
    after = s.length(3) if s.chance(0.5) else s.pick(0, 1, 2)
    mode = s.pick(0, 0, 0, 1, 2, 3)
    if s.onnx:
        named = ("constant", "reflect", "edge", "wrap")[mode]
        return s.op("Pad", x, [before, after], None, [s.axis(x)], mode=named)
    named = ("constant", "reflect", "replicate", "circular")[mode]
    amounts = [s.constant(before), after if isinstance(after, Value) else s.constant(after)]
    pads = s.cast(s.op("stack", amounts, rank=1), "int32")
    return s.op("nn.functional.pad", s.with_rank(x, 3), pads, named, data_format="NCL")


@kind(TENSOR)
def indexed(s: Scope, x: Value) -> Value:
    return s.gather(x, s.size_or(0, -1, 1), s.axis(x))


@kind(TENSOR)
def gathered_by_a_range(s: Scope, x: Value) -> Value:
    axis = s.axis(x)
    end = s.size_of(x, axis) if s.chance(0.5) else s.length()
    positions = s.arange(s.pick(0, 0, 1), end, s.pick(1, 2))
    if s.chance(0.4):
        op = s.pick("Add __add__", "Sub __sub__", "Div __floordiv__", "Mod __mod__")
        positions = s.op(op, positions, s.pick(1, 2))
    return s.gather(x, positions, axis)


@kind(TENSOR, 0.7)
def counted_out(s: Scope, x: Value) -> Value:
    low, high = s.size_or(0, 1, -2), s.length(20)
    positions = s.arange(high, low, -s.pick(1, 2)) if s.chance(0.3) else s.arange(0, high)
    return s.cast(positions, "float32")


@kind(TENSOR, 0.4)
def triangular(s: Scope, x: Value) -> Value | None:
    return s.op("Trilu triu", x) if x.rank > 1 else None


@kind(TENSOR, 0.4)
def one_hot(s: Scope, x: Value) -> Value:
    classes = s.cast(s.op("Greater __gt__", x, 0.5, type="bool"), "int64")
    if s.onnx:
        made = s.op("OneHot", classes, s.length(4), [0, 1], axis=s.axis(x), rank=x.rank + 1)
        return s.cast(made, "float32")
    return s.op("nn.functional.one_hot", classes, s.length(4), rank=x.rank + 1, type="float32")


@kind(TENSOR, 1.5, only="paddle")
def moved_along_an_axis(s: Scope, x: Value) -> Value:
    axis = s.axis(x)
    match s.pick("stack", "flip", "roll", "repeat", "diagonal"):
        case "stack":
            return s.op("stack", [x, s.with_rank(s.any(TENSOR), x.rank)], axis, rank=x.rank + 1)
        case "flip":
            return s.op("flip", x, axis)
        case "roll":
            return s.op("roll", x, s.pick(1, -2), axis)
        case "repeat":
            return s.op("repeat_interleave", x, 2, axis)
    x = s.with_rank(x, max(x.rank, 2))
    return s.op("diagonal", x, s.pick(0, 1, -2), rank=x.rank - 1)


@kind(TENSOR, 0.5, only="onnx")
def cropped_or_padded(s: Scope, x: Value) -> Value:
    return s.op("CenterCropPad", x, [s.length()], axes=[s.axis(x)])


@kind(TENSOR, 0.7)
def scattered(s: Scope, x: Value) -> Value:
    rows = s.sliced(x, 0, 0, s.size_or(1, 2))
    positions = s.arange(0, s.size_of(rows, 0) if s.chance(0.7) else s.length())
    if s.onnx:
        return s.op("ScatterND", x, s.unsqueezed(positions, 1), rows)
    return s.op("scatter", x, positions, rows)

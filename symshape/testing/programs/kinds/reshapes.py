"""Steps that keep the elements and change the shape."""

from __future__ import annotations

from typing import Any

from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import TENSOR, Scope, kind


def _reshaped(s: Scope, x: Value, shape: list[Any]) -> Value:
    if s.chance(0.4):
        shape[s.random.randrange(len(shape))] = -1
    if s.onnx:
        return s.op("Reshape", x, shape, rank=len(shape), allowzero=s.pick(0, 1))
    return s.op("reshape", x, shape, rank=len(shape))


@kind(TENSOR)
def reordered(s: Scope, x: Value) -> Value:
    return _reshaped(s, x, s.random.sample(s.sizes_of(x), x.rank))


@kind(TENSOR)
def merged_axes(s: Scope, x: Value) -> Value | None:
    if x.rank < 2:
        return None
    shape, axis = s.sizes_of(x), s.random.randrange(x.rank - 1)
    shape[axis : axis + 2] = [s.op("Mul multiply", *shape[axis : axis + 2])]
    return _reshaped(s, x, shape)


@kind(TENSOR)
def split_axis(s: Scope, x: Value) -> Value:
    shape, axis = s.sizes_of(x), s.axis(x)
    parts = s.size() if s.chance(0.2) else s.constant(s.pick(2, 1, 3))
    shape[axis : axis + 1] = [s.op("Div floor_divide", shape[axis], parts), parts]
    return _reshaped(s, x, shape)


@kind(TENSOR, 0.7)
def to_any_target(s: Scope, x: Value) -> Value:
    targets: list[list[Any]] = [[0, -1], [-1], [s.size_or(2, 1), -1], [-1, s.size_or(2, 1)]]
    target = s.pick(*targets)
    return s.op("Reshape reshape", x, target, rank=len(target))


@kind(TENSOR, 0.4)
def to_a_remainder(s: Scope, x: Value) -> Value:
    """An entry that is often 0, and so copies a size."""
    entry = s.op("Mod remainder", s.plain_size(), s.plain_size())
    return s.op("Reshape reshape", x, [entry, -1], rank=2)


@kind(TENSOR, 0.5)
def flattened(s: Scope, x: Value) -> Value:
    axis = s.axis(x)
    if s.onnx:
        return s.op("Flatten", x, axis=s.pick(axis, axis + 1, axis - x.rank), rank=2)
    return s.op("flatten", x, axis, rank=axis + 1)


@kind(TENSOR, 0.5)
def unsqueezed(s: Scope, x: Value) -> Value:
    return s.unsqueezed(x, s.random.randint(-x.rank - 1, x.rank))


@kind(TENSOR, 0.5)
def squeezed(s: Scope, x: Value) -> Value:
    axis, start = s.axis(x), s.pick(0, 1)
    return s.op("Squeeze squeeze", s.sliced(x, axis, start, start + 1), [axis], rank=x.rank - 1)


@kind(TENSOR, 1.5)
def copied(s: Scope, x: Value) -> Value:
    """An op that changes nothing, or nearly so, for simplify to find."""
    match s.pick("reshape", "expand", "cast", "identity"):
        case "reshape":
            return s.op("Reshape reshape", x, s.shape_of(x))
        case "expand":
            return s.op("Expand expand", x, s.shape_of(x))
        case "cast":
            return s.cast(s.cast(x, s.pick("float32", "int64")), "float32")
    return s.op("Identity assign", x)

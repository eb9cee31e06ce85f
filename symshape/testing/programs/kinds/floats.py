"""Floats on the way from sizes to a size."""

from __future__ import annotations

from typing import Any

from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import REAL, SIZE, TENSOR, Scope, kind

_EXACT = (0.5, 2.0, 1.5, 0.25, 0.75, 3.0)
_INEXACT = (0.7, 0.3, 0.1, 1.1, 1 / 3, 0.6)


def _number(s: Scope, x: Value) -> Value | float:
    number = s.pick(*_INEXACT if s.chance(0.4) else _EXACT)
    return s.constant(number, x.dtype) if s.onnx or s.chance(0.3) else number


@kind(SIZE, 4)
def through_floats(s: Scope, n: Value) -> Value:
    real = s.changed(s.cast(n, s.pick("float32", "float32", "float64")), s.pick(1, 1, 2, 3))
    return s.cast(rounded(s, real) if s.chance(0.7) else real, "int64")


def _real(s: Scope, n: Value) -> Value:
    return s.cast(n, "float32")


@kind(SIZE)
def there_and_back(s: Scope, n: Value) -> Value:
    """A size that is divided and multiplied by one number, with or without a margin."""
    x = _real(s, n)
    other = _real(s, s.plain_size()) if s.chance(0.4) else s.constant(s.pick(7, 3, 41), x.dtype)
    if s.chance(0.5):
        x = s.op("Add add", x, s.constant(s.pick(0.1, 0.5), x.dtype))
    x = s.op("Mul multiply", s.op("Div divide", x, other), other)
    return s.cast(rounded(s, x) if s.chance(0.5) else x, "int64")


@kind(SIZE, 0.7)
def side_of_a_square(s: Scope, n: Value) -> Value:
    count = s.op("Mul multiply", n, n) if s.chance(0.4) else n
    root = rooted(s, _real(s, count))
    return s.cast(rounded(s, root) if s.chance(0.5) else root, "int64")


@kind(TENSOR, 0.5)
def as_a_square(s: Scope, x: Value) -> Value:
    """The last axis as a grid, as a vision transformer's tokens are laid out."""
    *shape, count = s.sizes_of(x)
    side = s.cast(s.op("Sqrt sqrt", _real(s, count)), "int64")
    return s.op("Reshape reshape", x, [*shape, side, side], rank=x.rank + 1)


@kind(TENSOR, 0.5)
def windows_and_back(s: Scope, x: Value) -> Value:
    """The batch is found again by dividing the number of windows by that of one image."""
    x, width = s.with_rank(x, 2), s.pick(1, 2, 3)
    batch, length = s.sizes_of(x)
    rows = s.op("Div floor_divide", length, s.constant(width))
    cut = s.op("Reshape reshape", x, [batch, rows, width], rank=3)
    windows = s.op("Reshape reshape", cut, [-1, width], rank=2)
    each = s.op("Div divide", _real(s, length), s.constant(width, "float32"))
    images = s.cast(s.op("Div divide", _real(s, s.size_of(windows, 0)), each), "int64")
    return s.op("Reshape reshape", windows, [images, rows, s.pick(width, -1)], rank=3)


@kind(TENSOR, 0.5)
def resized_by_a_computed_scale(s: Scope, x: Value) -> Value:
    x = s.with_rank(x, 4)
    wanted = s.op("Add add", _real(s, s.length()), s.constant(s.pick(0.1, 1.0), "float32"))
    scale = s.op("Div divide", wanted, _real(s, s.size_of(x, 3)))
    scales = s.concat([s.unsqueezed(v, 0) for v in (s.constant(1, "float32"), scale)], 0)
    if s.onnx:
        return s.op("Resize", x, None, scales, axes=[2, 3])
    return s.op("nn.functional.interpolate", x, scale_factor=scales)


@kind(TENSOR, 0.3, only="onnx")
def resized_in_proportion(s: Scope, x: Value) -> Value:
    sizes: list[Any] = [s.pick(3, 5), s.length()]
    policy = s.pick("not_larger", "not_smaller")
    x = s.with_rank(x, 4)
    return s.op("Resize", x, None, None, sizes, axes=[2, 3], keep_aspect_ratio_policy=policy)


@kind(REAL, 4)
def scaled(s: Scope, x: Value) -> Value:
    return s.op(s.pick("Mul __mul__", "Div __truediv__"), x, _number(s, x))


@kind(REAL, 2)
def shifted(s: Scope, x: Value) -> Value:
    return s.op(s.pick("Add __add__", "Sub __sub__"), x, _number(s, x))


@kind(REAL, 2)
def with_another_size(s: Scope, x: Value) -> Value:
    op = s.pick("Div divide", "Mul multiply", "Add add", "Sub subtract", "Min minimum")
    return s.op(op, x, s.cast(s.plain_size(), x.dtype))


@kind(REAL)
def rounded(s: Scope, x: Value) -> Value:
    return s.op(s.pick("Floor floor", "Ceil ceil", "Floor floor", "Round round"), x)


@kind(REAL, 0.5)
def rooted(s: Scope, x: Value) -> Value:
    if s.chance(0.5):
        return s.op("Sqrt sqrt", x)
    return s.op("Pow pow", x, s.constant(s.pick(0.5, 2.0, 3.0), x.dtype))


@kind(REAL, 0.5)
def clipped(s: Scope, x: Value) -> Value:
    ends = [s.constant(end, x.dtype) for end in s.pick((0.0, 8.0), (1.5, 100.0))]
    return s.op("Clip clip", x, *ends)

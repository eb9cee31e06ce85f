"""Floats on the way from sizes to a size."""

from __future__ import annotations

from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import REAL, SIZE, Scope, kind

_EXACT = (0.5, 2.0, 1.5, 0.25, 0.75, 3.0)
_INEXACT = (0.7, 0.3, 0.1, 1.1, 1 / 3, 0.6)


def _number(s: Scope, x: Value) -> Value | float:
    number = s.pick(*_INEXACT if s.chance(0.4) else _EXACT)
    return s.constant(number, x.dtype) if s.onnx or s.chance(0.3) else number


@kind(SIZE, 4)
def through_floats(s: Scope, n: Value) -> Value:
    real = s.changed(s.cast(n, s.pick("float32", "float32", "float64")), s.pick(1, 1, 2, 3))
    return s.cast(rounded(s, real) if s.chance(0.7) else real, "int64")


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
    return s.op("Pow pow", x, s.constant(s.pick(0.5, 2.0), x.dtype))


@kind(REAL, 0.5)
def clipped(s: Scope, x: Value) -> Value:
    ends = [s.constant(end, x.dtype) for end in s.pick((0.0, 8.0), (1.5, 100.0))]
    return s.op("Clip clip", x, *ends)

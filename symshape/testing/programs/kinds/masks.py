"""Masks, and the sizes that depend on contents."""

from __future__ import annotations

from symshape.testing.programs.recipes import Type, Value
from symshape.testing.programs.scope import SIZE, TENSOR, Scope, kind


def _mask(s: Scope, x: Value) -> Value:
    """A mask of x's shape. Equal ops on one tensor give equal masks, which share their count."""
    if x.rank == 1 and s.chance(0.3):
        return s.op("Less __lt__", s.arange(0, s.size_of(x, 0)), s.size_or(2), type="bool")
    mask = s.op("Greater __gt__", x, s.pick(0.5, 0.5, -0.5), type="bool")
    return s.op("Not logical_not", mask) if s.chance(0.25) else mask


def _places(s: Scope, x: Value) -> Value:
    """One row for each element that is not zero."""
    if s.onnx:
        return s.op("Transpose", s.op("NonZero", x, rank=2, type="int64"))
    return s.op("nonzero", x, rank=2, type="int64")


@kind(TENSOR)
def nonzero(s: Scope, x: Value) -> Value:
    return s.cast(_places(s, _mask(s, x) if s.chance(0.5) else x), "float32")


@kind(TENSOR)
def selected_elements(s: Scope, x: Value) -> Value:
    mask = _mask(s, x)
    if s.chance(0.5):
        return s.op("GatherND gather_nd", x, _places(s, mask), rank=1)
    if s.onnx:
        mask = s.op("Reshape", mask, [-1], rank=1)
    return s.op("Compress masked_select", x, mask, rank=1)


@kind(TENSOR)
def selected_rows(s: Scope, x: Value) -> Value:
    mask = _mask(s, s.with_rank(s.any(TENSOR) if s.chance(0.3) else x, 1))
    return s.op("Compress", x, mask, axis=0) if s.onnx else s.op("__getitem__", x, mask)


@kind(TENSOR, 0.5)
def unique(s: Scope, x: Value) -> Value:
    return s.several("Unique unique", [Type("float32", 1)], x)[0]


@kind(SIZE)
def count_of_a_mask(s: Scope, n: Value) -> Value:
    mask = _mask(s, s.any(TENSOR))
    if s.chance(0.5):
        return s.size_of(_places(s, mask), 0)
    return s.with_rank(s.cast(mask, "int64"), 0)

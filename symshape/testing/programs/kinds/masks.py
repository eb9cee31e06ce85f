"""Masks, and the sizes that depend on contents."""

from __future__ import annotations

import numpy as np

from symshape.testing.programs.kinds.indices import indices, threshold
from symshape.testing.programs.recipes import Type, Value
from symshape.testing.programs.scope import END, SIZE, TENSOR, Scope, kind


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


def _respelled(s: Scope, mask: Value) -> Value:
    """A mask whose count follows from that of this one."""
    match s.pick("same", "not", "cast", "flat", "tiled", "complement", "compared", "joined"):
        case "not":
            return s.op("Not logical_not", mask)
        case "cast":
            return s.cast(s.cast(mask, s.pick("float32", "int32", "uint8")), "bool")
        case "flat":
            return s.op("Reshape reshape", mask, [-1], rank=1)
        case "tiled":
            return s.op("Tile tile", mask, [s.pick(1, 2) for _ in range(mask.rank)])
        case "complement":
            ones = s.cast(mask, "int64")
            return s.cast(s.op("Sub subtract", s.constant(1), ones, rank=mask.rank), "bool")
        case "joined":
            ones = s.op("Reshape reshape", s.cast(mask, "int64"), [-1], rank=1)
            return s.cast(s.concat([s.unsqueezed(s.constant(s.pick(0, 1)), 0), ones], 0), "bool")
        case "compared":
            name = s.pick("Equal equal", "Greater greater_than", "Less less_than")
            return s.op(name, s.cast(mask, "int64"), s.constant(s.pick(0, 1)), type="bool")
    return mask


def _counted(s: Scope, mask: Value) -> Value:
    for _ in range(s.pick(0, 1, 2)):
        mask = _respelled(s, mask)
    way = s.pick("places", "sum", "running", "selected")
    if way == "places":
        return s.size_of(_places(s, mask), 0)
    ones = s.cast(mask, s.pick("int64", "int64", "int32", "float32"))
    if way == "selected":
        flat = s.op("Reshape", mask, [-1], rank=1) if s.onnx else mask
        return s.size_of(s.op("Compress masked_select", ones, flat, rank=1), 0)
    if way == "running":
        axis = s.axis(ones)
        running = s.op("CumSum cumsum", ones, axis)
        if running.rank == 1 and s.chance(0.4):
            number = s.unsqueezed(s.constant(s.pick(0, 0, 1), running.dtype), 0)
            running = s.concat(s.pick([number, running], [running, number]), 0)
        is_slice = s.chance(0.5)
        ones = s.sliced(running, axis, -1, END) if is_slice else s.gather(running, -1, axis)
    total = s.with_rank(ones, 0)
    return s.cast(s.cast(total, "float64") if total.dtype == "int32" else total, "int64")


def _constant_mask(s: Scope) -> Value:
    size, period = s.pick(20, 200, 1500), s.pick(2, 3, 7)
    numbers = (np.arange(size) % period).astype(s.pick("bool", "float32", "int64"))
    operands, attributes = ((), {"value": numbers}) if s.onnx else ((numbers,), {})
    (stored,) = s.several("Constant assign", [Type(numbers.dtype.name, 1)], *operands, **attributes)
    if stored.dtype == "bool" or s.chance(0.5):
        return s.cast(stored, "bool")
    return s.op("Greater greater_than", stored, s.constant(1, stored.dtype), type="bool")


@kind(SIZE, 2)
def two_counts_of_a_mask(s: Scope, n: Value) -> Value:
    mask = threshold(s, indices(s)) if s.chance(0.2) else _mask(s, s.any(TENSOR))
    first, second = s.kept(_counted(s, mask)), _counted(s, mask)
    return s.op(s.pick("Add add", "Sub subtract"), first, second)


@kind(SIZE, 0.4)
def count_of_a_constant(s: Scope, n: Value) -> Value:
    return s.op("Mod remainder", _counted(s, _constant_mask(s)), s.constant(11))

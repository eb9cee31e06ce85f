"""Slice, Split and TopK by computed amounts, as slices whose bounds lie within their axis."""

from __future__ import annotations

from math import inf

from symshape import Dim, Op, Value, maximum, minimum, select
from symshape.passes.compilers.padding import filled_out
from symshape.passes.compilers.size_builder import CompilerSizeBuilder, varies, with_size
from symshape.passes.compilers.weaknesses import Remedy, has_computed_operand, has_varying_shape
from symshape.passes.facts import Facts


def is_irregular_slice(op: Op, facts: Facts) -> bool:
    """Whether its bounds are computed, or it runs backward along a size that varies."""
    steps = facts.contents(op.operands[4]) if len(op.operands) > 4 else None
    is_backward = any((step < 0) is True for step in steps or ())
    return has_computed_operand(op, facts) or (is_backward and has_varying_shape(op, facts))


def _first_index(start: Dim, size: Dim, step: int) -> Dim:
    counted = select(start < 0, maximum(start + size, 0), start)
    return minimum(counted, size if step > 0 else size - 1)


def _bounded(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, begins, _, chosen, strides = (*op.operands, None, None, None, None)[:5]
    x, y, starts = facts.tensor(data), facts.tensor(op.results[0]), facts.contents(begins)
    if not (data and x and y and starts and sizes.can_compute(x.shape + y.shape, op)):
        return None
    axes = facts.integers(chosen) if chosen else range(len(starts))
    steps = facts.integers(strides) if strides else [1] * len(starts)
    if not (axes and steps):
        return None
    shape = x.shape
    for given, start, step in zip(axes, starts, steps, strict=True):
        axis = given % x.rank
        first, count = facts.simplified(_first_index(start, shape[axis], step), op), y.shape[axis]
        if not sizes.can_compute([first, first + count], op):
            return None
        if step == 1:
            data = sizes.sliced(data, shape, axis, first, count)
        else:
            offsets = sizes.op("Mul", sizes.positions(count), sizes.tensor(step))
            indices = sizes.op("Add", offsets, sizes.tensor(first))
            data = sizes.op("Gather", data, indices, axis=axis)
        shape = with_size(shape, axis, count)
    return [data]


def _split_by_slices(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, parts = op.operands[0], [facts.tensor(value) for value in op.results]
    if not (data and (x := facts.tensor(data)) and all(parts)):
        return None
    axis: int = op.attributes.get("axis", 0) % x.rank
    counts = [part.shape[axis] for part in parts if part]
    starts = [sum(counts[:index]) for index in range(len(counts) + 1)]
    if not sizes.can_compute([*x.shape, *counts, *starts], op):
        return None
    return [sizes.sliced(data, x.shape, axis, *run) for run in zip(starts, counts, strict=False)]


def split_behind(op: Op) -> Op | None:
    """The SplitToSequence from which this SequenceAt reads, if it reads from one."""
    source = op.operands[0].defining_op if op.operands[0] else None
    return source if source and source.name == "onnx.SplitToSequence" else None


def _piece_by_slice(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    if (split := split_behind(op)) is None:
        return None
    data, lengths = (*split.operands, None)[:2]
    x, y, position = facts.tensor(data), facts.tensor(op.results[0]), facts.integers(op.operands[1])
    chunks = facts.contents(lengths) if lengths else (1,)
    if not (data and x and y and position and chunks):
        return None
    axis, is_listed = (
        split.attributes.get("axis", 0) % x.rank,
        getattr(facts.tensor(lengths), "rank", 0),
    )
    if y.rank < x.rank:
        return [sizes.op("Gather", data, sizes.scalar(position[0]), axis=axis)]
    start = sum(chunks[: position[0]]) if is_listed else chunks[0] * position[0]
    if (position[0] < 0 and not is_listed) or not sizes.can_compute(
        [*x.shape, *y.shape, start], op
    ):
        return None
    return [sizes.sliced(data, x.shape, axis, start, y.shape[axis])]


def _top_of_most(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    """Take as many as may ever be wanted, from an axis with that many losers at its end."""
    data, y = op.operands[0], facts.tensor(op.results[0])
    x = facts.tensor(data)
    if not (data and x and y and x.dtype.is_float and sizes.can_compute(x.shape + y.shape, op)):
        return None
    axis: int = op.attributes.get("axis", -1) % x.rank
    if not isinstance(most := facts.upper_bound(y.shape[axis], op), int) or not most:
        return None
    if varies([x.shape[axis]]):
        worst = sizes.ops.constant([-inf if op.attributes.get("largest", 1) else inf], [], x.dtype)
        data = filled_out(data, x, axis, (0, most), worst, sizes)
    top = sizes.ops.build.op(op.name, data, sizes.tensor(most), results=2, **op.attributes)
    shape = with_size(y.shape, axis, most)
    return [sizes.sliced(value, shape, axis, 0, y.shape[axis]) for value in top]


BOUND_SLICE = Remedy(_bounded, "slices bounded")
SLICE_SPLIT = Remedy(_split_by_slices, "splits made slices")
SLICE_PIECE = Remedy(_piece_by_slice, "sequence items made slices")
BOUND_TOP_K = Remedy(_top_of_most, "top-k bounded")

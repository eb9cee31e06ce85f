"""One tensor from the items of an array."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Dim, UndecidedError, eq, negate, select, substitute, symbol, total
from infer_rules import (
    Context,
    DType,
    Shape,
    ShapeError,
    Tensor,
    TensorArray,
    Unknown,
    axis_of,
    onnx,
    paddle,
    replaced,
    same_shape,
)
from infer_rules.array.items import sizes_of
from infer_rules.core.contents import is_small
from infer_rules.core.fitting import is_empty
from infer_rules.core.values import POSITION, varies
from infer_rules.layout.concat import common_rank, concatenated, onnx_concat, stacked

_ALIKE = "the items of the array have one shape"


def _tensors(ctx: Context, array: TensorArray) -> Sequence[Tensor]:
    """The exact items, or none if there is only an element. All have a known rank."""
    ctx.require(array.length >= 1, "the array has an item to join")
    for item in array.items or [array.element]:
        if item is None:
            raise ShapeError("it requires that the array has an item to join")
        if type(item) is Unknown:
            raise UndecidedError(item.cause)
    return [item for item in array.items or () if isinstance(item, Tensor)]


def _at(size: Dim, position: Dim) -> Dim:
    return substitute(size, {str(POSITION): position})


def _sum(ctx: Context, size: Dim, length: Dim) -> Dim:
    """The sum over all positions. It is shortest for a size that is linear but for the ends."""
    if not varies(size):
        return size * length
    ahead = symbol("@ahead")
    last = _at(size, length - 1)
    for start in 0, 1:
        # From `start` on, and short of the last: written so that the algebra sees both bounds.
        for inside in _at(size, start + ahead), _at(size, length - 2 - ahead):
            slope = substitute(inside, {"@ahead": ahead + 1}) - inside
            edge = substitute(inside, {"@ahead": 0})
            if not any(map(varies, (slope, edge, last, _at(size, 0)))):
                count = length - 1 - start
                found = total([count * edge, count * (count - 1) // 2 * slope, last])
                if not start:
                    return found
                return select(length >= 2, found + _at(size, 0), last)
    from constraints.queries import summation

    summed = None if varies(_at(size, length)) else summation(size, POSITION, length)
    if summed is not None and not varies(summed):
        return summed
    return ctx.fresh("total", "the sum of the sizes of an array's items")


def _first_item(ctx: Context, array: TensorArray, skipped: int | None) -> tuple[Shape, Shape]:
    """The element's sizes, and the first item's on all axes but one."""
    assert array.element is not None
    sizes = sizes_of(array.element) or ()
    first = [_at(size, 0) for size in sizes]
    for axis, size in enumerate(first):
        if axis != skipped and varies(size):
            first[axis] = ctx.fresh("size", "a size that the items of an array share")
    return sizes, tuple(first)


@onnx(
    "ConcatFromSequence", "(TensorArray input_sequence, int axis, bool new_axis = false)", since=11
)
def concat_from_sequence(
    ctx: Context, input_sequence: TensorArray, axis: int, new_axis: bool
) -> Tensor:
    array = input_sequence
    if items := _tensors(ctx, array):
        axis = axis_of(axis, common_rank(items) + new_axis)
        if new_axis:
            items = [x.reshaped((*x.shape[:axis], 1, *x.shape[axis:])) for x in items]
        return onnx_concat(ctx, items, axis)
    assert isinstance(array.element, Tensor | Unknown) and array.element.dtype
    axis = axis_of(axis, len(sizes_of(array.element) or ()) + new_axis)
    sizes, first = _first_item(ctx, array, None if new_axis else axis)
    shared = [i for i, size in enumerate(sizes) if varies(size) and (new_axis or i != axis)]
    last = [_at(size, array.length - 1) for size in sizes]
    if ctx.exact:  # The first item may be empty, and then a later one gives these sizes.
        for i in shared:
            first = replaced(first, i, ctx.fresh("size", "a size that the filled items share"))
    elif any(not varies(_at(sizes[i], 0)) for i in shared):
        # onnxruntime takes these sizes from the first item that has elements, and checks no other.
        filled = negate(is_empty([size for size in first if not varies(size)]))
        ctx.assume(filled, "the first of the joined items is not empty")
        if not any(map(varies, last)):
            for i in shared:
                ctx.require(is_empty(last) | eq(first[i], last[i]), _ALIKE)
    if new_axis:
        return Tensor((*first[:axis], array.length, *first[axis:]), array.element.dtype)
    return Tensor(replaced(first, axis, _sum(ctx, sizes[axis], array.length)), array.element.dtype)


@paddle(
    "array_to_tensor",
    "(TensorArray x, int axis = 0, bool use_stack = false) -> Tensor(out), Tensor(out_index)",
)
def array_to_tensor(
    ctx: Context, x: TensorArray, axis: int, use_stack: bool
) -> tuple[Tensor, Tensor]:
    """Paddle wants the items to agree even on the joined axis."""
    if items := _tensors(ctx, x):
        shape = items[0].shape
        for item in items:
            shape = same_shape(ctx, shape, item.shape, _ALIKE)
        if use_stack:
            joined = stacked(ctx, items, axis)
        else:
            joined = concatenated(ctx, items, axis_of(axis, len(shape)))
    else:
        sizes, shape = _first_item(ctx, x, None)
        for size, first in zip(sizes, shape, strict=True):
            if not varies(last := _at(size, x.length - 1)):
                ctx.require_equal(first, last, _ALIKE)
        assert isinstance(x.element, Tensor | Unknown) and x.element.dtype
        at = axis_of(axis, len(shape) + use_stack)
        along = (x.length, *shape[at : at + 1]) if use_stack else (x.length * shape[at],)
        joined = Tensor(replaced(shape, at, *along), x.element.dtype)
    counts = (x.length,)
    written = is_small(counts) and 0 <= axis < len(shape)  # elsewhere Paddle reads past the shape
    data = [shape[axis]] * counts[0] if written and isinstance(counts[0], int) else None
    return joined, Tensor(counts, DType.INT32, data)

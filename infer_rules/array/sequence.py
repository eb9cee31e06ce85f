"""ONNX's sequences."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import prod

from constraints import Dim, DimExpr, ceildiv, divisible, eq, select, total
from infer_rules import (
    Context,
    DType,
    Item,
    Shape,
    ShapeOrData,
    Tensor,
    TensorArray,
    Unknown,
    axis_of,
    onnx,
    replaced,
)
from infer_rules.array.items import array_of, erased, from_front, inserted, listed, opened, read
from infer_rules.core.contents import is_small
from infer_rules.core.values import ANY_SIZE, POSITION, element_with

_RESULT = "-> TensorArray"


@onnx("SequenceEmpty", f"(DataType dtype = float32) {_RESULT}", since=11)
def sequence_empty(ctx: Context, dtype: DType | None) -> TensorArray:
    return TensorArray(dtype, ())


@onnx("SequenceConstruct", f"(Tensor[] inputs) {_RESULT}", since=11, takes_unknown=True)
def sequence_construct(ctx: Context, inputs: Sequence[Tensor | Unknown]) -> TensorArray:
    return listed(inputs[0].dtype, inputs)


@onnx("SequenceLength", "(TensorArray input_sequence)", since=11, takes_unknown=True)
def sequence_length(ctx: Context, input_sequence: TensorArray | Unknown) -> Tensor:
    return Tensor((), DType.INT64, [opened(ctx, input_sequence).length])


@onnx("SequenceAt", "(TensorArray input_sequence, Scalar(int) position)", since=11)
def sequence_at(ctx: Context, input_sequence: TensorArray, position: Dim) -> ShapeOrData:
    length = input_sequence.length
    return read(ctx, input_sequence, from_front(ctx, position, length, length - 1))


@onnx(
    "SequenceInsert",
    f"(TensorArray input_sequence, Tensor tensor, Scalar(int) position = none) {_RESULT}",
    since=11,
    takes_unknown=True,
)
def sequence_insert(
    ctx: Context,
    input_sequence: TensorArray | Unknown,
    tensor: Tensor | Unknown,
    position: Dim | None,
) -> TensorArray:
    array = opened(ctx, input_sequence)
    length = array.length
    at = length if position is None else from_front(ctx, position, length, length)
    return inserted(array, at, tensor)


@onnx(
    "SequenceErase", f"(TensorArray input_sequence, Scalar(int) position = -1) {_RESULT}", since=11
)
def sequence_erase(ctx: Context, input_sequence: TensorArray, position: Dim) -> TensorArray:
    length = input_sequence.length
    return erased(input_sequence, from_front(ctx, position, length, length - 1))


@onnx(
    "SplitToSequence",
    f"(Tensor input, Tensor split = none, int axis = 0, bool keepdims = true) {_RESULT}",
    since=11,
)
def split_to_sequence(
    ctx: Context, input: Tensor, split: Tensor | None, axis: int, keepdims: bool
) -> TensorArray:
    axis = axis_of(axis, input.rank)
    size = input.shape[axis]

    def pieces(count: Dim, *sizes: Dim) -> TensorArray:
        element = element_with(replaced(input.shape, axis, *sizes), input.dtype)
        if not isinstance(element, Tensor):
            return array_of(input.dtype, count, element)
        if isinstance(count, int) and input.data:
            return listed(input.dtype, _cut(input, axis, [element.shape] * count))
        return array_of(input.dtype, count, _filled_alike(input, element.shape))

    if split is not None and split.shape == (0,):  # onnxruntime takes this as no split
        split = None
    if split is not None and split.ranked(0, 1):
        if split.data is None:
            (count,) = split.shape
            ctx.assume((count >= 1) | (size <= 0), "the list of sizes is not empty")
            if (each := _only_number(split)) is None:
                return pieces(count, ANY_SIZE)
            ctx.require((count <= 0) | (each >= 0), "no piece has a negative size")
            ctx.require(eq(count * each, size), "the pieces add up to the axis")
            return pieces(count, each)
        sizes = [_number(ctx, item) for item in split.data]
        for each in sizes:
            ctx.require(each >= 0, "no piece has a negative size")
        ctx.require_equal(total(sizes), size, "the pieces add up to the axis")
        return listed(
            input.dtype, _cut(input, axis, [replaced(input.shape, axis, n) for n in sizes])
        )
    chunk = 1 if split is None else _number(ctx, split.data[0] if split.data else None)
    ctx.require(chunk >= 1, "the pieces are not empty")
    count = ceildiv(size, chunk)
    if not keepdims:
        # The specification ignores `keepdims` beside `split`. onnxruntime drops the axis anyway.
        ctx.require((chunk <= 1) | (size <= 1) | eq(input.numel, 0), "a dropped axis has size 1")
        return pieces(count)
    if divisible(size, chunk) is True:
        return pieces(count, chunk)
    return pieces(count, select(count - 1 <= POSITION, size - chunk * (count - 1), chunk))


def _only_number(x: Tensor) -> Dim | None:
    """The number that fills an integer tensor of any size, if just one does."""
    return x.extremes[0] if x.extremes and x.extremes[0] == x.extremes[1] else None


def _filled_alike(x: Tensor, shape: Shape) -> Tensor:
    """Any part of x that has this shape."""
    if (number := _only_number(x)) is None:
        return Tensor(shape, x.dtype)
    return Tensor(shape, x.dtype, [number] * prod(shape) if is_small(shape) else None, x.extremes)


def _cut(x: Tensor, axis: int, shapes: Sequence[Shape]) -> list[Tensor]:
    """The pieces in order. Those that are cut along the first axis keep their contents."""
    small = [shape for shape in shapes if is_small(shape)]
    if x.data is None or axis or len(small) < len(shapes):
        return [_filled_alike(x, shape) for shape in shapes]
    ends = [0, *accumulate(map(prod, small))]
    if ends[-1] != len(x.data):
        return [Tensor(shape, x.dtype) for shape in shapes]
    cuts = zip(shapes, pairwise(ends), strict=True)
    return [Tensor(shape, x.dtype, x.data[start:end]) for shape, (start, end) in cuts]


def _number(ctx: Context, item: Item) -> Dim:
    if isinstance(item, int | DimExpr):
        return item
    return ctx.fresh("piece", "the size of a piece of a split")

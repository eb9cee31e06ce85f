"""Split and unbind: cut a tensor into pieces along one axis."""

from collections.abc import Sequence
from itertools import accumulate

from constraints import Cond, Dim, UndecidedError, all_of, ceildiv, eq, implies, select, total
from infer_rules import (
    Context,
    ModelError,
    Shape,
    Tensor,
    Trait,
    axis_of,
    known,
    onnx,
    paddle,
    replaced,
)
from infer_rules.indexing.progression import Progression, progression
from infer_rules.layout.axes import marked, size_at, with_size
from infer_rules.layout.elements import some_moved
from infer_rules.layout.reshape import may_be_marker

MAX_PIECES = 65_536

_ADD_UP = "the pieces add up to the size of the axis"


def _piece(x: Tensor, axis: int, start: int, length: Dim) -> Tensor:
    shape = replaced(x.shape, axis, length)
    return some_moved(x, shape, lambda at: (*at[:axis], at[axis] + start, *at[axis + 1 :]))


def pieces(x: Tensor, axis: int, lengths: Sequence[Dim]) -> list[Tensor]:
    """Consecutive pieces of these lengths. The axis counts from the front."""
    if x.data is None and x.extremes is None:
        made = {n: Tensor(replaced(x.shape, axis, n), x.dtype) for n in set(lengths)}
        return [made[length] for length in lengths]
    if isinstance(x, Progression):
        starts = accumulate(lengths, initial=0)
        return [
            progression(replaced(x.shape, axis, n), x.dtype, x.first + at * x.steps[axis], x.steps)
            for n, at in zip(lengths, starts, strict=False)
        ]
    if not all(isinstance(length, int) for length in lengths):
        x = Tensor(x.shape, x.dtype, None, x.extremes)
    found, start = [], 0
    for length in lengths:
        found.append(_piece(x, axis, start, length))
        start += length if isinstance(length, int) else 0
    return found


def _count(count: int) -> int:
    if count > MAX_PIECES:
        raise UndecidedError(f"it makes {count} pieces, and the limit is {MAX_PIECES}")
    return count


def _even_lengths(ctx: Context, size: Dim, count: int) -> list[Dim]:
    if count < 1:
        raise ModelError(f"it cannot make {count} pieces")
    ctx.require(eq(size % count, 0), f"the axis divides into {count} equal pieces")
    return [size // count] * _count(count)


def _paddle_lengths(ctx: Context, size: Dim, sections: Shape) -> list[Dim]:
    if size == 0:
        return [0] * len(sections)
    whole = total(sections)
    rests: list[Cond] = [n == -1 or (may_be_marker(n) and eq(n, -1)) for n in sections]
    whole_is_given = all_of(n >= 0 for n in sections)
    lengths = [
        select(is_rest, size - whole - 1, n) for is_rest, n in zip(rests, sections, strict=True)
    ]
    if sections != (-1,):
        # Paddle makes every piece of an empty axis empty, whatever the sections say.
        unchanged = all_of(eq(n, 0) for n in lengths)
        ctx.assume((size >= 1) | unchanged, "an empty axis is cut into empty pieces only")
    for length, is_rest in zip(lengths, rests, strict=True):
        ctx.require(length >= 0, "no piece has a negative size")
        ctx.require(implies(is_rest, (length >= 1) | (size <= 0)), "something is left for -1")
    ctx.require(total(select(is_rest, 1, 0) for is_rest in rests) <= 1, "only one section is -1")
    ctx.require(implies(whole_is_given, eq(whole, size)), _ADD_UP)
    return lengths


def _paddle_pieces(x: Tensor, marks: list[Cond], lengths: list[Dim]) -> list[Tensor]:
    for axis, mark in enumerate(marks):
        if mark is True:
            return pieces(x, axis, lengths)
    return [Tensor(with_size(x.shape, marks, length), x.dtype) for length in lengths]


@paddle("split", "(Tensor x, IntArray sections, Scalar(int) axis) -> Tensor[]", traits=Trait.PURE)
def paddle_split(ctx: Context, x: Tensor, sections: Shape, axis: Dim) -> list[Tensor]:
    marks = marked(ctx, (axis,), x.rank)
    return _paddle_pieces(x, marks, _paddle_lengths(ctx, size_at(x.shape, marks), sections))


@paddle("split_with_num", "(Tensor x, int num, Scalar(int) axis) -> Tensor[]")
def paddle_split_with_num(ctx: Context, x: Tensor, num: int, axis: Dim) -> list[Tensor]:
    marks = marked(ctx, (axis,), x.rank)
    return _paddle_pieces(x, marks, _even_lengths(ctx, size_at(x.shape, marks), num))


@onnx(
    "Split",
    "(Tensor input, IntArray split = {}, int axis = 0, int num_outputs = none) -> Tensor[]",
    traits=Trait.PURE,
)
def onnx_split(
    ctx: Context, input: Tensor, split: Shape, axis: int, num_outputs: int | None
) -> list[Tensor]:
    axis = axis_of(axis, input.rank)
    size, count = input.shape[axis], ctx.result_count
    wanted = len(split) or (count if num_outputs is None else num_outputs)
    if wanted != count or count < 1:
        raise ModelError(f"it makes {wanted} pieces, and has {count} results")
    if split:
        for length in split:
            ctx.require(length >= 0, "no piece has a negative size")
        ctx.require_equal(total(split), size, _ADD_UP)
        return pieces(input, axis, split)
    if num_outputs is None:
        return pieces(input, axis, _even_lengths(ctx, size, count))
    length = ceildiv(size, count)
    last = size - (count - 1) * length
    ctx.require(last >= 0, "the pieces before the last fit in the axis")
    return pieces(input, axis, [*[length] * (count - 1), last])


def _layers(x: Tensor, axis: int, count: int) -> list[Tensor]:
    shape = replaced(x.shape, axis)
    return [piece.reshaped(shape) for piece in pieces(x, axis, [1] * _count(count))]


@paddle("unbind", "(Tensor input, int axis = 0) -> Tensor[]")
def paddle_unbind(ctx: Context, input: Tensor, axis: int) -> list[Tensor]:
    axis = axis_of(axis, input.rank)
    return _layers(input, axis, known(input.shape[axis], "the number of pieces"))


@paddle("unstack", "(Tensor x, int axis = 0, int num = 0) -> Tensor[]")
def paddle_unstack(ctx: Context, x: Tensor, axis: int, num: int) -> list[Tensor]:
    axis = axis_of(axis, x.rank)
    ctx.require_equal(x.shape[axis], num, "the axis has one layer for each result")
    return _layers(x, axis, num)

"""Split and unbind: cut a tensor into pieces along one axis."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from constraints import (
    Cond,
    Dim,
    UndecidedError,
    all_of,
    ceildiv,
    eq,
    implies,
    maximum,
    minimum,
    select,
    total,
)
from infer_rules import (
    Context,
    ModelError,
    Shape,
    Tensor,
    TensorArray,
    Trait,
    aten,
    axis_of,
    known,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.arguments import CONVERTERS
from infer_rules.core.values import POSITION, element_with
from infer_rules.indexing.progression import Progression, progression
from infer_rules.indexing.slice import aten_slice
from infer_rules.layout.axes import marked, size_at, with_size
from infer_rules.layout.elements import drawn_from, some_moved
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


_VIEWS = Trait.PURE | Trait.VIEW
_MAX_CHUNKS = 16  # up to this many, their number is a plain choice


def _runs(x: Tensor, axis: int, count: Dim, length: Dim) -> TensorArray:
    """Pieces of one length, of which the last may be shorter. Their number may depend on sizes."""
    size = x.shape[axis]
    if isinstance(count, int):
        lengths = [*[length] * (_count(count) - 1), size - (count - 1) * length]
        return TensorArray(x.dtype, pieces(x, axis, lengths))
    is_even = count * length == size
    each = length if is_even else minimum(length, size - POSITION * length)
    return TensorArray(x.dtype, None, count, element_with(replaced(x.shape, axis, each), x.dtype))


@aten(
    "split.Tensor split_copy.Tensor unsafe_split.Tensor",
    "(Tensor self, Scalar(int) split_size, int dim = 0) -> Tensor[]",
    traits=_VIEWS,
)
def aten_split(ctx: Context, self: Tensor, split_size: Dim, dim: int) -> TensorArray:
    axis = axis_of(dim, self.rank)
    size = self.shape[axis]
    ctx.require(split_size >= 0, "no piece has a negative size")
    ctx.require((split_size >= 1) | eq(size, 0), "only an empty axis has empty pieces")
    return _runs(self, axis, maximum(ceildiv(size, maximum(split_size, 1)), 1), split_size)


@aten("chunk unsafe_chunk", "(Tensor self, int chunks, int dim = 0) -> Tensor[]", traits=_VIEWS)
def aten_chunk(ctx: Context, self: Tensor, chunks: int, dim: int) -> TensorArray:
    """Rounding up their length may leave fewer pieces than asked for."""
    axis = axis_of(dim, self.rank)
    ctx.require(chunks >= 1, "it makes at least one piece")
    size = self.shape[axis]
    length = ceildiv(size, chunks)
    count: Dim = chunks
    if length * chunks != size and (isinstance(size, int) or chunks > _MAX_CHUNKS):
        count = select(size >= 1, ceildiv(size, maximum(length, 1)), chunks)
    elif length * chunks != size:
        count = 1
        for before in range(1, chunks):
            count = select((before * length < size) | eq(size, 0), before + 1, count)
    return _runs(self, axis, count, length)


@aten(
    "split_with_sizes split_with_sizes_copy unsafe_split_with_sizes",
    "(Tensor self, IntArray split_sizes, int dim = 0) -> Tensor[]",
    traits=_VIEWS,
)
def aten_split_with_sizes(ctx: Context, self: Tensor, split_sizes: Shape, dim: int) -> list[Tensor]:
    axis = axis_of(dim, self.rank)
    for length in split_sizes:
        ctx.require(length >= 0, "no piece has a negative size")
    ctx.require_equal(total(split_sizes), self.shape[axis], _ADD_UP)
    return pieces(self, axis, split_sizes)


@aten("split.sizes", "(Tensor self, IntArray split_size, int dim = 0) -> Tensor[]", traits=_VIEWS)
def aten_split_sizes(ctx: Context, self: Tensor, split_size: Shape, dim: int) -> list[Tensor]:
    return aten_split_with_sizes(ctx, self, split_size, dim)


@aten("unbind.int unbind_copy.int", "(Tensor self, int dim = 0) -> Tensor[]", traits=_VIEWS)
def aten_unbind(ctx: Context, self: Tensor, dim: int) -> TensorArray:
    axis = axis_of(dim, self.rank)
    if isinstance(count := self.shape[axis], int):
        return TensorArray(self.dtype, _layers(self, axis, count))
    return TensorArray(self.dtype, None, count, drawn_from(self, replaced(self.shape, axis)))


@aten(
    "tensor_split.sections",
    "(Tensor self, Scalar(int) sections, int dim = 0) -> Tensor[]",
    traits=_VIEWS,
)
def aten_split_evenly(ctx: Context, self: Tensor, sections: Dim, dim: int) -> TensorArray:
    """The first pieces are longer by one."""
    axis = axis_of(dim, self.rank)
    size = self.shape[axis]
    ctx.require(sections >= 1, "it makes at least one piece")
    if isinstance(sections, int):
        lengths = [ceildiv(size - place, sections) for place in range(_count(sections))]
        return TensorArray(self.dtype, pieces(self, axis, lengths))
    shape = replaced(self.shape, axis, ceildiv(size - POSITION, sections))
    return TensorArray(self.dtype, None, sections, element_with(shape, self.dtype))


@aten(
    "tensor_split.indices",
    "(Tensor self, IntArray indices, int dim = 0) -> Tensor[]",
    traits=_VIEWS,
)
def aten_split_at(ctx: Context, self: Tensor, indices: Shape, dim: int) -> list[Tensor]:
    bounds = pairwise([None, *indices, None])
    parts = [aten_slice(ctx, self, dim, start, end, 1) for start, end in bounds]
    ctx.copies, ctx.derivation = False, None  # they would speak of single slices
    return parts


def _bind_along(name: str, axis: int) -> None:
    def along(x: Tensor) -> int:
        """`hsplit` cuts a vector along its only axis."""
        rank = len(x.ranked_at_least(1 if name == "hsplit" else max(axis + 1, 2)))
        return min(axis, rank - 1)

    @aten(f"{name}.int", "(Tensor self, int sections) -> Tensor[]", traits=_VIEWS)
    def evenly(ctx: Context, self: Tensor, sections: int) -> list[Tensor]:
        return pieces(self, along(self), _even_lengths(ctx, self.shape[along(self)], sections))

    @aten(f"{name}.array", "(Tensor self, IntArray indices) -> Tensor[]", traits=_VIEWS)
    def at(ctx: Context, self: Tensor, indices: Shape) -> list[Tensor]:
        return aten_split_at(ctx, self, indices, along(self))


for _axis, _name in enumerate(("vsplit", "hsplit", "dsplit")):
    _bind_along(_name, _axis)


@aten(
    "tensor_split.tensor_indices_or_sections",
    "(Tensor self, Tensor tensor_indices_or_sections, int dim = 0) -> Tensor[]",
    traits=Trait.CHECKS_CONTENTS | Trait.VIEW,
)
def aten_split_by_tensor(
    ctx: Context, self: Tensor, tensor_indices_or_sections: Tensor, dim: int
) -> TensorArray | list[Tensor]:
    numbers = CONVERTERS["IntArray"](ctx, tensor_indices_or_sections, "place")
    assert isinstance(numbers, tuple)
    if tensor_indices_or_sections.ranked(0, 1):
        return aten_split_at(ctx, self, numbers, dim)
    return aten_split_evenly(ctx, self, numbers[0], dim)

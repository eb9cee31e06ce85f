"""Diagonals: take one out of a matrix, put one in, or sum it."""

from math import prod

from constraints import Dim, maximum, minimum
from infer_rules import (
    Context,
    DType,
    Shape,
    Tensor,
    Trait,
    aten,
    axes_of,
    paddle,
    reduced,
    same_shape,
)
from infer_rules.core.contents import Index
from infer_rules.layout.elements import some_moved


def diagonal_length(rows: Dim, columns: Dim, offset: int) -> Dim:
    return maximum(minimum(rows + min(offset, 0), columns - max(offset, 0)), 0)


def _diagonal(x: Tensor, offset: int, axis1: int, axis2: int) -> Tensor:
    first, second = axes = axes_of((axis1, axis2), len(x.ranked_at_least(2)))
    length = diagonal_length(x.shape[first], x.shape[second], offset)

    def source(index: Index) -> list[int]:
        *places, at = index
        for axis, place in sorted([(first, at - min(offset, 0)), (second, at + max(offset, 0))]):
            places.insert(axis, place)
        return places

    return some_moved(x, (*reduced(x.shape, axes, False), length), source)


def _embedded(shape: Shape, offset: int, dim1: int, dim2: int) -> Shape:
    *sizes, length = shape
    for axis in sorted(axes_of((dim1, dim2), len(shape) + 1)):
        sizes.insert(axis, length + abs(offset))
    return tuple(sizes)


@paddle("diagonal", "(Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)")
def paddle_diagonal(ctx: Context, x: Tensor, offset: int, axis1: int, axis2: int) -> Tensor:
    return _diagonal(x, offset, axis1, axis2)


@paddle("trace", "(Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)")
def paddle_trace(ctx: Context, x: Tensor, axis1: int, axis2: int) -> Tensor:
    axes = axes_of((axis1, axis2), len(x.ranked_at_least(2)))
    return Tensor(reduced(x.shape, axes, False), x.dtype)


@paddle("diag", "(Tensor x, int offset = 0, float padding_value = 0.0)")
def paddle_diag(ctx: Context, x: Tensor, offset: int) -> Tensor:
    if len(x.ranked(0, 1, 2)) == 2:
        return _diagonal(x, offset, 0, 1)
    return Tensor(_embedded((x.numel,), offset, 0, 1), x.dtype)


@paddle("diag_embed", "(Tensor input, int offset = 0, int dim1 = -2, int dim2 = -1)")
def paddle_diag_embed(ctx: Context, input: Tensor, offset: int, dim1: int, dim2: int) -> Tensor:
    return Tensor(_embedded(input.ranked_at_least(1), offset, dim1, dim2), input.dtype)


@paddle(
    "fill_diagonal",
    "(Tensor x, float value = 0, int offset = 0, bool wrap = false)",
)
def paddle_fill_diagonal(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@paddle(
    "fill_diagonal_tensor",
    "(Tensor x, Tensor y, int64_t offset = 0, int dim1 = 0, int dim2 = 1)",
)
def paddle_fill_diagonal_tensor(
    ctx: Context, x: Tensor, y: Tensor, offset: int, dim1: int, dim2: int
) -> Tensor:
    *batch, length = _diagonal(x.like(), offset, dim1, dim2).shape
    *rows, given = y.ranked_at_least(1)
    ctx.require_equal(given, length, "y is as long as the diagonal")
    ctx.require_equal(prod(rows), prod(batch), "y has a row for each diagonal")
    return x.like()


_PLANE = "int offset = 0, int dim1 = 0, int dim2 = 1"
_LAST_PLANE = "int offset = 0, int dim1 = -2, int dim2 = -1"


@aten("diagonal diagonal_copy", f"(Tensor self, {_PLANE})", traits=Trait.PURE | Trait.VIEW)
def aten_diagonal(ctx: Context, self: Tensor, offset: int, dim1: int, dim2: int) -> Tensor:
    return _diagonal(self, offset, dim1, dim2)


@aten("linalg_diagonal", f"(Tensor A, {_LAST_PLANE})", traits=Trait.PURE | Trait.VIEW)
def aten_linalg_diagonal(ctx: Context, A: Tensor, offset: int, dim1: int, dim2: int) -> Tensor:
    return _diagonal(A, offset, dim1, dim2)


@aten("diagonal_scatter", f"(Tensor self, Tensor src, {_PLANE})", traits=Trait.PURE)
def aten_diagonal_scatter(
    ctx: Context, self: Tensor, src: Tensor, offset: int, dim1: int, dim2: int
) -> Tensor:
    part = _diagonal(self.like(), offset, dim1, dim2)
    same_shape(ctx, src.shape, part.shape, "the source has the shape of the diagonal")
    return self.like()


@aten("diag_embed", f"(Tensor self, {_LAST_PLANE})", traits=Trait.PURE)
def aten_diag_embed(ctx: Context, self: Tensor, offset: int, dim1: int, dim2: int) -> Tensor:
    return paddle_diag_embed(ctx, self, offset, dim1, dim2)


@aten("diag", "(Tensor self, int diagonal = 0)", traits=Trait.PURE)
def aten_diag(ctx: Context, self: Tensor, diagonal: int) -> Tensor:
    self.ranked(1, 2)
    return paddle_diag(ctx, self, diagonal)


@aten("diagflat", "(Tensor self, int offset = 0)", traits=Trait.PURE)
def aten_diagflat(ctx: Context, self: Tensor, offset: int) -> Tensor:
    return Tensor(_embedded((self.numel,), offset, 0, 1), self.dtype)


@aten("trace", "(Tensor self)", traits=Trait.PURE)
def aten_trace(ctx: Context, self: Tensor) -> Tensor:
    self.ranked(2)
    return Tensor((), DType.INT64 if self.dtype.is_integer else self.dtype)


@aten("fill_diagonal_", "(Tensor self, Number fill_value, bool wrap = false)")
def aten_fill_diagonal(ctx: Context, self: Tensor) -> Tensor:
    if len(self.ranked_at_least(2)) > 2:
        same_shape(ctx, self.shape[1:], self.shape[:-1], "all axes have one size")
    return self.like()

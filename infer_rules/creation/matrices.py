"""Identity matrices, the positions of a triangle, and coordinate grids."""

from __future__ import annotations

from math import prod

from constraints import Dim, eq, select
from infer_rules import Context, DType, ModelError, Shape, Tensor, onnx, paddle
from infer_rules.core.contents import indices, is_small, picked
from infer_rules.creation.fill import requested
from infer_rules.elementwise.cast import scalar_as


def identity(ctx: Context, shape: Shape, dtype: DType, offset: int = 0) -> Tensor:
    if not is_small(shape):
        return Tensor(shape, dtype)
    zero_and_one = scalar_as(ctx, 0, dtype), scalar_as(ctx, 1, dtype)
    return Tensor(shape, dtype, [zero_and_one[j - i == offset] for i, j in indices(shape)])


@onnx("EyeLike", "(Tensor x, DataType dtype = none, int k = 0)", since=9)
def onnx_eye_like(ctx: Context, x: Tensor, dtype: DType | None, k: int) -> Tensor:
    return identity(ctx, x.ranked(2), dtype or x.dtype, k)


@paddle(
    "eye",
    "(Scalar(int) num_rows, Scalar(int) num_columns, DataType dtype = float32, Place place = none)",
)
def paddle_eye(ctx: Context, num_rows: Dim, num_columns: Dim, dtype: DType | None) -> Tensor:
    result = requested(ctx, (num_rows, select(eq(num_columns, -1), num_rows, num_columns)), dtype)
    return identity(ctx, result.shape, result.dtype)


def _below(ctx: Context, rows: int, columns: int, offset: int) -> int:
    """How many positions lie on or below a diagonal: a triangle, less what sticks out of it."""
    ctx.assume(rows >= 0 and columns >= 0, "no size is negative")
    if offset >= columns:  # Paddle counts a full first row even where there is none
        rows = max(rows, 1)

    def triangle(side: int) -> int:
        return max(side, 0) * (side + 1) // 2

    whole, above = rows + offset, offset
    return triangle(whole) - triangle(above) - triangle(whole - columns) + triangle(above - columns)


@paddle("tril_indices", "(int rows, int cols, int offset, DataType dtype, Place place = none)")
def paddle_tril_indices(
    ctx: Context, rows: int, cols: int, offset: int, dtype: DType | None
) -> Tensor:
    return Tensor((2, _below(ctx, rows, cols, offset)), dtype or DType.INT64)


@paddle("triu_indices", "(int row, int col, int offset, DataType dtype, Place place = none)")
def paddle_triu_indices(
    ctx: Context, row: int, col: int, offset: int, dtype: DType | None
) -> Tensor:
    count = row * col - _below(ctx, row, col, offset - 1)
    ctx.require(count >= 0, "there is a row, if the diagonal lies past the last column")
    return Tensor((2, count), dtype or DType.INT64)


@paddle("meshgrid", "(Tensor[] inputs) -> Tensor[](out)")
def paddle_meshgrid(ctx: Context, inputs: tuple[Tensor, ...]) -> list[Tensor]:
    if not inputs:
        raise ModelError("it has no coordinates")
    shape = tuple([prod(x.ranked(0, 1)) for x in inputs])
    return [_coordinates(x.reshaped([shape[i]]), shape, i) for i, x in enumerate(inputs)]


def _coordinates(x: Tensor, shape: Shape, axis: int) -> Tensor:
    return Tensor(shape, x.dtype, picked(x, shape, lambda index: [index[axis]]).data, x.extremes)

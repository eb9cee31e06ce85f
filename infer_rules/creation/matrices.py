"""Identity matrices, the positions of a triangle, and coordinate grids."""

from __future__ import annotations

from math import factorial, prod

from constraints import Dim, UndecidedError, eq, select, total
from infer_rules import (
    Context,
    DType,
    ModelError,
    Shape,
    Tensor,
    Trait,
    aten,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.contents import indices, is_small
from infer_rules.creation.fill import requested, require_sizes
from infer_rules.elementwise.cast import scalar_as
from infer_rules.elementwise.promotion import result_type
from infer_rules.layout.concat import stacked
from infer_rules.layout.expand import expanded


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


def _on_or_below(rows: int, columns: int, offset: int) -> int:
    """How many positions lie on or below a diagonal: a triangle, less what sticks out of it."""

    def triangle(side: int) -> int:
        return max(side, 0) * (side + 1) // 2

    whole, above = rows + offset, offset
    return triangle(whole) - triangle(above) - triangle(whole - columns) + triangle(above - columns)


def _below(ctx: Context, rows: int, columns: int, offset: int) -> int:
    """Paddle counts a full first row even where there is none."""
    ctx.assume(rows >= 0 and columns >= 0, "no size is negative")
    return _on_or_below(max(rows, 1) if offset >= columns else rows, columns, offset)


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
    return [_coordinates(x, shape, i) for i, x in enumerate(inputs)]


def _coordinates(x: Tensor, shape: Shape, axis: int) -> Tensor:
    return expanded(x.reshaped(replaced((1,) * len(shape), axis, shape[axis])), shape)


@aten("eye", "(Scalar(int) n, DataType dtype = none)", traits=Trait.PURE)
@aten("eye.m", "(Scalar(int) n, Scalar(int) m, DataType dtype = none)", traits=Trait.PURE)
def aten_eye(ctx: Context, n: Dim, dtype: DType | None, m: Dim | None = None) -> Tensor:
    result = requested(ctx, (n, n if m is None else m), dtype)
    return identity(ctx, result.shape, result.dtype)


_TRIANGLE = "(int row, int col, int offset = 0, DataType dtype = int64)"


@aten("tril_indices", _TRIANGLE, traits=Trait.PURE)
def aten_tril_indices(ctx: Context, row: int, col: int, offset: int, dtype: DType | None) -> Tensor:
    require_sizes(ctx, (row, col))
    return Tensor((2, _on_or_below(row, col, offset)), dtype or DType.INT64)


@aten("triu_indices", _TRIANGLE, traits=Trait.PURE)
def aten_triu_indices(ctx: Context, row: int, col: int, offset: int, dtype: DType | None) -> Tensor:
    return aten_tril_indices(ctx, col, row, -offset, dtype)


@aten("meshgrid", "(Tensor[] tensors) -> Tensor[]", traits=Trait.PURE | Trait.VIEW)
@aten(
    "meshgrid.indexing",
    "(Tensor[] tensors, str indexing) -> Tensor[]",
    traits=Trait.PURE | Trait.VIEW,
)
def aten_meshgrid(ctx: Context, tensors: tuple[Tensor, ...], indexing: str = "ij") -> list[Tensor]:
    if indexing not in ("ij", "xy"):
        raise ModelError(f"indexing must be ij or xy, not {indexing[:40]!r}")
    if indexing == "ij":
        return paddle_meshgrid(ctx, tensors)
    grids = paddle_meshgrid(ctx, tensors[:2][::-1] + tensors[2:])
    return grids[:2][::-1] + grids[2:]


@aten("cartesian_prod", "(Tensor[] tensors)", traits=Trait.PURE | Trait.MAY_RETURN_OPERAND)
def aten_cartesian_prod(ctx: Context, tensors: tuple[Tensor, ...]) -> Tensor:
    count = prod([x.ranked(1)[0] for x in tensors])
    columns = [grid.reshaped([count]) for grid in paddle_meshgrid(ctx, tensors)]
    return columns[0] if len(columns) == 1 else stacked(ctx, columns, 1)


@aten("block_diag", "(Tensor[] tensors)", traits=Trait.PURE)
def aten_block_diag(ctx: Context, tensors: tuple[Tensor, ...]) -> Tensor:
    if not tensors:
        return Tensor((1, 0), DType.FLOAT32)
    blocks = [(1, 1, *x.ranked(0, 1, 2))[-2:] for x in tensors]
    return Tensor(map(total, zip(*blocks, strict=True)), result_type(*tensors))


@aten("vander", "(Tensor x, int N = none, bool increasing = false)", traits=Trait.PURE)
def aten_vander(ctx: Context, x: Tensor, N: int | None) -> Tensor:
    (rows,) = x.ranked(1)
    dtype = x.dtype if x.dtype.is_float or x.dtype.is_complex else DType.INT64
    return requested(ctx, (rows, rows if N is None else N), dtype)


_MAX_CHOSEN = 8  # the kernel builds a tensor with an axis for each chosen element


@aten("combinations", "(Tensor self, int r = 2, bool with_replacement = false)", traits=Trait.PURE)
def aten_combinations(ctx: Context, self: Tensor, r: int, with_replacement: bool) -> Tensor:
    (size,) = self.ranked(1)
    ctx.require(r >= 0, "it chooses no negative number of elements")
    if r > _MAX_CHOSEN:
        raise UndecidedError(f"it chooses {r} elements, and the limit is {_MAX_CHOSEN}")
    ordered = prod([size + i if with_replacement else size - i for i in range(r)])
    return Tensor((ordered // factorial(r), r) if r else (0,), self.dtype)

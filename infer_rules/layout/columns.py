"""Partial sum and concat: the same range of columns from each of several matrices."""

from collections.abc import Sequence

from constraints import Dim
from infer_rules import Context, Shape, Tensor, paddle, same_shape
from infer_rules.layout.concat import common_rank

_SIGNATURE = "(Tensor[] x, int start_index = 0, int length = -1)"


def _one_shape(ctx: Context, parts: Sequence[Tensor]) -> Shape:
    common_rank(parts)
    shape = parts[0].ranked(2)
    for part in parts:
        shape = same_shape(ctx, shape, part.shape, "the matrices have one shape")
    return shape


def _width(ctx: Context, columns: Dim, start: Dim, length: int) -> Dim:
    ctx.require(start < columns, "the first column lies inside")
    ctx.require(start + length <= columns, "the last column lies inside")
    return columns - start if length < 0 else length


@paddle("partial_sum", _SIGNATURE)
def paddle_partial_sum(ctx: Context, x: Sequence[Tensor], start_index: int, length: int) -> Tensor:
    rows, columns = _one_shape(ctx, x)
    ctx.require(length >= -1, "length is a number of columns, or -1 for all the rest")
    return Tensor((rows, _width(ctx, columns, start_index, length)), x[0].dtype)


@paddle("partial_concat", _SIGNATURE)
def paddle_partial_concat(
    ctx: Context, x: Sequence[Tensor], start_index: int, length: int
) -> Tensor:
    rows, columns = _one_shape(ctx, x)
    start = start_index if start_index >= 0 else columns + start_index
    ctx.require(start >= 0, "the first column lies inside")
    return Tensor((rows, len(x) * _width(ctx, columns, start, length)), x[0].dtype)

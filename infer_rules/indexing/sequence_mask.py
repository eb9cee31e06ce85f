"""Sequence mask: for each length, a row that starts with that many ones."""

from constraints import Dim, DimExpr, maximum, ne, select
from infer_rules import Context, DType, Tensor, paddle
from infer_rules.indexing.positions import is_empty


def greatest(ctx: Context, x: Tensor, hint: str, reason: str) -> Dim:
    """The greatest element of a tensor that has none below 0, or 0 if it is empty."""
    dims = [item for item in x.data or () if isinstance(item, int | DimExpr)]
    if x.data and len(dims) == len(x.data):
        return maximum(*dims)
    empty = is_empty(x.shape)
    if x.extremes is not None:
        return select(empty, 0, x.extremes[1])
    return 0 if empty is True else ctx.fresh(hint, reason)


@paddle("sequence_mask", "(Tensor x, Scalar(int) max_len, DataType out_dtype) -> Tensor(y)")
def paddle_sequence_mask(ctx: Context, x: Tensor, max_len: Dim, out_dtype: DType) -> Tensor:
    ctx.require(ne(max_len, 0), "max_len is not 0")
    width = max_len
    if (derived := max_len < 0) is not False:
        longest = greatest(ctx, x, "longest", "the greatest of the lengths")
        width = select(derived, longest, max_len)
        ctx.require(width >= 0, "the greatest length is not negative")
    return Tensor((*x.shape, width), out_dtype)

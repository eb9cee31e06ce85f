"""Sequence mask: for each length, a row that starts with that many ones."""

from constraints import Dim, ne, select
from infer_rules import Context, DType, Tensor, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.positions import greatest


def _longest(ctx: Context, lengths: Tensor) -> Dim:
    empty = is_empty(lengths.shape)
    if (longest := greatest(lengths)) is not None:
        return select(empty, 0, longest)
    return 0 if empty is True else ctx.fresh("longest", "the greatest of the lengths")


@paddle("sequence_mask", "(Tensor x, Scalar(int) max_len, DataType out_dtype) -> Tensor(y)")
def paddle_sequence_mask(ctx: Context, x: Tensor, max_len: Dim, out_dtype: DType | None) -> Tensor:
    ctx.require(ne(max_len, 0), "max_len is not 0")
    width = max_len
    if (derived := max_len < 0) is not False:
        width = select(derived, _longest(ctx, x), max_len)
        ctx.require(width >= 0, "the greatest length is not negative")
    return Tensor((*x.shape, width), out_dtype or DType.INT64)

"""Embedding: a row of a table for each id."""

from infer_rules import Context, Tensor, paddle
from infer_rules.indexing.positions import require_indices

NO_PADDING = -1
_IN_TABLE = "the ids lie within the table"


@paddle("embedding", "(Tensor x, Tensor weight, int64_t padding_idx = -1, bool sparse = false)")
def paddle_embedding(ctx: Context, x: Tensor, weight: Tensor, padding_idx: int) -> Tensor:
    rows, width = weight.ranked(2)
    if padding_idx == NO_PADDING:  # only then does Paddle check the ids, and it lets -1 pass
        require_indices(ctx, x, rows, _IN_TABLE, least=NO_PADDING)
    return Tensor((*x.shape, width), weight.dtype)

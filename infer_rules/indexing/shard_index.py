"""Shard index: each id's position within one shard of a table."""

from infer_rules import Context, ModelError, Tensor, paddle
from infer_rules.indexing.positions import require_indices


@paddle(
    "shard_index", "(Tensor input, int index_num, int nshards, int shard_id, int ignore_value = -1)"
)
def paddle_shard_index(
    ctx: Context, input: Tensor, index_num: int, nshards: int, shard_id: int
) -> Tensor:
    if index_num < 1 or not 0 <= shard_id < nshards:
        raise ModelError(f"there is no shard {shard_id} among {nshards} of {index_num} ids")
    ctx.require_equal(input.ranked_at_least(2)[-1], 1, "the last axis of the ids has size 1")
    require_indices(ctx, input, index_num, "the ids are below index_num", least=0)
    return input.like()

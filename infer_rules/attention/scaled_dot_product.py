"""PyTorch's attention. Its operands are [*batch, heads, length, size], whose batches broadcast."""

from math import prod

from constraints import Dim, divisible, eq
from infer_rules import (
    Context,
    Shape,
    Tensor,
    Trait,
    aten,
    broadcast_shapes,
    replaced,
)
from infer_rules.attention.heads import Heads, Work
from infer_rules.core.fitting import are_same, require_stretches, stretches
from infer_rules.normalization.channels import statistics_type


def _shared(ctx: Context, x: Tensor, query: Tensor) -> Shape:
    """Keys or values, with each head repeated for the query heads that share it."""
    heads, own = query.ranked_at_least(3)[-3], x.ranked_at_least(3)[-3]
    if own != heads:
        ctx.require(divisible(heads, own), "query heads share key heads evenly")
    return replaced(x.shape, x.rank - 3, heads)


def _macs(query: Tensor, key: Tensor, result: Tensor) -> Dim:
    return Work(prod(result.shape[:-1]), key.shape[-2], query.shape[-1] + result.shape[-1]).macs


@aten(
    "scaled_dot_product_attention",
    "(Tensor query, Tensor key, Tensor value, Tensor attn_mask = none, float dropout_p = 0.0,"
    " bool is_causal = false, Scalar(float) scale = none, bool enable_gqa = false)",
    random=True,
    traits=Trait.PURE,
    macs=_macs,
)
def aten_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None,
    enable_gqa: bool,
) -> Tensor:
    *batch, rows, size = query.ranked_at_least(2)
    *_, length, width = value.ranked_at_least(2)
    is_plain = key.shape == (*batch, length, size) and value.shape == (*batch, length, width)
    if (
        is_plain
        and not enable_gqa
        and (attn_mask is None or stretches(attn_mask.shape, (*batch, rows, length)) is True)
    ):
        return Tensor((*batch, rows, width), query.dtype)
    for x in query, key, value:  # PyTorch checks nothing of empty ones, and picks another shape
        for size in x.ranked_at_least(2):
            ctx.assume(size >= 1, "queries, keys and values are not empty")
    keys, values = (_shared(ctx, x, query) if enable_gqa else x.shape for x in (key, value))
    ctx.require_equal(query.shape[-1], keys[-1], "query and key heads have the same size")
    scores = (*broadcast_shapes(ctx, query.shape[:-2], keys[:-2]), query.shape[-2], keys[-2])
    if attn_mask is not None:
        require_stretches(ctx, attn_mask.shape, scores, "the mask broadcasts to the scores")
    if len(scores) == 4:  # the fused kernel reads past the keys or the values
        ctx.assume(eq(keys[-2], values[-2]), "there is one value for each key")
    else:
        ctx.require_equal(keys[-2], values[-2], "there is one value for each key")
    return Tensor((*broadcast_shapes(ctx, scores[:-2], values[:-2]), rows, width), query.dtype)


@aten(
    "_scaled_dot_product_flash_attention_for_cpu",
    "(Tensor query, Tensor key, Tensor value, float dropout_p = 0.0, bool is_causal = false,"
    " Tensor attn_mask = none, Scalar(float) scale = none) -> Tensor(output), Tensor(logsumexp)",
    traits=Trait.PURE,
    macs=_macs,
)
def aten_flash_attention(
    ctx: Context, query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The kernel trusts the op above to have chosen it, and checks only the size of a head."""
    heads, keys = Heads(*query.ranked(4)), Heads(*key.ranked(4))
    for x in key, value:
        ctx.require_equal(heads.size, x.ranked(4)[-1], "all heads have the same size")
    fits = are_same(key.shape, value.shape) & eq(heads.batch, keys.batch)
    ctx.assume(fits, "keys and values fit each other, and the batch of the queries")
    ctx.assume((query.numel >= 1) & (key.numel >= 1), "queries and keys are not empty")
    ctx.assume(divisible(heads.number, keys.number), "query heads share key heads evenly")
    if attn_mask is not None:
        scores = heads._replace(size=keys.length)
        ctx.assume(stretches(attn_mask.ranked(2, 4), scores), "the mask broadcasts to the scores")
    return query.like(), Tensor(query.shape[:-1], statistics_type(query.dtype))

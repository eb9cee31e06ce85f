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
from infer_rules.attention.heads import Work
from infer_rules.core.fitting import require_stretches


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
    batch = broadcast_shapes(ctx, scores[:-2], values[:-2])
    return Tensor((*batch, scores[-2], values[-1]), query.dtype)

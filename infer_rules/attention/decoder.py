"""A decoder's attention to itself or to its encoder, as flags choose at run time."""

from typing import Any

from constraints import Dim, eq, implies, negate, select
from infer_rules import Context, Tensor
from infer_rules.attention.heads import Heads, head_size
from infer_rules.core.operands import positive, require_features, require_shape
from infer_rules.dialects import microsoft


@microsoft(
    "DecoderAttention",
    "(Tensor query, Tensor key, Tensor q_weight, Tensor kv_weight, Tensor bias,"
    " Tensor key_padding_mask = none, Tensor key_cache = none, Tensor value_cache = none,"
    " Scalar(int) static_kv, Scalar(int) use_past, Scalar(int) has_layer_state,"
    " Tensor has_key_padding_mask, int num_heads)"
    " -> Tensor(output), Tensor(new_key_cache), Tensor(new_value_cache)",
)
def microsoft_decoder_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor,
    key_cache: Tensor | None,
    static_kv: Dim,
    use_past: Dim,
    has_layer_state: Dim,
    num_heads: int,
    **given: Any,
) -> tuple[Tensor, ...]:
    """The length comes before the batch here. With `static_kv` the keys are the encoder's."""
    (length, batch, hidden), encoded = query.ranked(3), key.ranked(3)[0]
    require_shape(ctx, key, (encoded, batch, hidden), "keys have the queries' batch and size")
    for name, parts in ("q_weight", 1), ("kv_weight", 2):
        require_shape(ctx, given[name], (hidden, parts * hidden), f"{name} fits the hidden size")
    require_features(ctx, 3 * hidden, bias=given["bias"])
    size = head_size(ctx, hidden, positive(num_heads, "num_heads"))
    is_afresh = eq(use_past, 0) | eq(has_layer_state, 0)
    if key_cache is None:
        ctx.require(is_afresh, "the cache that it uses is given")
        cached: Dim = 0
    else:
        cached_batch, _, cached, _ = key_cache.ranked(4)
        ctx.require(implies(negate(is_afresh), eq(cached_batch, batch)), "the cache has the batch")
    of_itself = select(is_afresh, length, cached + length)
    keys = select(eq(static_kv, 0), of_itself, select(is_afresh, encoded, cached))
    cache = Tensor(Heads(batch, num_heads, keys, size), query.dtype)
    return query.like(), cache, cache

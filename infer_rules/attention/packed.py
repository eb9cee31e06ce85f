"""Attention over the tokens of a batch laid end to end, without their padding."""

from constraints import Dim
from infer_rules import Context, DType, Tensor
from infer_rules.attention.heads import Heads, head_size, require_score_bias
from infer_rules.attention.projected import projected_size
from infer_rules.core.operands import given, positive, require_features, require_shape
from infer_rules.dialects import microsoft


@microsoft(
    "RemovePadding",
    "(Tensor x, Tensor sequence_token_count)"
    " -> Tensor(output), Tensor(token_offset), Tensor(cumulated_seq_len), Tensor(max_seq_len)",
    macs=0,
)
def microsoft_remove_padding(
    ctx: Context, x: Tensor, sequence_token_count: Tensor
) -> tuple[Tensor, ...]:
    batch, length, hidden = x.ranked(3)
    require_shape(ctx, sequence_token_count, (batch,), "each batch entry has one token count")
    tokens = ctx.fresh("tokens", "the number of tokens that are not padding", hi=batch * length)
    bookkeeping = [(batch, length), (batch + 1,), (1,)]
    return Tensor((tokens, hidden), x.dtype), *[Tensor(s, DType.INT32) for s in bookkeeping]


@microsoft("RestorePadding", "(Tensor x, Tensor token_offset)", macs=0)
def microsoft_restore_padding(ctx: Context, x: Tensor, token_offset: Tensor) -> Tensor:
    return Tensor((*token_offset.ranked(2), x.ranked(2)[1]), x.dtype)


def _require_batch(
    ctx: Context, offsets: Tensor, starts: Tensor, bias: Tensor | None, count: int, size: Dim
) -> None:
    batch, length = offsets.ranked(2)
    require_shape(ctx, starts, (batch + 1,), "each sequence has a start, and the last an end")
    require_score_bias(ctx, bias, Heads(batch, count, length, size), length)


_BATCH = (
    "Tensor token_offset, Tensor cumulative_sequence_length, Tensor attention_bias = none,"
    " int num_heads, float scale = none"
)


@microsoft(
    "PackedAttention",
    f"(Tensor x, Tensor weights, Tensor bias, {_BATCH}, int[] qkv_hidden_sizes = {{}})",
)
def microsoft_packed_attention(
    ctx: Context,
    x: Tensor,
    weights: Tensor,
    bias: Tensor,
    token_offset: Tensor,
    cumulative_sequence_length: Tensor,
    attention_bias: Tensor | None,
    num_heads: int,
    qkv_hidden_sizes: tuple[int, ...],
) -> Tensor:
    tokens, features = x.ranked(2)
    size = projected_size(ctx, features, weights, bias, num_heads, qkv_hidden_sizes)
    _require_batch(ctx, token_offset, cumulative_sequence_length, attention_bias, num_heads, size)
    return Tensor((tokens, num_heads * size), x.dtype)


@microsoft(
    "PackedMultiHeadAttention",
    f"(Tensor query, Tensor key = none, Tensor value = none, Tensor bias = none, {_BATCH},"
    " float mask_filter_value = -10000)",
)
def microsoft_packed_multi_head_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    bias: Tensor | None,
    token_offset: Tensor,
    cumulative_sequence_length: Tensor,
    attention_bias: Tensor | None,
    num_heads: int,
) -> Tensor:
    count = positive(num_heads, "num_heads")
    if key is None:
        tokens, _, _, size = query.ranked(4)
        require_shape(ctx, query, (tokens, count, 3, size), "each head holds all of its parts")
        hidden = value_hidden = count * size
    else:
        tokens, hidden = query.ranked(2)
        require_shape(ctx, key, query.shape, "queries and keys have the same shape")
        values, value_hidden = given(value, "value").ranked(2)
        ctx.require_equal(tokens, values, "there is one value for each key")
        size = head_size(ctx, hidden, count)
    require_features(ctx, 2 * hidden + value_hidden, bias=bias)
    _require_batch(ctx, token_offset, cumulative_sequence_length, attention_bias, count, size)
    return Tensor((tokens, value_hidden), query.dtype)

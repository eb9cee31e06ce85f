"""MultiHeadAttention: attention over projected queries, keys and values in several layouts."""

from typing import Any

from constraints import Dim, eq
from infer_rules import Context, DType, ShapeOrData, Tensor, Unknown
from infer_rules.attention.heads import (
    Heads,
    Work,
    attended,
    cached_length,
    head_size,
    require_padding_mask,
    require_score_bias,
    split_heads,
    work_of,
)
from infer_rules.core.operands import given, positive, require_features, require_shape
from infer_rules.dialects import microsoft


def _interleaved(ctx: Context, x: Tensor, count: int, parts: int) -> Heads:
    """The heads of a tensor that holds, head by head, two or all of query, key and value."""
    batch, length, _, _, size = x.ranked(5)
    require_shape(ctx, x, (batch, length, count, parts, size), "each head holds all of its parts")
    return Heads(batch, count, length, size)


def _heads(
    ctx: Context, query: Tensor, key: Tensor | None, value: Tensor | None, count: int
) -> tuple[Heads, Heads, Heads]:
    if key is None:
        if len(query.ranked(3, 5)) == 5:
            heads = _interleaved(ctx, query, count, 3)
        else:
            batch, length, hidden = query.shape
            heads = Heads(batch, count, length, head_size(ctx, hidden, 3 * count))
        return heads, heads, heads
    q = split_heads(ctx, query, count)
    if len(key.ranked(3, 4, 5)) == 3:
        return q, split_heads(ctx, key, count), split_heads(ctx, given(value, "value"), count)
    if key.rank == 5:
        k = _interleaved(ctx, key, count, 2)
    else:
        k = Heads(*key.shape)
        ctx.require_equal(k.number, count, "num_heads is the number of key heads")
        require_shape(ctx, given(value, "value"), k, "keys and values have the same shape")
    return q, k, k


def _work(ctx: Context, given: dict[str, Any]) -> Work:
    q, k, v = _heads(ctx, given["query"], given["key"], given["value"], given["num_heads"])
    past, used = given["past_key"], given["past_sequence_length"]
    cached = 0 if past is None else past.shape[2] if used is None else used
    return work_of(q, v.size, cached + k.length)


def _macs(ctx: Context, **given: Any) -> Dim:
    return _work(ctx, given).macs


def _scratch(ctx: Context, result: Tensor, **given: Any) -> Dim:
    """onnxruntime works in tiles only where there is no mask and no cache."""
    extras = [given.get(name) for name in ("mask", "attention_bias", "past_key", "unidirectional")]
    tiled = ctx.result_count == 1 and not any(extras)
    copied = given["query"], given["key"], given["value"], None if tiled else result
    return _work(ctx, given).scratch(*copied, tiled=tiled)


_RESULTS = "Tensor(output), Tensor(present_key), Tensor(present_value), Tensor(qk)"
_PAST = "Tensor past_key = none, Tensor past_value = none, Scalar(int) past_sequence_length = none"
_ATTRIBUTES = "int num_heads, float scale = none, float mask_filter_value = -10000"


@microsoft(
    "MultiHeadAttention",
    "(Tensor query, Tensor key = none, Tensor value = none, Tensor bias = none, Tensor mask = none,"
    f" Tensor attention_bias = none, {_PAST}, Tensor cache_indirection = none, {_ATTRIBUTES},"
    f" bool unidirectional = false) -> {_RESULTS}",
    macs=_macs,
    scratch=_scratch,
)
@microsoft(
    "DecoderMaskedMultiHeadAttention",
    "(Tensor query, Tensor key = none, Tensor value = none, Tensor mask = none,"
    f" Tensor attention_bias = none, {_PAST}, Tensor beam_width = none,"
    f" Tensor cache_indirection = none, Tensor bias = none, {_ATTRIBUTES},"
    f" bool past_present_share_buffer = false, bool output_qk = false) -> {_RESULTS}",
    macs=_macs,
    scratch=_scratch,
)
def microsoft_multi_head_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    bias: Tensor | None,
    mask: Tensor | None,
    attention_bias: Tensor | None,
    past_key: Tensor | None,
    past_value: Tensor | None,
    past_sequence_length: Dim | None,
    num_heads: int,
    past_present_share_buffer: bool = False,
) -> tuple[ShapeOrData, ...]:
    q, k, v = _heads(ctx, query, key, value, positive(num_heads, "num_heads"))
    out = attended(ctx, q, k, v)
    ctx.require(q.size >= 1, "a head has features")
    if past_present_share_buffer:
        ctx.require(eq(q.length, 1), "a decoding step has one token")
        ctx.require_equal(q.size, v.size, "query and value heads have the same size")
    require_features(ctx, num_heads * (2 * q.size + v.size), bias=bias)
    # onnxruntime wants cached values as wide as keys, even where new values are not.
    past = cached_length(ctx, k, k, past_key, past_value)
    total = present = past + k.length
    if past_key is not None and past_sequence_length is not None:
        # The cache is preallocated, and only its start is in use.
        total, present = past_sequence_length + k.length, past
        ctx.require(past_sequence_length >= 0, "the past length is not negative")
        ctx.require(past_sequence_length < past, "the cache has room for another token")
    require_padding_mask(ctx, mask, out, total)
    require_score_bias(ctx, attention_bias, out, total)
    scores: ShapeOrData = Tensor((out.batch, out.number, out.length, total), query.dtype)
    if query.dtype is not DType.FLOAT32:
        scores = Unknown("the scores of half-precision attention have the type that a file picks")
    return (
        Tensor(out.merged, query.dtype),
        Tensor(k._replace(length=present), query.dtype),
        Tensor(v._replace(length=present), query.dtype),
        scores,
    )

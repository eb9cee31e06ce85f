"""GroupQueryAttention: attention whose cache grows, or is a buffer that the op fills."""

from typing import Any

from constraints import Dim, divisible, eq, maximum, minimum
from infer_rules import Context, DType, ModelError, Tensor
from infer_rules.attention.heads import (
    Heads,
    Work,
    attended,
    cached_length,
    head_size,
    require_score_bias,
    split_heads,
)
from infer_rules.attention.rotary import angle_table
from infer_rules.core.operands import among, given, positive, require_features, require_shape
from infer_rules.dialects import microsoft


def grouped_heads(
    ctx: Context, query: Tensor, key: Tensor | None, value: Tensor | None, heads: int, kv_heads: int
) -> tuple[Heads, Heads]:
    """The query's heads and the key's. Without key and value, the query holds all three."""
    heads, kv_heads = positive(heads, "num_heads"), positive(kv_heads, "kv_num_heads")
    if key is None and value is None:
        batch, length, hidden = query.ranked(3)
        q = Heads(batch, heads, length, head_size(ctx, hidden, heads + 2 * kv_heads))
        k = v = q._replace(number=kv_heads)
    else:
        q = split_heads(ctx, query, heads)
        k = split_heads(ctx, given(key, "key"), kv_heads)
        v = split_heads(ctx, given(value, "value"), kv_heads)
    ctx.require_equal(k.size, v.size, "key and value heads have the same size")
    ctx.require((q.size >= 1) & divisible(q.size, 8), "the head size is a multiple of 8")
    return attended(ctx, q, k, v), k


def require_angles(
    ctx: Context, cos: Tensor | None, sin: Tensor | None, size: Dim, needed: Dim
) -> None:
    """The tables, where given, cover the needed positions and turn no more than a head."""
    if cos is not None or sin is not None:
        positions, angles = angle_table(ctx, given(cos, "cos_cache"), given(sin, "sin_cache"))
        ctx.require(needed <= positions, "the table of angles covers the whole sequence")
        ctx.require(2 * angles <= size, "the rotated features fit in a head")


def _require_cache_scale(ctx: Context, scale: Tensor | None, quant_type: str, heads: Heads) -> None:
    if scale is not None and quant_type in ("PER_TENSOR", "PER_CHANNEL"):
        count = heads.number * heads.size if quant_type == "PER_CHANNEL" else 1
        ctx.require_equal(scale.numel, count, "the cache has one scale, or one for each channel")


def _work(result: Tensor, given: dict[str, Any]) -> Work:
    batch, length, hidden = result.shape
    heads, keys = given["num_heads"], given["total_sequence_length"]
    if given["sliding_window_cache"] and given["past_key"] is not None:
        keys = minimum(keys, given["past_key"].shape[2] + length)
    return Work(batch * heads * length, keys, 2 * (hidden // heads))


def _macs(result: Tensor, **given: Any) -> Dim:
    return _work(result, given).macs


def _scratch(result: Tensor, **given: Any) -> Dim:
    """onnxruntime works in tiles only in float32, and with a plain softmax."""
    extras = [given[name] for name in ("softcap", "head_sink", "qk_output", "kv_cache_bit_width")]
    tiled = result.dtype is DType.FLOAT32 and given["smooth_softmax"] != 1 and not any(extras)
    return _work(result, given).scratch(given["query"], given["key"], given["value"], tiled=tiled)


@microsoft(
    "GroupQueryAttention",
    "(Tensor query, Tensor key = none, Tensor value = none, Tensor past_key = none,"
    " Tensor past_value = none, Tensor seqlens_k, Scalar(int) total_sequence_length,"
    " Tensor cos_cache = none, Tensor sin_cache = none, Tensor position_ids = none,"
    " Tensor attention_bias = none, Tensor head_sink = none, Tensor k_scale = none,"
    " Tensor v_scale = none, Tensor q_norm_weight = none, Tensor k_norm_weight = none,"
    " Tensor query_seqlens = none, int num_heads, int kv_num_heads, bool causal = true,"
    " float scale = none, float softcap = 0, int smooth_softmax = -1, int qk_output = 0,"
    " bool do_rotary = false, bool rotary_interleaved = false, int local_window_size = -1,"
    " bool sliding_window_cache = false, int kv_cache_bit_width = 0, str k_quant_type = NONE,"
    " str v_quant_type = NONE, float qk_norm_epsilon = 1e-6, float q_norm_epsilon = none,"
    " float k_norm_epsilon = none)"
    " -> Tensor(output), Tensor(present_key), Tensor(present_value), Tensor(output_qk)",
    macs=_macs,
    scratch=_scratch,
)
def microsoft_group_query_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    past_key: Tensor | None,
    past_value: Tensor | None,
    seqlens_k: Tensor,
    total_sequence_length: Dim,
    cos_cache: Tensor | None,
    sin_cache: Tensor | None,
    attention_bias: Tensor | None,
    head_sink: Tensor | None,
    k_scale: Tensor | None,
    v_scale: Tensor | None,
    q_norm_weight: Tensor | None,
    k_norm_weight: Tensor | None,
    query_seqlens: Tensor | None,
    num_heads: int,
    kv_num_heads: int,
    local_window_size: int,
    sliding_window_cache: bool,
    kv_cache_bit_width: int,
    k_quant_type: str,
    v_quant_type: str,
    qk_output: int,
) -> tuple[Tensor, ...]:
    if among(qk_output, (0, 1, 2), "qk_output") and ctx.result_count < 4:
        raise ModelError("attribute qk_output needs a fourth result to hold the scores")
    q, k = grouped_heads(ctx, query, key, value, num_heads, kv_num_heads)
    total = total_sequence_length
    stored = k._replace(size=(k.size + 1) // 2) if kv_cache_bit_width == 4 else k
    past = cached_length(ctx, stored, stored, past_key, past_value)
    _require_cache_scale(ctx, k_scale, k_quant_type, k)
    _require_cache_scale(ctx, v_scale, v_quant_type, k)
    if k.length != q.length:
        may_reuse = past_key is not None and query_seqlens is None and not sliding_window_cache
        reuses_cache = may_reuse and eq(k.length, 0)
        ctx.require(eq(k.length, q.length) | reuses_cache, "there is one new key for each query")
    ctx.require(q.length >= 1, "there is a query")
    ctx.require(total >= 1, "the total length is positive")
    ctx.require_equal(seqlens_k.numel, q.batch, "each batch entry has one length")
    require_shape(ctx, query_seqlens, (q.batch,), "each batch entry has one query length")
    if query_seqlens is None:
        ctx.require(
            eq(q.batch, 1) | eq(q.length, 1) | eq(q.length, total),
            "only a batch of 1 adds several tokens to a cache that is in use",
        )
    if sliding_window_cache:
        ctx.require(past >= positive(local_window_size, "local_window_size"), "the window fits")
        present = past
    else:
        ctx.require(total >= k.length, "the total length counts the new keys")
        if query_seqlens is None:
            ctx.require(
                eq(total, past + k.length) | (total <= past),
                "the total length is the past plus the new keys, or fits a preallocated cache",
            )
        present = maximum(past, total)
    require_angles(ctx, cos_cache, sin_cache, q.size, total)
    require_score_bias(ctx, attention_bias, q, total)
    require_shape(ctx, head_sink, (q.number,), "each head has one sink")
    require_features(ctx, q.size, q_norm_weight=q_norm_weight, k_norm_weight=k_norm_weight)
    cache = Tensor(stored._replace(length=present), (past_key or query).dtype)
    scores = Tensor((q.batch, q.number, q.length, total), query.dtype)
    return Tensor(q.merged, query.dtype), cache, cache, scores

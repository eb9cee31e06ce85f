"""PagedAttention: packed tokens attend to a cache of blocks, which is updated in place."""

from infer_rules import Context, Tensor
from infer_rules.attention.heads import head_size
from infer_rules.core.operands import positive, require_shape
from infer_rules.dialects import microsoft

_CACHED = (
    "Tensor query, Tensor key = none, Tensor value = none, Tensor key_cache,"
    " Tensor value_cache = none, Tensor cumulative_sequence_length, Tensor past_seqlens,"
    " Tensor block_table"
)
_ANGLES = "Tensor cos_cache = none, Tensor sin_cache = none"
_TUNING = (
    "Tensor head_sink = none, Tensor q_norm_weight = none, Tensor k_norm_weight = none,"
    " Tensor k_scale = none, Tensor v_scale = none, Tensor attention_metadata = none,"
    " int num_heads, int kv_num_heads, float scale = none, float softcap = 0,"
    " bool is_causal = true, int local_window_size = -1, bool do_rotary = false,"
    " bool rotary_interleaved = false, int rotary_offset = 0, float qk_norm_epsilon = 1e-6,"
    " str k_quant_type = NONE, str v_quant_type = NONE"
)
_RESULTS = "Tensor(output), Tensor(key_cache_out), Tensor(value_cache_out)"


@microsoft(
    "PagedAttention",
    f"({_CACHED}, {_ANGLES}, Tensor slot_mapping = none, {_TUNING}, int v_head_size = 0,"
    ' str kv_cache_layout = SEPARATE, str k_cache_dtype = "", str v_cache_dtype = "")'
    f" -> {_RESULTS}",
)
@microsoft(
    "SparsePagedAttention",
    f"({_CACHED}, Tensor slot_mapping = none, Tensor selected_indices, Tensor selected_counts,"
    " Tensor auxiliary_key = none, Tensor auxiliary_value = none, Tensor auxiliary_lengths = none,"
    f" {_ANGLES}, {_TUNING}, str attention_mode = selected_only, str selected_kv_source = main,"
    f" str auxiliary_cache_layout = contiguous, bool auxiliary_kv_shared = false) -> {_RESULTS}",
)
def microsoft_paged_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    key_cache: Tensor,
    value_cache: Tensor | None,
    cumulative_sequence_length: Tensor,
    past_seqlens: Tensor,
    slot_mapping: Tensor | None,
    num_heads: int,
    kv_num_heads: int,
    v_head_size: int = 0,
    selected_counts: Tensor | None = None,
) -> tuple[Tensor | None, ...]:
    heads, kv_heads = positive(num_heads, "num_heads"), positive(kv_num_heads, "kv_num_heads")
    tokens, hidden = query.ranked(2)
    size = head_size(ctx, hidden, heads if key else heads + 2 * kv_heads)
    for new in key, value:
        require_shape(ctx, new, (tokens, kv_heads * size), "each token has a key and a value")
    ctx.require_equal(key_cache.ranked(4)[2], kv_heads, "the cache holds every key head")
    require_shape(ctx, value_cache, key_cache.shape, "the two caches have the same shape")
    (batch,) = past_seqlens.ranked(1)
    reason = "each sequence has a start, and the last an end"
    require_shape(ctx, cumulative_sequence_length, (batch + 1,), reason)
    require_shape(ctx, slot_mapping, (tokens,), "each token has one slot")
    require_shape(ctx, selected_counts, (tokens,), "each token has one count of selected keys")
    output = Tensor((tokens, heads * (v_head_size or size)), query.dtype)
    return output, key_cache.like(), value_cache and value_cache.like()

"""Attention in which each query sees only some keys, and the indexers that select them."""

from typing import Any

from constraints import Dim, divisible, eq, maximum
from infer_rules import Context, DType, ModelError, ShapeOrData, Tensor, Unknown, paddle
from infer_rules.attention.group_query import grouped_heads, require_angles
from infer_rules.attention.heads import cached_length
from infer_rules.core.operands import positive, require_features, require_shape
from infer_rules.dialects import microsoft


@microsoft(
    "LongformerAttention",
    "(Tensor x, Tensor weight, Tensor bias, Tensor mask, Tensor global_weight, Tensor global_bias,"
    " Tensor global_flags, int num_heads, int window)",
)
def microsoft_longformer_attention(
    ctx: Context, x: Tensor, mask: Tensor, global_flags: Tensor, num_heads: int, window: int
) -> Tensor:
    batch, length, hidden = x.ranked(3)
    ctx.require(divisible(hidden, positive(num_heads, "num_heads")), "the heads are equally wide")
    ctx.require(divisible(length, 2 * positive(window, "window")), "whole windows cover the length")
    for flags in mask, global_flags:
        require_shape(ctx, flags, (batch, length), "the masks have one item for each token")
    return x.like()


_GROUPED = (
    "int num_heads, int kv_num_heads, float scale = none, bool do_rotary = false,"
    " bool rotary_interleaved = false"
)


def _layout_blocks(ctx: Context, rows: Tensor, columns: Tensor, heads: int) -> Dim:
    """The blocks along one side of a mask that is stored as compressed rows."""
    (layouts, offsets), (listed, kept) = rows.ranked(2), columns.ranked(2)
    blocks = offsets - 1
    ctx.require((layouts >= 1) & (blocks >= 1), "there is a layout, and it has a block")
    ctx.require(divisible(heads, maximum(layouts, 1)), "the heads share the layouts evenly")
    ctx.require_equal(layouts, listed, "each layout lists its blocks")
    ctx.require(kept <= blocks * blocks, "a layout lists no more blocks than the mask has")
    return blocks


@microsoft(
    "SparseAttention",
    "(Tensor query, Tensor key = none, Tensor value = none, Tensor past_key, Tensor past_value,"
    " Tensor block_row_indices, Tensor block_col_indices, Scalar(int) total_sequence_length,"
    " Tensor key_total_sequence_lengths, Tensor cos_cache = none, Tensor sin_cache = none,"
    f" {_GROUPED}, int sparse_block_size)"
    " -> Tensor(output), Tensor(present_key), Tensor(present_value)",
)
def microsoft_sparse_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    past_key: Tensor,
    past_value: Tensor,
    block_row_indices: Tensor,
    block_col_indices: Tensor,
    total_sequence_length: Dim,
    key_total_sequence_lengths: Tensor,
    cos_cache: Tensor | None,
    sin_cache: Tensor | None,
    num_heads: int,
    kv_num_heads: int,
    do_rotary: bool,
    sparse_block_size: int,
) -> tuple[Tensor, ...]:
    q, k = grouped_heads(ctx, query, key, value, num_heads, kv_num_heads)
    ctx.require_equal(q.length, k.length, "there is one new key for each query")
    capacity = cached_length(ctx, k, k, past_key, past_value)
    ctx.require(total_sequence_length <= capacity, "the cache has room for the whole sequence")
    blocks = _layout_blocks(ctx, block_row_indices, block_col_indices, num_heads)
    ctx.require(total_sequence_length <= blocks * sparse_block_size, "the layout covers the keys")
    require_shape(ctx, key_total_sequence_lengths, (q.batch,), "each sequence has a length")
    holds_new_keys = (total_sequence_length >= q.length) | eq(q.batch, 0)
    ctx.require(holds_new_keys, "the whole sequence includes the new tokens")
    step = 16 if do_rotary else 8
    ctx.require(divisible(q.size, step), f"the size of a head is a multiple of {step}")
    if do_rotary:
        require_angles(ctx, cos_cache, sin_cache, q.size, total_sequence_length)
        angles = cos_cache.shape[1] if cos_cache else 0
        ctx.require(divisible(angles, 8), "the angles come in eights")
    return Tensor(q.merged, query.dtype), past_key.like(), past_value.like()


@microsoft(
    "DynamicSparseAttention",
    "(Tensor query, Tensor key = none, Tensor value = none, Tensor past_key = none,"
    " Tensor past_value = none, Tensor auxiliary_key = none, Tensor auxiliary_value = none,"
    " Tensor selected_indices, Tensor selected_counts, Tensor seqlens_k,"
    " Scalar(int) total_sequence_length, Tensor cos_cache = none, Tensor sin_cache = none,"
    " Tensor position_ids = none, Tensor q_norm_weight = none, Tensor k_norm_weight = none,"
    " Tensor head_sink = none, Tensor committed_length = none, Tensor key_scale = none,"
    f" Tensor value_scale = none, {_GROUPED}, int rotary_offset = 0, bool is_causal = true,"
    " int local_window_size = -1, bool smooth_softmax = false, float qk_norm_epsilon = 1e-6,"
    " str attention_mode = selected_only, str selected_kv_source = main,"
    " bool auxiliary_kv_shared = false, bool output_bf16 = false)"
    " -> Tensor(output), Tensor(present_key), Tensor(present_value), Tensor(validation_status)",
)
def microsoft_dynamic_sparse_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    past_key: Tensor | None,
    past_value: Tensor | None,
    selected_counts: Tensor,
    total_sequence_length: Dim,
    num_heads: int,
    kv_num_heads: int,
    output_bf16: bool,
) -> tuple[ShapeOrData, ...]:
    q, k = grouped_heads(ctx, query, key, value, num_heads, kv_num_heads)
    reason = "each token has one count of selected keys"
    require_shape(ctx, selected_counts, (q.batch * q.length,), reason)
    capacity = cached_length(ctx, k, k, past_key, past_value)
    if past_key is not None:
        ctx.assume(total_sequence_length <= capacity, "the cache is preallocated")
    length = capacity if past_key else maximum(total_sequence_length, 0)
    cache = Tensor(k._replace(length=length), (past_key or query).dtype)
    status = Unknown("the specification gives validation_status no shape", DType.INT32)
    return Tensor(q.merged, DType.BFLOAT16 if output_bf16 else query.dtype), cache, cache, status


def _selection_size(mode: str, ratio: int, budget: int | None, top: int | None) -> int:
    """Whole blocks up to the budget and an unfinished one, or the best compressed entries."""
    if mode == "qsa":
        return positive(budget, "token_budget") + positive(ratio, "compress_ratio") - 1
    if mode == "csa":
        return positive(top, "index_topk")
    raise ModelError(f"attribute policy_mode must be qsa or csa, not {mode[:40]!r}")


_INDEXED = (
    "Tensor query, Tensor key = none, Tensor query_norm_weight, Tensor key_norm_weight,"
    " Tensor cos_cache, Tensor sin_cache"
)
_GATED = (
    "Tensor gate = none, Tensor position_bias = none, Tensor head_weights = none,"
    " Tensor position_ids = none"
)
_POLICY = (
    "str policy_mode, int compress_ratio, int token_budget = none, int index_topk = none,"
    " float scale = none, float head_weight_scale = none, float epsilon = 1e-6"
)


@microsoft(
    "SparseAttentionIndexer",
    f"({_INDEXED}, Tensor mask = none, Tensor past_key, {_GATED},"
    f" Tensor past_sequence_length = none, Tensor past_proj_buffer = none, {_POLICY})"
    " -> Tensor(selected_indices), Tensor(present_key), Tensor(present_proj_buffer)",
)
def microsoft_sparse_attention_indexer(
    ctx: Context,
    query: Tensor,
    key_norm_weight: Tensor,
    past_key: Tensor,
    past_sequence_length: Tensor | None,
    policy_mode: str,
    compress_ratio: int,
    token_budget: int | None,
    index_topk: int | None,
) -> tuple[Tensor | None, ...]:
    batch, length, _ = query.ranked(3)
    cached_batch, present, size = past_key.ranked(3)
    ctx.require_equal(batch, cached_batch, "the cache has the queries' batch")
    require_features(ctx, size, key_norm_weight=key_norm_weight)
    count = _selection_size(policy_mode, compress_ratio, token_budget, index_topk)
    buffer = None
    if policy_mode == "csa":
        waiting = ctx.fresh("buffered", "the tokens not compressed yet", hi=2 * compress_ratio - 1)
        buffer = Tensor((2, batch, waiting, 2 * size), query.dtype)
    if past_sequence_length is None and policy_mode == "qsa":
        present += length
    elif past_sequence_length is None:
        present = ctx.fresh("entries", "the number of compressed keys", lo=present)
    selected = Tensor((batch, length, count), DType.INT32)
    return selected, Tensor((batch, present, size), past_key.dtype), buffer


@microsoft(
    "PackedSparseAttentionIndexer",
    f"({_INDEXED}, Tensor cumulative_sequence_lengths, Tensor past_sequence_lengths, {_GATED},"
    " Tensor past_key_state, Tensor past_kv_buffer, Tensor past_gate_buffer = none,"
    " Tensor past_state_lengths, Tensor state_update_capture_count = none,"
    " Tensor state_update_active = none, Tensor indexshare_mode = none,"
    " Tensor merged_indices = none, Tensor merged_counts = none, Tensor merged_status = none,"
    f" {_POLICY}, int state_capacity, int state_update_capacity = 0, int max_output_entries = 0,"
    " str indexshare_state_policy = default) -> Tensor(selected_indices), Tensor(selected_counts),"
    " Tensor(present_key_state), Tensor(present_kv_buffer), Tensor(present_gate_buffer),"
    " Tensor(present_state_lengths), Tensor(state_update), Tensor(indexshare_status),"
    " Tensor(state_status)",
)
def microsoft_packed_sparse_attention_indexer(
    ctx: Context,
    query: Tensor,
    past_key_state: Tensor,
    past_kv_buffer: Tensor,
    past_gate_buffer: Tensor | None,
    past_state_lengths: Tensor,
    policy_mode: str,
    compress_ratio: int,
    token_budget: int | None,
    index_topk: int | None,
    state_capacity: int,
    state_update_capacity: int,
    max_output_entries: int,
) -> tuple[Tensor | None, ...]:
    tokens, _ = query.ranked(2)
    batch, capacity, size = past_key_state.ranked(3)
    ctx.require_equal(capacity, state_capacity, "state_capacity is the length of the state")
    require_shape(ctx, past_state_lengths, (batch, 2), "each request has two lengths")
    count = _selection_size(policy_mode, compress_ratio, token_budget, index_topk)
    states = past_key_state, past_kv_buffer, past_gate_buffer, past_state_lengths
    by_token = Tensor((tokens,), DType.INT32)
    return (
        Tensor((tokens, max_output_entries or count), DType.INT32),
        by_token,
        *[state and state.like() for state in states],
        Tensor((batch, state_update_capacity, size), query.dtype),
        by_token,
        Tensor((batch,), DType.INT32),
    )


@paddle(
    "sparse_attention",
    "(Tensor q, Tensor k, Tensor v, Tensor offset, Tensor columns, Tensor key_padding_mask = none,"
    " Tensor attn_mask = none) -> Tensor(out), Tensor(sparse_dot_sdd), Tensor(softmax)",
)
def paddle_sparse_attention(
    ctx: Context, q: Tensor, k: Tensor, v: Tensor, columns: Tensor
) -> tuple[Tensor, ...]:
    """The scores are in compressed rows, one for each listed column."""
    batch, heads, _, _ = q.ranked(4)
    k.ranked(4)
    v.ranked(4)
    scores = Tensor((batch, heads, columns.ranked(3)[2]), q.dtype)
    return q.like(), scores, scores


@microsoft(
    "PackedSparseAttentionIndexerMerge",
    "(Tensor base_indices, Tensor base_counts, Tensor base_row_indices, Tensor range_starts = none,"
    " Tensor range_ends = none, Tensor additional_indices = none, Tensor additional_counts = none,"
    " int max_output_entries, str policy_mode)"
    " -> Tensor(selected_indices), Tensor(selected_counts), Tensor(status)",
)
def microsoft_indexer_merge(
    ctx: Context, max_output_entries: int, policy_mode: str, **given: Any
) -> tuple[Tensor, ...]:
    """It adds a range of keys, or a second selection, to the keys that each query has."""
    rows = given["base_indices"].ranked(2)[0]
    require_shape(ctx, given["base_counts"], (rows,), "each cached selection has a count")
    (queries,) = given["base_row_indices"].ranked(1)
    for name in "range_starts", "range_ends", "additional_counts":
        require_shape(ctx, given[name], (queries,), f"{name} has one item for each query")
    if added := given["additional_indices"]:
        ctx.require_equal(added.ranked(2)[0], queries, "each query has a second selection")
    entries = positive(max_output_entries, "max_output_entries")
    each = Tensor((queries,), DType.INT32)
    return Tensor((queries, entries), DType.INT32), each, each

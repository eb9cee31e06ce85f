"""Paddle's attention kernels, whose operands have the heads after the tokens."""

from constraints import Dim
from infer_rules import Context, DType, ShapeOrData, Tensor, Unknown, paddle
from infer_rules.attention.heads import Heads, attended
from infer_rules.fused.precision import result_type

# Each kernel pads these to its own tiles, or leaves them out.
_SCRATCH = Unknown("it is scratch space, whose size the device's kernel picks")


def _heads(x: Tensor, rank: int) -> Heads:
    """Without a batch axis, the sequences lie end to end."""
    *batch, length, count, size = x.ranked(rank)
    return Heads(batch[0] if batch else 1, count, length, size)


def _macs(q: Tensor, k: Tensor, result: Tensor) -> Dim:
    return (q.numel + result.numel) * k.shape[1]


def _attention(ctx: Context, q: Tensor, k: Tensor, v: Tensor, rank: int) -> tuple[ShapeOrData, ...]:
    out = attended(ctx, _heads(q, rank), _heads(k, rank), _heads(v, rank))
    shape = (out.batch, out.length, out.number, out.size)[-rank:]
    dtype = DType.BFLOAT16 if q.dtype is DType.FLOAT8_E4M3FN else q.dtype
    return Tensor(shape, dtype), _SCRATCH, _SCRATCH, _SCRATCH


_QKV = "Tensor q, Tensor k, Tensor v"
_SEED = "Tensor fixed_seed_offset = none"
_MASK = f"{_SEED}, Tensor attn_mask = none"
_OPTIONS = (
    "float dropout = 0, bool causal = false, bool return_softmax = false, bool is_test = false,"
    ' str rng_name = ""'
)
_RAGGED = (
    f"Tensor cu_seqlens_q, Tensor cu_seqlens_k, {_MASK}, Scalar max_seqlen_q, Scalar max_seqlen_k,"
    f" float scale, {_OPTIONS}"
)
_RESULTS = "Tensor(out), Tensor(softmax), Tensor(softmax_lse), Tensor(seed_offset)"
_DESCALED = "Tensor q_descale = none, Tensor k_descale = none, Tensor v_descale = none"
_WINDOW = (
    "int window_size_left, int window_size_right, float softcap, int num_splits,"
    " bool manual_set_pack_gqa"
)


@paddle("flash_attn", f"({_QKV}, {_MASK}, {_OPTIONS}) -> {_RESULTS}", random=True, macs=_macs)
@paddle(
    "flash_attn_v3",
    f"({_QKV}, Tensor q_v_ = none, {_DESCALED}, float softmax_scale, bool is_causal, {_WINDOW},"
    " bool pack_gqa_, int sm_margin) -> Tensor(out), Tensor(softmax_lse)",
    macs=_macs,
)
@paddle(
    "flashmask_attention",
    f"({_QKV}, Tensor startend_row_indices, {_SEED}, {_OPTIONS}) -> {_RESULTS}",
    random=True,
    macs=_macs,
)
@paddle(
    "flashmask_attention_v2",
    f"({_QKV}, Tensor startend_row_indices, Tensor block_mask = none, float softmax_scale,"
    " bool is_causal) -> Tensor(out), Tensor(softmax_lse)",
    macs=_macs,
)
@paddle(
    "memory_efficient_attention",
    f"({_QKV}, Tensor bias = none, Tensor cu_seqlens_q = none, Tensor cu_seqlens_k = none,"
    " Tensor causal_diagonal = none, Tensor seqlen_k = none, Scalar max_seqlen_q,"
    " Scalar max_seqlen_k, bool causal, double dropout_p, float scale, bool is_test)"
    " -> Tensor(output), Tensor(logsumexp), Tensor(seed_and_offset)",
    random=True,
    macs=lambda q, k, cu_seqlens_q, result: None if cu_seqlens_q else _macs(q, k, result),
)
def paddle_flash_attn(ctx: Context, q: Tensor, k: Tensor, v: Tensor) -> tuple[ShapeOrData, ...]:
    return _attention(ctx, q, k, v, rank=4)


@paddle("flash_attn_unpadded", f"({_QKV}, {_RAGGED}) -> {_RESULTS}", random=True)
@paddle(
    "flash_attn_v3_varlen",
    f"({_QKV}, Tensor cu_seqlens_q, Tensor cu_seqlens_k, Tensor seqused_q = none,"
    f" Tensor seqused_k = none, Tensor qv = none, {_DESCALED}, Scalar max_seqlen_q,"
    f" Scalar max_seqlen_k, float softmax_scale, bool causal, {_WINDOW}, bool pack_gqa,"
    " int sm_margin) -> Tensor(out), Tensor(softmax_lse)",
)
def paddle_flash_attn_unpadded(
    ctx: Context, q: Tensor, k: Tensor, v: Tensor
) -> tuple[ShapeOrData, ...]:
    return _attention(ctx, q, k, v, rank=3)


def _packed_attention(ctx: Context, qkv: Tensor, rank: int) -> tuple[ShapeOrData, ...]:
    """For each key head, the operand holds a group of queries, the key and the value."""
    *tokens, parts, key_heads, size = qkv.ranked(rank)
    ctx.require(parts >= 3, "there is a query, a key and a value")
    return Tensor((*tokens, (parts - 2) * key_heads, size), qkv.dtype), _SCRATCH, _SCRATCH, _SCRATCH


@paddle(
    "flash_attn_qkvpacked",
    f"(Tensor qkv, {_MASK}, {_OPTIONS}) -> {_RESULTS}",
    random=True,
    macs=lambda qkv, result: 2 * result.numel * qkv.shape[1],
)
def paddle_flash_attn_qkvpacked(ctx: Context, qkv: Tensor) -> tuple[ShapeOrData, ...]:
    return _packed_attention(ctx, qkv, rank=5)


@paddle(
    "flash_attn_varlen_qkvpacked",
    f"(Tensor qkv, {_RAGGED}, bool varlen_padded = true) -> {_RESULTS}",
    random=True,
)
def paddle_flash_attn_varlen_qkvpacked(ctx: Context, qkv: Tensor) -> tuple[ShapeOrData, ...]:
    return _packed_attention(ctx, qkv, rank=4)


@paddle(
    "variable_length_memory_efficient_attention",
    "(Tensor query, Tensor key, Tensor value, Tensor seq_lens, Tensor kv_seq_lens,"
    " Tensor mask = none, float scale, bool causal, int pre_cache_length)",
    macs=lambda query, key, result: (query.numel + result.numel) * key.shape[2],
)
def paddle_variable_length_attention(
    ctx: Context, query: Tensor, key: Tensor, value: Tensor
) -> Tensor:
    """This one has the heads before the tokens."""
    return Tensor(attended(ctx, *[Heads(*x.ranked(4)) for x in (query, key, value)]), query.dtype)


@paddle(
    "masked_multihead_attention",
    "(Tensor x, Tensor cache_kv, Tensor bias = none, Tensor src_mask = none,"
    " Tensor cum_offsets = none, Tensor sequence_lengths = none, Tensor rotary_tensor = none,"
    " Tensor beam_cache_offset = none, Tensor qkv_out_scale = none, Tensor out_shift = none,"
    " Tensor out_smooth = none, int seq_len, int rotary_emb_dims,"
    " bool use_neox_rotary_style = false, str compute_dtype = default, float out_scale = -1,"
    " int quant_round_type = 1, float quant_max_bound = 127, float quant_min_bound = -127)"
    " -> Tensor(out), Tensor(cache_kv_out), Tensor(beam_cache_offset_out)"
    " inplace: (cache_kv -> cache_kv_out), (beam_cache_offset -> beam_cache_offset_out)",
)
def paddle_masked_multihead_attention(
    ctx: Context,
    x: Tensor,
    cache_kv: Tensor,
    beam_cache_offset: Tensor | None,
    compute_dtype: str,
    out_scale: float,
    quant_max_bound: float,
) -> tuple[Tensor | None, ...]:
    """One decoding step, on a query, a key and a value side by side."""
    batch, packed = x.ranked(2)
    pair, _, key_heads, _, size = cache_kv.ranked(5)
    ctx.require_equal(pair, 2, "the cache holds keys and values")
    dtype = result_type(x, out_scale, quant_max_bound, compute_dtype)
    out = Tensor((batch, packed - 2 * key_heads * size), dtype)
    ctx.require(out.shape[1] >= 1, "the input holds a query beside its key and value")
    return out, cache_kv.like(), beam_cache_offset and beam_cache_offset.like()

"""Paddle's attention over a cache that is kept in blocks, as its language model servers use it."""

from constraints import divisible
from infer_rules import Context, DType, Tensor, Trait, paddle
from infer_rules.attention.heads import head_size
from infer_rules.fused.precision import INT8_MAX, result_type


@paddle(
    "block_multihead_attention",
    "(Tensor qkv, Tensor key_cache, Tensor value_cache, Tensor seq_lens_encoder,"
    " Tensor seq_lens_decoder, Tensor seq_lens_this_time, Tensor padding_offsets,"
    " Tensor cum_offsets, Tensor cu_seqlens_q, Tensor cu_seqlens_k, Tensor block_tables,"
    " Tensor pre_key_cache = none, Tensor pre_value_cache = none, Tensor rope_emb = none,"
    " Tensor mask = none, Tensor tgt_mask = none, Tensor cache_k_quant_scales = none,"
    " Tensor cache_v_quant_scales = none, Tensor cache_k_dequant_scales = none,"
    " Tensor cache_v_dequant_scales = none, Tensor qkv_out_scale = none, Tensor qkv_bias = none,"
    " Tensor out_shift = none, Tensor out_smooth = none, Tensor max_enc_len_this_time = none,"
    " Tensor max_dec_len_this_time = none, int max_seq_len, int block_size, bool use_neox_style,"
    " bool dynamic_cachekv_quant = false, int quant_round_type = 1, float quant_max_bound = 127.0,"
    " float quant_min_bound = -127.0, float out_scale = -1, str compute_dtype = default,"
    " float rope_theta = 10000.0) -> Tensor(fmha_out), Tensor(qkv_out), Tensor(key_cache_out),"
    " Tensor(value_cache_out) inplace: (qkv -> qkv_out), (key_cache -> key_cache_out),"
    " (value_cache -> value_cache_out)",
)
@paddle(
    "block_multihead_attention_xpu",
    "(Tensor qkv, Tensor key_cache, Tensor value_cache, Tensor seq_lens_encoder,"
    " Tensor seq_lens_decoder, Tensor seq_lens_this_time, Tensor padding_offsets,"
    " Tensor cum_offsets, Tensor cu_seqlens_q, Tensor cu_seqlens_k, Tensor block_tables,"
    " Tensor cache_k_per_batch_maxs, Tensor cache_v_per_batch_maxs, Tensor pre_key_cache = none,"
    " Tensor pre_value_cache = none, Tensor rope_emb = none, Tensor mask = none,"
    " Tensor tgt_mask = none, Tensor cache_k_quant_scales = none,"
    " Tensor cache_v_quant_scales = none, Tensor cache_k_dequant_scales = none,"
    " Tensor cache_v_dequant_scales = none, Tensor qkv_out_scale = none, Tensor qkv_bias = none,"
    " Tensor out_shift = none, Tensor out_smooth = none, Tensor max_enc_len_this_time = none,"
    " Tensor max_dec_len_this_time = none, int max_seq_len, int block_size, bool use_neox_style,"
    " bool dynamic_cachekv_quant = false, int quant_round_type = 1, float quant_max_bound = 127.0,"
    " float quant_min_bound = -127.0, float out_scale = -1, str compute_dtype = default,"
    " float rope_theta = 10000.0) -> Tensor(fmha_out), Tensor(qkv_out), Tensor(key_cache_out),"
    " Tensor(value_cache_out) inplace: (qkv -> qkv_out), (key_cache -> key_cache_out),"
    " (value_cache -> value_cache_out)",
    traits=Trait.WRITES_OPERAND,
)
def paddle_block_multihead_attention(
    ctx: Context,
    qkv: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    out_scale: float,
    quant_max_bound: float,
    compute_dtype: str,
) -> tuple[Tensor, ...]:
    """Each row of `qkv` holds one token's query heads, then its key heads and its value heads."""
    (tokens, width), (_, key_heads, _, size) = qkv.ranked(2), key_cache.ranked(4)
    ctx.require((key_heads >= 1) & (size >= 1), "the cache has heads that are not empty")
    heads = head_size(ctx, width, size) - 2 * key_heads
    ctx.require(heads >= 0, "a token has room for its keys and values")
    ctx.require(divisible(heads, key_heads), "query heads share key heads evenly")
    bound = INT8_MAX if qkv.dtype.is_integer else quant_max_bound
    dtype = result_type(qkv, out_scale, bound, compute_dtype)
    mixed = Tensor((tokens, width - 2 * key_heads * size), dtype)
    return mixed, qkv.like(), key_cache.like(), key_cache.like(value_cache.dtype)


@paddle(
    "blha_get_max_len",
    "(Tensor seq_lens_encoder, Tensor seq_lens_decoder, Tensor batch_size)"
    " -> Tensor(max_enc_len_this_time), Tensor(max_dec_len_this_time)",
    macs=0,
)
def paddle_blha_get_max_len(ctx: Context) -> tuple[Tensor, Tensor]:
    longest = Tensor((1,), DType.INT32)
    return longest, longest

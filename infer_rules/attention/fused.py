"""The attention kernels that Paddle's passes put in the place of plain ops, and their helpers."""

from constraints import Dim, divisible
from infer_rules import Context, DType, ShapeOrData, Tensor, paddle
from infer_rules.core.operands import given, require_shape
from infer_rules.fused.transformer import KEPT


def _macs(q: Tensor, k: Tensor) -> Dim:
    """The heads come after the tokens, and values are as wide as keys."""
    return 2 * q.numel * k.shape[1]


def _projected_macs(input: Tensor, w: Tensor, result: Tensor) -> Dim:
    batch, length, _ = input.shape
    return batch * length * w.numel + 2 * result.numel * length


@paddle(
    "fused_dot_product_attention",
    "(Tensor q, Tensor k, Tensor v, Tensor bias = none, Tensor cu_seqlen_q = none,"
    " Tensor cu_seqlen_kv = none, float scaling_factor, float dropout_probability,"
    ' bool is_training = false, str mask_type_str = "none", str bias_type_str = "none")'
    " -> Tensor(out), Tensor(softmax_out), Tensor(rng_state)",
    random=True,
    macs=_macs,
)
def paddle_fused_dot_product_attention(
    ctx: Context, q: Tensor, k: Tensor, v: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    batch, length, heads, _ = q.ranked(4)
    for other in k, v:
        ctx.require_equal(batch, other.ranked(4)[0], "queries, keys and values have one batch")
    return q.like(), Tensor((batch, heads, length, 1), DType.FLOAT32), Tensor((2,), DType.INT64)


@paddle(
    "multihead_matmul",
    "(Tensor input, Tensor w, Tensor bias, Tensor bias_qk = none, bool transpose_q = false,"
    " bool transpose_k = true, bool transpose_v = false, float alpha = 1.0, int head_number = 1)",
    macs=_projected_macs,
)
def paddle_multihead_matmul(ctx: Context, input: Tensor, w: Tensor, bias: Tensor) -> Tensor:
    """The weights are [features, 3, hidden]. Paddle declares the input's shape, and resizes it."""
    batch, length, _ = input.ranked(3)
    bias.ranked_at_least(2)
    return Tensor((batch, length, w.ranked_at_least(3)[2]), input.dtype)


@paddle(
    "self_dp_attention",
    "(Tensor x, float alpha = 1.0, int head_number = 1)",
    macs=lambda x, result: 2 * result.numel * x.shape[1],
)
def paddle_self_dp_attention(ctx: Context, x: Tensor) -> Tensor:
    """The third axis holds the query, the key and the value."""
    batch, length, _, heads, size = x.ranked(5)
    return Tensor((batch, length, heads, size), x.dtype)


@paddle("qkv_unpack_mha", "(Tensor q, Tensor k, Tensor v, Tensor src_mask = none)", macs=_macs)
def paddle_qkv_unpack_mha(ctx: Context, q: Tensor) -> Tensor:
    return q.like()


@paddle(
    "calc_reduced_attn_scores",
    "(Tensor q, Tensor k, Tensor softmax_lse)",
    macs=lambda q, k: q.numel * k.shape[1],
)
def paddle_calc_reduced_attn_scores(
    ctx: Context, q: Tensor, k: Tensor, softmax_lse: Tensor
) -> Tensor:
    """The attention that each key gets, summed over the queries."""
    (batch, _, heads, size), (key_batch, keys, _, key_size) = q.ranked(4), k.ranked(4)
    sum_batch, sum_heads, _ = softmax_lse.ranked(3)
    for other in key_batch, sum_batch:
        batch = ctx.require_equal(batch, other, "all operands have one batch")
    heads = ctx.require_equal(heads, sum_heads, "each query head has its softmax sums")
    ctx.require_equal(size, key_size, "query and key heads have the same size")
    return Tensor((batch, heads, 1, keys), DType.FLOAT32)


@paddle(
    "fused_gate_attention",
    "(Tensor query, Tensor key = none, Tensor query_weight = none, Tensor key_weight = none,"
    " Tensor value_weight = none, Tensor qkv_weight = none, Tensor nonbatched_bias = none,"
    " Tensor src_mask, Tensor gate_weight = none, Tensor gate_bias = none,"
    " Tensor out_linear_weight, Tensor out_linear_bias, bool has_gating = true,"
    " bool merge_qkv = true, bool use_flash_attn = false) -> Tensor(query_transpose_out),"
    " Tensor(key_transpose_out), Tensor(value_transpose_out), Tensor(qkv_transpose_out),"
    " Tensor(softmax_out), Tensor(softmax_lse), Tensor(fmha_out), Tensor(gate_out), Tensor(out)",
)
def paddle_fused_gate_attention(
    ctx: Context, query: Tensor, key: Tensor | None, qkv_weight: Tensor | None, merge_qkv: bool
) -> tuple[ShapeOrData, ...]:
    features = query.ranked(4)[3]
    if merge_qkv:
        three, _, _, inputs = given(qkv_weight, "qkv_weight").ranked(4)
        ctx.require_equal(three, 3, "the weights make queries, keys and values")
        ctx.require_equal(features, inputs, "the weights have a row for each input feature")
    else:
        given(key, "key").ranked(4)
    return *[KEPT] * 8, query.like()


@paddle(
    "fused_token_prune",
    "(Tensor attn, Tensor x, Tensor mask, Tensor new_mask, bool keep_first_token = true,"
    " bool keep_order = false) -> Tensor(slimmed_x), Tensor(cls_inds)",
    macs=0,
)
def paddle_fused_token_prune(
    ctx: Context, attn: Tensor, x: Tensor, mask: Tensor, new_mask: Tensor
) -> tuple[Tensor, Tensor]:
    """Keep the tokens that get the most attention, as many as the new mask has rows."""
    batch, length, features = x.ranked(3)
    scores = (batch, attn.ranked(4)[1], length, length)
    require_shape(ctx, attn, scores, "each pair of tokens has a score")
    require_shape(ctx, mask, scores, "the mask has the shape of the scores")
    kept = new_mask.ranked(4)[2]
    return Tensor((batch, kept, features), x.dtype), Tensor((batch, kept), DType.INT64)


_MOST_ROTATED = 1024


@paddle("fused_partial_rope", "(Tensor x, Tensor cos, Tensor sin)", macs=0)
def paddle_fused_partial_rope(ctx: Context, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    (_, length, _, size), rotated = x.ranked(4), cos.ranked(4)[3]
    for table in cos, sin:
        require_shape(ctx, table, (1, length, 1, rotated), "each position has its angles")
    ctx.require(divisible(rotated, 2), "the rotated features come in pairs")
    ctx.require(rotated <= size, "a head has the features that are rotated")
    ctx.require(rotated <= _MOST_ROTATED, f"at most {_MOST_ROTATED} features are rotated")
    return x.like()

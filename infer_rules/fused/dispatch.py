"""Paddle's steps of a mixture of experts: send tokens to their experts, and collect them again."""

from constraints import Dim, ceildiv, maximum
from infer_rules import Context, DType, Shape, ShapeOrData, Tensor, Unknown, paddle
from infer_rules.core.operands import positive, require_features, require_shape, share
from infer_rules.quantization.float8 import BLOCK, FLOAT8

MACS = 0

_ONE_ROW_EACH = "each token has one row of scores"
_NO_TOKEN_LEFT = Unknown("it is a scalar if no token goes to these experts, and else a vector")


def _gate(
    ctx: Context, x: Tensor, gate_logits: Tensor, corr_bias: Tensor | None, k: int
) -> tuple[Dim, Dim, tuple[Tensor, ...]]:
    """The number of tokens, that of experts, and the tables that say where each token went."""
    rows, experts = gate_logits.ranked(2)
    tokens = ctx.require_equal(x.ranked(2)[0], rows, _ONE_ROW_EACH)
    ctx.require(experts >= k, "there are at least k experts")
    require_features(ctx, experts, corr_bias=corr_bias)
    weights, places = Tensor((tokens, k), DType.FLOAT32), Tensor((k, tokens), DType.INT32)
    offsets = Tensor((experts,), DType.INT64)
    return tokens, experts, (weights, places, offsets, weights.like(DType.INT32))


@paddle(
    "moe_gate_dispatch",
    "(Tensor x, Tensor gate_logits, Tensor corr_bias = none, int64_t k, int64_t capacity,"
    " bool use_pad) -> Tensor(y), Tensor(combine_weights), Tensor(scatter_index),"
    " Tensor(expert_offset), Tensor(expert_id)",
)
def paddle_moe_gate_dispatch(
    ctx: Context,
    x: Tensor,
    gate_logits: Tensor,
    corr_bias: Tensor | None,
    k: int,
    capacity: int,
    use_pad: bool,
) -> tuple[Tensor, ...]:
    tokens, experts, tables = _gate(ctx, x, gate_logits, corr_bias, k)
    return Tensor((experts * capacity if use_pad else tokens * k, x.shape[1]), x.dtype), *tables


@paddle(
    "moe_gate_dispatch_and_quant",
    "(Tensor x, Tensor gate_logits, Tensor corr_bias = none, int64_t k, int64_t capacity,"
    " bool use_pad, bool use_pow2_scale) -> Tensor(out_fp8), Tensor(scale),"
    " Tensor(combine_weights), Tensor(scatter_index), Tensor(expert_offset), Tensor(expert_id)",
)
def paddle_moe_gate_dispatch_and_quant(
    ctx: Context,
    x: Tensor,
    gate_logits: Tensor,
    corr_bias: Tensor | None,
    k: int,
    capacity: int,
    use_pad: bool,
) -> tuple[Tensor, ...]:
    sent, *tables = paddle_moe_gate_dispatch(ctx, x, gate_logits, corr_bias, k, capacity, use_pad)
    blocks = share(ctx, sent.shape[1], BLOCK, "a token is a whole number of blocks")
    return sent.like(FLOAT8), Tensor((sent.shape[0], blocks), DType.FLOAT32), *tables


@paddle(
    "moe_gate_dispatch_auto",
    "(Tensor x, Tensor gate_logits, Tensor corr_bias = none, int64_t k, int64_t capacity,"
    " bool use_pad) -> Tensor(y), Tensor(combine_weights), Tensor(scatter_index),"
    " Tensor(expert_offset), Tensor(expert_id)",
)
def paddle_moe_gate_dispatch_auto(
    ctx: Context, x: Tensor, gate_logits: Tensor, corr_bias: Tensor | None, k: int, use_pad: bool
) -> tuple[Tensor, ...]:
    tokens, experts, tables = _gate(ctx, x, gate_logits, corr_bias, positive(k, "k"))
    rows = (experts, tokens * k // experts) if use_pad else (tokens, k)
    return Tensor((*rows, x.shape[1]), x.dtype), *tables


@paddle(
    "moe_gate_dispatch_permute",
    "(Tensor x, Tensor gate_logits, Tensor corr_bias = none, int64_t k, int64_t capacity,"
    " int64_t world_size) -> Tensor(y), Tensor(combine_weights), Tensor(scatter_index),"
    " Tensor(expert_offset), Tensor(expert_id)",
)
def paddle_moe_gate_dispatch_permute(
    ctx: Context,
    x: Tensor,
    gate_logits: Tensor,
    corr_bias: Tensor | None,
    k: int,
    capacity: int,
    world_size: int,
) -> tuple[Tensor, ...]:
    _, experts, tables = _gate(ctx, x, gate_logits, corr_bias, k)
    devices = positive(world_size, "world_size")
    local = share(ctx, experts, devices, "each device has as many experts as the others")
    return Tensor((local, devices, capacity, x.shape[1]), x.dtype), *tables


@paddle(
    "moe_gate_dispatch_partial_nosoftmaxtopk",
    "(Tensor x, Tensor combine_weights, Tensor expert_id, int64_t k, int64_t capacity,"
    " int64_t num_experts, bool use_pad, int64_t expert_start_index, int64_t expert_end_index,"
    " bool reverse_token_drop) -> Tensor(y), Tensor(combine_weights_out), Tensor(scatter_index),"
    " Tensor(scatter_index_rev), Tensor(expert_offset), Tensor(expert_nums_local)",
)
def paddle_moe_gate_dispatch_partial(
    ctx: Context,
    x: Tensor,
    combine_weights: Tensor,
    k: int,
    capacity: int,
    num_experts: int,
    use_pad: bool,
    expert_start_index: int,
    expert_end_index: int,
) -> tuple[ShapeOrData, ...]:
    """Only the tokens of a range of experts are sent. If there is none, one row stands in."""
    tokens, features = x.ranked(2)
    require_shape(ctx, combine_weights, (tokens, k), "each token has a weight for each choice")
    ctx.require(tokens >= 1, "there is a token")
    ctx.require(1 <= k <= num_experts, "there are at least k experts")
    ctx.require(expert_start_index < expert_end_index, "the range of experts is not empty")
    rows: Dim = (expert_end_index - expert_start_index) * capacity
    sources: ShapeOrData = Tensor((rows,), DType.INT32)
    if not use_pad:
        reason = "the number of tokens that go to these experts"
        rows, sources = ctx.fresh("sent", reason, 1, maximum(tokens * k, 1)), _NO_TOKEN_LEFT
    counts, places = Tensor((num_experts,), DType.INT64), Tensor((k, tokens), DType.INT32)
    weights = Tensor((tokens, k), DType.FLOAT32)
    return Tensor((rows, features), x.dtype), weights, places, sources, counts, counts


@paddle("moe_combine", "(Tensor x, Tensor combine_weights, Tensor scatter_index)")
@paddle("moe_combine_auto", "(Tensor x, Tensor combine_weights, Tensor scatter_index)")
def paddle_moe_combine(ctx: Context, x: Tensor, combine_weights: Tensor) -> Tensor:
    return Tensor((combine_weights.ranked(2)[0], x.ranked(2)[1]), x.dtype)


@paddle(
    "moe_combine_no_weight",
    "(Tensor x, Tensor combine_weight, Tensor scatter_index, float epsilon = 1.0e-15)",
)
def paddle_moe_combine_no_weight(ctx: Context, x: Tensor, scatter_index: Tensor) -> Tensor:
    (rows, features), (tokens, k) = x.ranked(2), scatter_index.ranked(2)
    ctx.require_equal(rows, tokens * k, "each choice of each token has a row")
    return Tensor((tokens, features), x.dtype)


@paddle(
    "moe_permute",
    "(Tensor hidden_states, Tensor scale = none, Tensor expert_routemap_topk,"
    " Tensor expert_prob_topk, int num_experts, int[] tokens_per_expert, int padding_alignment,"
    " bool do_gather, bool using_ue8m0_scale = false, bool return_expert_indices = false,"
    " int override_buffer_size = -1) -> Tensor(hidden_states_unzipped),"
    " Tensor(zipped_expertwise_rowmap), Tensor(token_prob_unzipped), Tensor(scale_unzipped),"
    " Tensor(expert_indices)",
)
def paddle_moe_permute(
    ctx: Context,
    hidden_states: Tensor,
    scale: Tensor | None,
    expert_routemap_topk: Tensor,
    expert_prob_topk: Tensor,
    num_experts: int,
    tokens_per_expert: Shape,
    padding_alignment: int,
    do_gather: bool,
    using_ue8m0_scale: bool,
    return_expert_indices: bool,
    override_buffer_size: int,
) -> tuple[Tensor, ...]:
    """Each expert's tokens are padded to the alignment. A result that is not wanted is empty."""
    tokens, features = hidden_states.ranked(2)
    expert_routemap_topk.ranked(2)
    expert_prob_topk.ranked(2)
    rows: Dim = override_buffer_size
    if override_buffer_size == -1:
        unit = positive(padding_alignment, "padding_alignment")
        ctx.require(len(tokens_per_expert) >= num_experts, "each expert has a count of tokens")
        rows = sum(ceildiv(count, unit) * unit for count in tokens_per_expert[:num_experts])
    scales = (rows, scale.ranked(2)[1]) if scale is not None and do_gather else (0,)
    return (
        Tensor((rows if do_gather else 0, features), hidden_states.dtype),
        Tensor((tokens, num_experts), DType.INT32),
        Tensor((rows,), DType.FLOAT32),
        Tensor(scales, DType.INT32 if using_ue8m0_scale else DType.FLOAT32),
        Tensor((rows if return_expert_indices else 0,), DType.INT32),
    )


@paddle(
    "moe_unpermute",
    "(Tensor hidden_states_unzipped, Tensor zipped_expertwise_rowmap, Tensor expert_routemap_topk,"
    " Tensor token_prob_unzipped, int total_zipped_tokens_num, int num_experts,"
    " bool use_mix_precision, bool using_weighted_combine = false) -> Tensor(hidden_states),"
    " Tensor(expert_prob_topk)",
)
def paddle_moe_unpermute(
    ctx: Context,
    hidden_states_unzipped: Tensor,
    expert_routemap_topk: Tensor,
    total_zipped_tokens_num: int,
) -> tuple[Tensor, Tensor]:
    features, k = hidden_states_unzipped.ranked(2)[1], expert_routemap_topk.ranked(2)[1]
    collected = Tensor((total_zipped_tokens_num, features), hidden_states_unzipped.dtype)
    return collected, Tensor((total_zipped_tokens_num, k), DType.FLOAT32)


@paddle(
    "build_src_rank_and_local_expert_id",
    "(Tensor expert_num_global_tensor, int64_t[] expert_num_global, int64_t num_local_experts)"
    " -> Tensor(vector), Tensor(local_expert_id)",
)
def paddle_build_src_rank(ctx: Context, expert_num_global: Shape) -> tuple[Tensor, Tensor]:
    by_token = Tensor((sum(expert_num_global),), DType.INT32)
    return by_token, by_token


@paddle(
    "expand_modality_expert_id",
    "(Tensor expert_id, int64_t num_expert_per_modality, int64_t group_size,"
    " int64_t modality_offset, bool is_group_expert)",
)
def paddle_expand_modality_expert_id(ctx: Context, expert_id: Tensor) -> Tensor:
    return Tensor(expert_id.ranked(2), expert_id.dtype)


@paddle(
    "cal_aux_loss",
    "(Tensor gate_prob, Tensor dispatch_mask, Tensor tokens_mask = none,"
    " Tensor dispatch_tokens_mask = none, int64_t num_experts, bool use_group, int64_t moe_k,"
    " float clip_min) -> Tensor(l_aux_loss), Tensor(seqlen_float), Tensor(ce)",
)
def paddle_cal_aux_loss(
    ctx: Context, gate_prob: Tensor, dispatch_mask: Tensor, tokens_mask: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    """The loss that balances the experts, the number of tokens, and each expert's share."""
    tokens, experts = gate_prob.ranked(2)
    ctx.require(tokens >= experts, "there are at least as many tokens as experts")
    ctx.require_equal(dispatch_mask.ranked(1, 2)[-1], experts, "the mask covers the experts")
    require_shape(ctx, tokens_mask, (tokens,), "the mask of tokens has an item for each")
    number = Tensor((), gate_prob.dtype)
    return number, number, Tensor((experts,), gate_prob.dtype)


@paddle(
    "batched_gemm",
    "(Tensor lhs, Tensor rhs, int64_t[] batch_sizes, bool trans_lhs, bool trans_rhs)",
    macs=lambda lhs, result: lhs.numel * result.shape[-1],
)
def paddle_batched_gemm(
    ctx: Context, lhs: Tensor, rhs: Tensor, batch_sizes: Shape, trans_lhs: bool, trans_rhs: bool
) -> Tensor:
    """Each expert multiplies its run of rows. With `trans_lhs`, the product is over those rows."""
    rows, features = lhs.ranked(2)
    ctx.require(not (trans_lhs and trans_rhs), "at most one factor is transposed")
    ctx.require_equal(rows, sum(batch_sizes), "the runs make up the rows")
    if trans_lhs:
        ctx.require_equal(rows, rhs.ranked(2)[0], "both factors have the same rows")
        return Tensor((len(batch_sizes), features, rhs.shape[1]), lhs.dtype)
    experts, inner, columns = rhs.ranked(3)
    if trans_rhs:
        inner, columns = columns, inner
    ctx.require_equal(experts, len(batch_sizes), "each run has its weights")
    ctx.require_equal(features, inner, "the weights have a row for each input feature")
    return Tensor((rows, columns), lhs.dtype)

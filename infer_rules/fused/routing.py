"""The routers of a mixture of experts, and the experts whose weights are packed in blocks."""

from math import prod

from constraints import divisible
from infer_rules import Context, DType, Tensor
from infer_rules.core.operands import positive, require_features, require_shape, share
from infer_rules.dialects import microsoft

_PROJECTION_BLOCK = 256


@microsoft(
    "MoEGroupRouter",
    "(Tensor logits, Tensor expert_bias, Tensor projection_weight = none, int top_k,"
    " int n_group = 1, int topk_group = 1, int group_topk = 2, float router_sentinel = -10000)"
    " -> Tensor(router_probs), Tensor(selection_scores), Tensor(router_weights)",
    macs=lambda logits, projection_weight: (
        logits.numel * projection_weight.shape[0] if projection_weight else 0
    ),
)
def microsoft_moe_group_router(
    ctx: Context,
    logits: Tensor,
    expert_bias: Tensor,
    projection_weight: Tensor | None,
    top_k: int,
    n_group: int,
    topk_group: int,
    group_topk: int,
) -> tuple[Tensor, ...]:
    *tokens, experts = logits.ranked_at_least(2)
    if projection_weight is not None:
        width, experts = logits.ranked(2)[1], projection_weight.ranked(2)[0]
        require_shape(ctx, projection_weight, (experts, width), "each feature has a weight")
        ctx.require(divisible(width, _PROJECTION_BLOCK), "the features come in whole blocks")
    require_features(ctx, experts, expert_bias=expert_bias)
    positive(group_topk, "group_topk")
    ctx.require(divisible(experts, positive(n_group, "n_group")), "the experts divide into groups")
    ctx.require(positive(topk_group, "topk_group") <= n_group, "there are enough groups to pick")
    ctx.require(positive(top_k, "top_k") <= experts, "there are enough experts to pick")
    scores = Tensor((prod(tokens), experts), logits.dtype)
    return scores, scores.like(DType.FLOAT32), scores.like(DType.FLOAT32)


@microsoft(
    "RouterGateUpProj",
    "(Tensor x, Tensor w, int router_size) -> Tensor(router), Tensor(activated)",
    macs=lambda x, w: x.numel * w.shape[1],
)
def microsoft_router_gate_up_proj(
    ctx: Context, x: Tensor, w: Tensor, router_size: int
) -> tuple[Tensor, Tensor]:
    """One product gives the router's logits, and a shared expert's gate and its input."""
    (*tokens, features), (rows, columns) = x.ranked_at_least(1), w.ranked(2)
    ctx.require_equal(features, rows, "the weights have a row for each input feature")
    ctx.require(columns >= router_size, "the weights have the router's columns")
    inner = share(ctx, columns - router_size, 2, "the other columns split into two halves")
    return Tensor((*tokens, router_size), x.dtype), Tensor((*tokens, inner), x.dtype)


@microsoft(
    "MoEPacked",
    "(Tensor x, Tensor router_probs, Tensor gate_weights, Tensor up_weights = none,"
    " Tensor down_weights, Tensor router_weights = none, int gate_type, int down_type,"
    " int up_type = -1, int k = 1)",
)
def microsoft_moe_packed(
    ctx: Context,
    x: Tensor,
    router_probs: Tensor,
    gate_weights: Tensor,
    up_weights: Tensor | None,
    down_weights: Tensor,
    router_weights: Tensor | None,
    k: int,
) -> Tensor:
    (*tokens, hidden), (routed, experts) = x.ranked_at_least(1), router_probs.ranked(2)
    ctx.require_equal(prod(tokens), routed, "the router scores every token")
    ctx.require(experts >= positive(k, "k"), "there are enough experts to pick from")
    require_shape(ctx, router_weights, router_probs.shape, "every score has a weight")
    inner = gate_weights.ranked(3)[1]
    for weights, rows in (gate_weights, inner), (up_weights, inner), (down_weights, hidden):
        if weights is not None:
            wanted = (experts, rows, weights.ranked(3)[2])
            require_shape(ctx, weights, wanted, "each expert has a packed row for each output")
    return x.like()

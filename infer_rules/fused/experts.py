"""Mixture of experts: each token passes through the small networks that its router picks."""

from math import prod

from infer_rules import Context, Tensor
from infer_rules.core.operands import require_shape
from infer_rules.core.registry import microsoft

_ROUTING = (
    "int k = 1, bool normalize_routing_weights = false, bool use_sparse_mixer = false,"
    " str activation_type = relu, float activation_alpha = 1, float activation_beta = 0,"
    " int swiglu_fusion = 0, float swiglu_limit = none, bool swiglu_limit_after_activation = false"
)


@microsoft(
    "MoE",
    "(Tensor x, Tensor router_probs, Tensor fc1_weights, Tensor fc1_bias = none,"
    " Tensor fc2_weights, Tensor fc2_bias = none, Tensor fc3_weights = none,"
    f" Tensor fc3_bias = none, {_ROUTING})",
)
@microsoft(
    "QMoE",
    "(Tensor x, Tensor router_probs, Tensor fc1_weights, Tensor fc1_scales = none,"
    " Tensor fc1_bias = none, Tensor fc2_weights, Tensor fc2_scales = none, Tensor fc2_bias = none,"
    " Tensor fc3_weights = none, Tensor fc3_scales = none, Tensor fc3_bias = none,"
    " Tensor fc1_zero_points = none, Tensor fc2_zero_points = none, Tensor fc3_zero_points = none,"
    " Tensor router_weights = none, Tensor fc1_global_scale = none, Tensor fc2_global_scale = none,"
    " Tensor fc1_act_scale = none, Tensor fc2_act_scale = none, Tensor fc1_act_block_scale = none,"
    f" Tensor fc2_act_block_scale = none, {_ROUTING}, str quant_type = int, int block_size = none,"
    " int expert_weight_bits = 4, int fc1_expert_weight_bits = none,"
    " int fc2_expert_weight_bits = none, int fc3_expert_weight_bits = none,"
    " int weights_prepacked = -1, int accuracy_level = 0)",
)
def microsoft_moe(
    ctx: Context,
    x: Tensor,
    router_probs: Tensor,
    fc1_weights: Tensor,
    fc2_weights: Tensor,
    fc3_weights: Tensor | None,
    fc2_bias: Tensor | None,
    k: int,
    router_weights: Tensor | None = None,
) -> Tensor:
    """Older files transpose the weights, so only the number of experts is read from them."""
    *tokens, hidden = x.ranked(2, 3)
    routed, experts = router_probs.ranked(2)
    ctx.require_equal(prod(tokens), routed, "the router scores every token")
    ctx.require(experts >= k, "there are enough experts to pick from")
    for weights in filter(None, (fc1_weights, fc2_weights, fc3_weights)):
        ctx.require_equal(weights.ranked(3)[0], experts, "every expert has weights")
    require_shape(ctx, fc2_bias, (experts, hidden), "every expert has a bias for each feature")
    require_shape(ctx, router_weights, router_probs.shape, "every score has a weight")
    return x.like()

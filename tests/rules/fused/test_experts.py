from math import prod

from tests.rules.fused.cases import codes, maybe, near_miss, one_of, sizes
from tests.rules.harness import checks, ones


@checks("com.microsoft.MoE", "com.microsoft.QMoE")
def test_moe(draw, op):
    tokens, (experts,) = sizes(draw, one_of(draw, 1, 2)), sizes(draw, 1, least=1)
    hidden, inner = 4, 8
    weights = dict(
        fc1_weights=ones(experts, 2 * inner, hidden), fc2_weights=ones(experts, hidden, inner)
    )
    if op.name.endswith("QMoE"):
        weights = dict(
            fc1_weights=codes(experts, 2 * inner, hidden // 2),
            fc2_weights=codes(experts, hidden, inner // 2),
            fc1_scales=ones(experts, 2 * inner),
            fc2_scales=ones(experts, hidden),
        )
    return near_miss(
        draw,
        x=ones(*tokens, hidden),
        router_probs=ones(prod(tokens), experts),
        **weights,
        fc2_bias=maybe(draw, ones(experts, hidden)),
        k=one_of(draw, 1, 2),
        activation_type="swiglu",
        swiglu_fusion=1,
    )

from hypothesis import strategies as st

from tests.rules.fused.cases import maybe, sizes
from tests.rules.harness import checks, ones
from tests.rules.onnx_oracles import run_by, specified


@checks("com.microsoft.MoEGroupRouter")
def test_group_router(draw, op):
    groups, size = sizes(draw, 2, least=1)
    picked = draw(st.integers(1, groups))
    return dict(
        logits=ones(*sizes(draw, draw(st.integers(1, 2))), groups * size),
        expert_bias=ones(groups * size),
        n_group=groups,
        topk_group=picked,
        top_k=draw(st.integers(1, groups * size)),
        result_count=1,
    )


ROUTER = "com.microsoft.MoEGroupRouter"


@checks(ROUTER, oracle=run_by("without_first_result", ROUTER))
def test_router_with_full_scores(draw, op):
    tokens, experts, blocks = sizes(draw, 3, least=1)
    weights = maybe(draw, ones(experts, 256 * blocks))
    logits = ones(tokens, experts if weights is None else 256 * blocks)
    return dict(logits=logits, expert_bias=ones(experts), projection_weight=weights, top_k=1)


EXPERTS = dict(gate_weights="uint8[4, 64, 34]", up_weights="uint8[4, 64, 34]", k=2)
EXPERTS |= dict(down_weights="uint8[4, 32, 68]", gate_type=8, up_type=8, down_type=8)

test_without_kernels = specified(
    {
        "com.microsoft.RouterGateUpProj": (
            dict(x="float16[2, 3, 8]", w="float16[8, 14]", router_size=4),
            ["float16[2, 3, 4]", "float16[2, 3, 5]"],
            *[dict(w=shape) for shape in [(7, 14), (8, 13), (8, 2)]],
        ),
        "com.microsoft.MoEPacked": (
            dict(EXPERTS, x="float16[2, 3, 32]", router_probs=(6, 4)),
            ["float16[2, 3, 32]"],
            dict(router_probs=(5, 4)),
            dict(k=5),
            dict(router_weights=(6, 3)),
            dict(down_weights="uint8[4, 64, 68]"),
        ),
    }
)

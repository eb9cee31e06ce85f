from math import prod

from tests.rules.fused.cases import codes, maybe, one_of, sizes
from tests.rules.harness import checks, ones


def has_gates_apart(given):
    return given["activation_type"] == "swiglu" and given["swiglu_fusion"] != 1


# Only the CUDA kernels take gates that are not interleaved with their features.
@checks("com.microsoft.MoE", "com.microsoft.QMoE", excused=has_gates_apart)
def test_moe(draw, op):
    tokens, (experts,) = sizes(draw, one_of(draw, 1, 2)), sizes(draw, 1, least=1)
    hidden, inner, transposed = 4, one_of(draw, 4, 8), one_of(draw, False, False, True)
    arguments = dict(activation_type="swiglu", swiglu_fusion=1, k=one_of(draw, 1, 2))
    bits = one_of(draw, 4, 8)
    for layer, outputs, inputs in ("fc1", 2 * inner, hidden), ("fc2", hidden, inner):
        rows, columns = (inputs, outputs) if transposed else (outputs, inputs)
        arguments[f"{layer}_bias"] = maybe(draw, ones(experts, outputs))
        arguments[f"{layer}_weights"] = ones(experts, rows, columns)
        if op.name.endswith("QMoE"):
            arguments[f"{layer}_weights"] = codes(experts, rows, columns * bits // 8)
            arguments |= {f"{layer}_scales": ones(experts, outputs), "expert_weight_bits": bits}
    return dict(x=ones(*tokens, hidden), router_probs=ones(prod(tokens), experts), **arguments)

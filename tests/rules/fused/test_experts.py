from math import prod

from tests.rules.fused.cases import codes, maybe, one_of, sizes
from tests.rules.harness import checks, ones


def has_gates_apart(given):
    return given["activation_type"] == "swiglu" and given["swiglu_fusion"] != 1


# Only the CUDA kernels take gates that are not interleaved with their features.
@checks("com.microsoft.MoE", "com.microsoft.QMoE", excused=has_gates_apart)
def test_moe(draw, op):
    tokens, (experts,) = sizes(draw, one_of(draw, 1, 2)), sizes(draw, 1, least=1)
    hidden, inner, transposed = 32, one_of(draw, 32, 64), one_of(draw, False, False, True)
    gated, bits, block = one_of(draw, 0, 1), one_of(draw, 4, 8), maybe(draw, 16)
    arguments = dict(activation_type="swiglu" if gated else "relu", swiglu_fusion=gated)
    arguments["k"] = one_of(draw, 1, 2)
    for layer, outputs, inputs in ("fc1", (1 + gated) * inner, hidden), ("fc2", hidden, inner):
        rows, columns = (inputs, outputs) if transposed else (outputs, inputs)
        arguments[f"{layer}_bias"] = maybe(draw, ones(experts, outputs))
        arguments[f"{layer}_weights"] = ones(experts, rows, columns)
        if op.name.endswith("QMoE"):
            arguments[f"{layer}_weights"] = codes(experts, rows, columns * bits // 8)
            arguments[f"{layer}_scales"] = ones(experts, outputs, *[inputs // 16] * bool(block))
            arguments |= dict(expert_weight_bits=bits, block_size=block)
    return dict(x=ones(*tokens, hidden), router_probs=ones(prod(tokens), experts), **arguments)

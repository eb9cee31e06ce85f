"""Mixture of experts: each token passes through the small networks that its router picks."""

from math import prod
from typing import Any

from constraints import Cond, Dim, all_of, any_of, ceildiv, eq
from infer_rules import Context, DType, Tensor
from infer_rules.core.fitting import are_same
from infer_rules.core.operands import positive, require_shape
from infer_rules.dialects import microsoft
from infer_rules.quantization.formats import block_length

_ROUTING = (
    "int k = 1, bool normalize_routing_weights = false, bool use_sparse_mixer = false,"
    " str activation_type = relu, float activation_alpha = 1, float activation_beta = 0,"
    " int swiglu_fusion = 0, float swiglu_limit = none, bool swiglu_limit_after_activation = false"
)


def _bits(given: dict[str, Any], layer: str) -> int:
    """The bits of a weight, where an element of the tensor counts as 8."""
    if given[f"{layer}_weights"].dtype is not DType.UINT8:
        return 8
    name = f"{layer}_expert_weight_bits"
    return positive(given.get(name) or given.get("expert_weight_bits"), name)


def _networks_fit(given: dict[str, Any], experts: Dim, hidden: Dim, transposed: bool) -> Cond:
    """Whether the layers widen a token and narrow it again. Older files transpose the weights."""
    _, rows, stored = given["fc2_weights"].ranked(3)
    inner = rows if transposed else stored * 8 // _bits(given, "fc2")
    has_gate = given["activation_type"] in ("swiglu", "geglu") and given["fc3_weights"] is None
    layers = {"fc1": ((1 + has_gate) * inner, hidden), "fc2": (hidden, inner)}
    if given["fc3_weights"] is not None:
        layers["fc3"] = inner, hidden
    fits = [inner >= 1]
    for layer, (outputs, inputs) in layers.items():
        rows, columns = (inputs, outputs) if transposed else (outputs, inputs)
        count, height, width = given[f"{layer}_weights"].ranked(3)
        wanted = experts, rows, columns * _bits(given, layer)
        fits.append(are_same((count, height, 8 * width), wanted))
        if bias := given[f"{layer}_bias"]:
            fits.append(are_same(bias.shape, (experts, outputs)))
        # An 8-bit float shares its scale with a square of weights, and any other with a row.
        if (scales := given.get(f"{layer}_scales")) and given["quant_type"] != "fp8":
            fits.append(are_same(scales.shape[:2], (experts, outputs)))
            if scales.rank == 3 and given["quant_type"] == "int" and (given["block_size"] or 0) > 0:
                fits.append(eq(scales.shape[2], ceildiv(inputs, block_length(given["block_size"]))))
    return all_of(fits)


def _macs(x: Tensor, k: int, **given: Any) -> Dim:
    """Each token meets every weight of the k experts that it is sent to."""
    layers = [layer for layer in ("fc1", "fc2", "fc3") if given[f"{layer}_weights"] is not None]
    weights = [8 * prod(given[f"{n}_weights"].shape[1:]) // _bits(given, n) for n in layers]
    count: Dim = prod(x.shape[:-1]) * k * sum(weights)
    return count


@microsoft(
    "MoE",
    "(Tensor x, Tensor router_probs, Tensor fc1_weights, Tensor fc1_bias = none,"
    " Tensor fc2_weights, Tensor fc2_bias = none, Tensor fc3_weights = none,"
    f" Tensor fc3_bias = none, {_ROUTING})",
    macs=_macs,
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
    macs=_macs,
)
def microsoft_moe(ctx: Context, x: Tensor, router_probs: Tensor, **given: Any) -> Tensor:
    *tokens, hidden = x.ranked(2, 3)
    routed, experts = router_probs.ranked(2)
    ctx.require_equal(prod(tokens), routed, "the router scores every token")
    ctx.require(experts >= positive(given["k"], "k"), "there are enough experts to pick from")
    require_shape(ctx, given.get("router_weights"), router_probs.shape, "every score has a weight")
    ctx.require(hidden >= 1, "a token has features")
    fits = any_of(_networks_fit(given, experts, hidden, transposed) for transposed in (False, True))
    ctx.require(fits, "each expert's weights, scales and biases fit the hidden size and each other")
    return x.like()

"""The multiply-accumulates of a gradient op, from those of its forward op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from constraints import Dim, UndecidedError
from infer_rules import Null, ShapeOrData
from infer_rules.core.costs import declared_macs, parameters_of
from infer_rules.core.registry import Cost, Rule

# The gradient of each factor of a product is another product of the same size.
_FACTORS = {
    "addmm baddbmm bmm dot legacy_matmul matmul matmul_with_flatten": "x y",
    "batch_fc": "input w",
    "conv2d conv3d depthwise_conv2d depthwise_conv2d_bias depthwise_conv3d_bias": "input filter",
    "conv2d_transpose conv3d_transpose deformable_conv depthwise_conv2d_transpose": "x filter",
    "linear_v2": "input weight",
    "mv": "x vec",
    "weight_only_linear": "x",
}
# These kernels compute the gradients of both factors of every product, whichever are asked for.
_LAYERS = "flash_attn flash_attn_qkvpacked flash_attn_v3 flashmask_attention gru gru_unit lstm rnn"


def gradient_macs(name: str, forward: Rule, gives: Sequence[str]) -> Cost:
    """`gives` names the primal of each result. Higher gradients of a product are not counted."""
    count = declared_macs(forward)
    if not callable(count):
        return 0 if count == 0 else None
    plain = name.removesuffix("_grad")
    factors = next((row.split() for names, row in _FACTORS.items() if plain in names.split()), [])
    if not factors and plain not in _LAYERS.split():
        return None

    def macs(results: Sequence[ShapeOrData], **given: Any) -> Dim | None:
        defaults = {param.name: param.default for param in forward.info.params}
        known = defaults | {key: value for key, value in given.items() if value is not None}
        known["result"] = given.get("out_grad")
        wanted = {key: known[key] for key in parameters_of(count)[0] if key in known}
        if None in [wanted[key] for key in wanted if key in given or key == "result"]:
            raise UndecidedError("it lacks an operand of the forward op")
        made = [primal for primal, x in zip(gives, results, strict=False) if type(x) is not Null]
        once = count(**wanted)
        return None if once is None else once * (len({*made} & {*factors}) if factors else 2)

    return macs

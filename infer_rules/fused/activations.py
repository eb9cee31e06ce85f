"""Activations, alone or fused with a bias or a gate."""

from infer_rules import Context, Tensor
from infer_rules.fused.operands import microsoft, require_features


@microsoft("Gelu", "(Tensor x)")
@microsoft("QuickGelu", "(Tensor x, float alpha = 1.702)")
def microsoft_gelu(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@microsoft("BiasGelu", "(Tensor x, Tensor bias)")
@microsoft("FastGelu", "(Tensor x, Tensor bias = none)")
def microsoft_bias_gelu(ctx: Context, x: Tensor, bias: Tensor | None) -> Tensor:
    require_features(ctx, x.ranked_at_least(1)[-1], bias=bias)
    return x.like()

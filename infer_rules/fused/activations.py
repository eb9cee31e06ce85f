"""Activations, alone or fused with a bias or a gate."""

from infer_rules import Context, Tensor, axis_of, paddle
from infer_rules.core.fitting import are_same, is_empty
from infer_rules.core.operands import require_features, require_shape, share
from infer_rules.dialects import microsoft

MACS = 0


@microsoft("Gelu", "(Tensor x)")
@microsoft("QuickGelu", "(Tensor x, float alpha = 1.702)")
def microsoft_gelu(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@microsoft("BiasGelu", "(Tensor x, Tensor bias)")
@microsoft("FastGelu", "(Tensor x, Tensor bias = none)")
def microsoft_bias_gelu(ctx: Context, x: Tensor, bias: Tensor | None) -> Tensor:
    require_features(ctx, x.ranked_at_least(1)[-1], bias=bias)
    return x.like()


@microsoft("ScaledSiLU", "(Tensor x, Tensor scale = none, float alpha = 1)")
def microsoft_scaled_silu(ctx: Context, x: Tensor, scale: Tensor | None) -> Tensor:
    require_shape(ctx, scale, (), "the scale is a scalar")
    return x.like()


def _halved(ctx: Context, x: Tensor) -> Tensor:
    """One half of the features gates the other."""
    *rows, features = x.ranked_at_least(1)
    return Tensor((*rows, share(ctx, features, 2, "the features split in halves")), x.dtype)


@microsoft("BiasSplitGelu", "(Tensor x, Tensor bias)")
def microsoft_bias_split_gelu(ctx: Context, x: Tensor, bias: Tensor) -> Tensor:
    require_features(ctx, x.ranked(3)[2], bias=bias)
    return _halved(ctx, x)


@microsoft(
    "SwiGLU",
    "(Tensor gate, Tensor up = none, float limit = 0, float activation_alpha = 1,"
    " float activation_beta = 0, bool round_activation = false)",
)
def microsoft_swiglu(ctx: Context, gate: Tensor, up: Tensor | None) -> Tensor:
    require_shape(ctx, up, gate.shape, "the two halves have the same shape")
    return gate.like() if up else _halved(ctx, gate)


@microsoft("BiasSoftmax", "(Tensor x, Tensor bias, int axis = 1, bool is_inner_broadcast)")
def microsoft_bias_softmax(ctx: Context, x: Tensor, axis: int) -> Tensor:
    axis_of(axis, x.rank)
    return x.like()


@paddle("fused_softmax_mask", "(Tensor x, Tensor mask)")
def paddle_fused_softmax_mask(ctx: Context, x: Tensor, mask: Tensor) -> Tensor:
    batch, _, queries, keys = x.ranked(4)
    fits = are_same(mask.shape, (batch, 1, queries, keys))
    ctx.require(fits | is_empty(x.shape), "all heads share one mask of the scores")
    ctx.assume(fits, "the mask fits empty scores too")  # Paddle would broadcast the two
    return x.like()


@paddle("fused_softmax_mask_upper_triangle", "(Tensor x)")
def paddle_fused_softmax_mask_upper_triangle(ctx: Context, x: Tensor) -> Tensor:
    _, _, queries, keys = x.ranked(4)
    ctx.require_equal(queries, keys, "there are as many queries as keys")
    return x.like()

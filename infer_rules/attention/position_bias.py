"""Biases on attention scores that depend on how far apart two tokens are."""

from constraints import Dim
from infer_rules import Context, Tensor
from infer_rules.core.operands import positive, require_features, require_shape
from infer_rules.dialects import microsoft


@microsoft(
    "RelativePositionBias",
    "(Tensor bias_table, Scalar(int) query_length, Scalar(int) key_length, int max_distance,"
    " bool is_bidirectional = false)",
    macs=0,
)
def microsoft_relative_position_bias(
    ctx: Context, bias_table: Tensor, query_length: Dim, key_length: Dim
) -> Tensor:
    length = ctx.require_equal(query_length, key_length, "there are as many queries as keys")
    ctx.require(length >= 0, "the length is not negative")
    return Tensor((1, bias_table.ranked(2)[1], length, length), bias_table.dtype)


@microsoft(
    "GatedRelativePositionBias",
    "(Tensor query_layer, Tensor query_bias, Tensor rel_pos, Tensor weight, Tensor bias,"
    " Tensor eco_a, Tensor token_offset = none, int num_heads)",
    macs=lambda query_layer, weight: query_layer.numel * weight.shape[-1],
)
def microsoft_gated_relative_position_bias(
    ctx: Context,
    query_layer: Tensor,
    query_bias: Tensor,
    rel_pos: Tensor,
    token_offset: Tensor | None,
    num_heads: int,
) -> Tensor:
    batch, length = token_offset.ranked(2) if token_offset else query_layer.ranked(3)[:2]
    require_features(ctx, query_layer.ranked(2, 3)[-1], query_bias=query_bias)
    pairs = (positive(num_heads, "num_heads"), length, length)
    require_shape(ctx, rel_pos, (1, *pairs), "each head has a bias for each pair of tokens")
    return Tensor((batch, *pairs), query_layer.dtype)

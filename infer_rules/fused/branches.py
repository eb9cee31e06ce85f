"""Hyper-connections: a residual stream that runs in several branches."""

from constraints import Dim
from infer_rules import Context, Shape, Tensor
from infer_rules.core.operands import (
    positive,
    require_any_shape,
    require_features,
    require_shape,
    share,
)
from infer_rules.dialects import microsoft


def _branches(ctx: Context, streams: Tensor, count: int) -> tuple[Shape, Dim, Dim]:
    """The leading axes, the number of branches and their width. A count means one flat axis."""
    branches: Dim = count
    if count:
        *rows, features = streams.ranked_at_least(1)
        width = share(ctx, features, positive(count, "num_branches"), "branches are equally wide")
    else:
        *rows, branches, width = streams.ranked_at_least(2)
    ctx.require((branches >= 1) & (width >= 1), "there are branches with features")
    return tuple(rows), branches, width


def _gates(rows: Shape, branches: Dim, width: Dim) -> list[Shape]:
    return [(*rows, branches), (*rows, branches, 1), (*rows, branches, width)]


@microsoft(
    "BranchwiseRMSNorm",
    "(Tensor x, Tensor scale = none, int num_branches = 0, float epsilon = 1e-5)",
    macs=0,
)
def microsoft_branchwise_rms_norm(
    ctx: Context, x: Tensor, scale: Tensor | None, num_branches: int
) -> Tensor:
    _, branches, width = _branches(ctx, x, num_branches)
    forms = [(branches * width,), (branches, width), (width,)]
    require_any_shape(ctx, scale, forms, "the scale fits one branch or all")
    return x.like()


@microsoft(
    "HyperConnectionPreMix",
    "(Tensor streams, Tensor pre_mix, int num_branches = 0, float reduction_scale = 1)",
    macs=0,
)
def microsoft_pre_mix(ctx: Context, streams: Tensor, pre_mix: Tensor, num_branches: int) -> Tensor:
    rows, branches, width = _branches(ctx, streams, num_branches)
    forms = [*_gates(rows, branches, width), streams.shape]
    require_any_shape(ctx, pre_mix, forms, "each branch or each feature has a gate")
    return Tensor((*rows, width), streams.dtype)


@microsoft(
    "HyperConnectionPostMix",
    "(Tensor streams, Tensor block_output, Tensor post_mix, Tensor stream_mix = none,"
    " int num_branches = 0)",
)
def microsoft_post_mix(
    ctx: Context,
    streams: Tensor,
    block_output: Tensor,
    post_mix: Tensor,
    stream_mix: Tensor | None,
    num_branches: int,
) -> Tensor:
    rows, branches, width = _branches(ctx, streams, num_branches)
    require_shape(ctx, block_output, (*rows, width), "the block's output is like one branch")
    forms = _gates(rows, branches, width)
    require_any_shape(ctx, post_mix, forms, "each branch or each feature has a gate")
    require_shape(ctx, stream_mix, (*rows, branches, branches), "each pair of branches mixes")
    return streams.like()


@microsoft(
    "HyperConnectionLowRankMix",
    "(Tensor streams, Tensor norm_scale, Tensor down_weight, Tensor up_weight,"
    " Tensor inject_weight, Tensor prev_block_output = none, Tensor prev_post_gate = none,"
    " int num_branches, float epsilon = 1e-5, float reduction_scale = 1, float silu_alpha = 1,"
    " float gate_mul = 1, float gate_div = 1)"
    " -> Tensor(pre_output), Tensor(post_gate), Tensor(streams_out)",
)
def microsoft_low_rank_mix(
    ctx: Context, streams: Tensor, norm_scale: Tensor, num_branches: int
) -> tuple[Tensor, ...]:
    rows, branches, width = _branches(ctx, streams, positive(num_branches, "num_branches"))
    require_features(ctx, streams.shape[-1], norm_scale=norm_scale)
    return *[Tensor((*rows, size), streams.dtype) for size in (width, branches)], streams.like()


@microsoft(
    "EngramGate",
    "(Tensor key, Tensor query, Tensor value, Tensor key_norm_scale, Tensor query_norm_scale,"
    " Tensor conv_norm_scale = none, float epsilon = 1e-5)"
    " -> Tensor(output), Tensor(gated_value_normed)",
    macs=0,
)
def microsoft_engram_gate(
    ctx: Context,
    key: Tensor,
    query: Tensor,
    value: Tensor,
    key_norm_scale: Tensor,
    query_norm_scale: Tensor,
    conv_norm_scale: Tensor | None,
) -> tuple[Tensor, Tensor]:
    batch, length, branches, width = key.ranked(4)
    require_shape(ctx, query, key.shape, "queries and keys have the same shape")
    require_shape(ctx, value, (batch, length, width), "all branches share one value")
    for scale in key_norm_scale, query_norm_scale, conv_norm_scale:
        require_shape(ctx, scale, (branches, width), "each feature of each branch has a scale")
    return key.like(), key.like()

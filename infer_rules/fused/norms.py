"""Normalisations that are fused with an activation, a gate or a residual."""

from math import prod

from constraints import divisible
from infer_rules import Context, DType, Shape, Tensor, axis_of, paddle
from infer_rules.core.operands import positive, require_any_shape, require_features, require_shape
from infer_rules.dialects import microsoft
from infer_rules.fused.precision import result_type
from infer_rules.normalization.channels import statistics_type

MACS = 0

_GROUPS = "int groups, int activation, bool channels_last = true, float epsilon = 1e-5"


@microsoft("GroupNorm", f"(Tensor x, Tensor gamma, Tensor beta, {_GROUPS})")
@microsoft(
    "SkipGroupNorm",
    f"(Tensor x, Tensor gamma, Tensor beta, Tensor skip, Tensor bias = none, {_GROUPS})"
    " -> Tensor(y), Tensor(sum)",
)
def microsoft_group_norm(
    ctx: Context,
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    groups: int,
    channels_last: bool,
    skip: Tensor | None = None,
    bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    batch, channels = x.ranked(4)[0], x.shape[3 if channels_last else 1]
    ctx.require(divisible(channels, positive(groups, "groups")), "the groups are equally large")
    require_features(ctx, channels, gamma=gamma, beta=beta, bias=bias)
    forms = [x.shape, (batch, 1, 1, channels), (batch, channels)]
    require_any_shape(ctx, skip, forms, "the residual is by pixel or by image")
    return x.like(), x.like()


@microsoft(
    "GatedRMSNorm",
    "(Tensor x, Tensor scale, Tensor gate, str activation = silu, float epsilon = 1e-5)",
)
def microsoft_gated_rms_norm(ctx: Context, x: Tensor, scale: Tensor, gate: Tensor) -> Tensor:
    features, group = x.ranked_at_least(1)[-1], scale.numel
    ctx.require((group >= 1) & divisible(features, group), "the scale repeats over the features")
    require_shape(ctx, gate, x.shape, "the gate has the input's shape")
    return x.like()


def _normalised(
    ctx: Context, x: Tensor, weight: Tensor | None, axis: int, scale: float, bound: float
) -> tuple[Tensor, Shape]:
    """The result, which a positive scale quantises, and the axes that are not normalised."""
    axis = axis_of(axis, x.rank)
    if weight is not None:
        size = weight.ranked_at_least(1)[0]
        ctx.require_equal(prod(x.shape[axis:]), size, "each normalised feature has a weight")
    return x.like(result_type(x, scale, bound)), x.shape[:axis]


_ADDED = "Tensor x, Tensor bias = none, Tensor residual = none"
_QUANTISED = (
    "int begin_norm_axis, float quant_scale, int quant_round_type, float quant_max_bound,"
    " float quant_min_bound"
)


@paddle(
    "fused_rms_norm_quant",
    f"({_ADDED}, Tensor norm_weight, Tensor norm_bias = none, float epsilon, {_QUANTISED})"
    " -> Tensor(out), Tensor(residual_out), Tensor(inv_var)",
)
def paddle_fused_rms_norm_quant(
    ctx: Context,
    x: Tensor,
    residual: Tensor | None,
    norm_weight: Tensor,
    begin_norm_axis: int,
    quant_scale: float,
    quant_max_bound: float,
) -> tuple[Tensor | None, ...]:
    out, rows = _normalised(ctx, x, norm_weight, begin_norm_axis, quant_scale, quant_max_bound)
    return out, residual and x.like(), Tensor(rows, DType.FLOAT32)


@paddle(
    "fused_bias_residual_layernorm",
    f"({_ADDED}, Tensor norm_weight = none, Tensor norm_bias = none, float epsilon,"
    f" float residual_alpha, {_QUANTISED})"
    " -> Tensor(out), Tensor(residual_out), Tensor(mean), Tensor(variance)",
)
def paddle_fused_bias_residual_layernorm(
    ctx: Context,
    x: Tensor,
    residual: Tensor | None,
    norm_weight: Tensor | None,
    begin_norm_axis: int,
    quant_scale: float,
    quant_max_bound: float,
) -> tuple[Tensor | None, ...]:
    require_shape(ctx, residual, x.shape, "the residual has the input's shape")
    scale = quant_scale if norm_weight or not residual else 0  # a bare sum is not quantised
    out, rows = _normalised(ctx, x, norm_weight, begin_norm_axis, scale, quant_max_bound)
    statistic = Tensor((prod(rows),), DType.FLOAT32)
    return out, residual and x.like(), statistic, statistic


_BATCH = (
    "Tensor scale, Tensor bias, Tensor mean, Tensor variance, float momentum, float epsilon,"
    " str act_type) -> Tensor(out), Tensor(mean_out), Tensor(variance_out), Tensor(saved_mean),"
    " Tensor(saved_variance), Tensor(reserve_space)"
)


@paddle("fused_batch_norm_act", f"(Tensor x, {_BATCH}")
@paddle("fused_bn_add_activation", f"(Tensor x, Tensor z, {_BATCH}")
def paddle_fused_batch_norm(
    ctx: Context, x: Tensor, scale: Tensor, bias: Tensor, z: Tensor | None = None
) -> tuple[Tensor, ...]:
    """The channels are last. Only cuDNN knows the size of its scratch space."""
    channels = x.ranked(2, 3, 4, 5)[-1]
    require_features(ctx, channels, scale=scale, bias=bias)
    require_shape(ctx, z, x.shape, "the residual has the input's shape")
    statistic = Tensor((channels,), statistics_type(x.dtype))
    return x.like(), statistic, statistic, statistic, statistic

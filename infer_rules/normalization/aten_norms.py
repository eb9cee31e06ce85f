"""PyTorch's normalizations. The `native` forms also give the statistics that they found."""

from typing import Any

from constraints import Dim, divisible, eq
from infer_rules import (
    Context,
    DType,
    ModelError,
    Shape,
    Tensor,
    Trait,
    aten,
    same_shape,
)
from infer_rules.core.fitting import are_same, is_empty
from infer_rules.core.operands import positive, require_shape, wanted
from infer_rules.normalization.channels import per_channel, statistics_type

_AFFINE = "Tensor weight = none, Tensor bias = none"
_RUNNING = "Tensor running_mean, Tensor running_var"
_MAYBE_RUNNING = "Tensor running_mean = none, Tensor running_var = none"
_RATES = "float momentum, float eps"
_STATISTICS = " -> Tensor(out), Tensor(mean), Tensor(rstd)"
_GRADIENTS = " -> Tensor(grad_input), Tensor(grad_weight), Tensor(grad_bias)"
_VECTORS = ("weight", "bias", "running_mean", "running_var")


def _statistics_type(x: Tensor, *parameters: Tensor | None) -> DType:
    """The parameters of a half-precision input may be float32, and the statistics follow them."""
    return next(filter(None, parameters), x).dtype


@aten(
    "batch_norm",
    f"(Tensor input, {_AFFINE}, {_MAYBE_RUNNING}, bool training, {_RATES}, bool cudnn_enabled)",
)
def aten_batch_norm(ctx: Context, input: Tensor, training: bool, **arguments: Any) -> Tensor:
    channels = input.ranked_at_least(2)[1]
    vectors = {name: arguments[name] for name in _VECTORS}
    if not training and not (vectors["running_mean"] and vectors["running_var"]):
        ctx.require(is_empty(input.shape), "there are running statistics, unless it is training")
    per_channel(ctx, channels, input.shape, **vectors)
    return input.like()


@aten(
    "native_batch_norm",
    f"(Tensor input, {_AFFINE}, {_MAYBE_RUNNING}, bool training, {_RATES}){_STATISTICS}",
)
@aten(
    "_native_batch_norm_legit",
    f"(Tensor input, {_AFFINE}, {_RUNNING}, bool training, {_RATES}){_STATISTICS}",
)
@aten(
    "_native_batch_norm_legit.no_stats",
    f"(Tensor input, {_AFFINE}, bool training, {_RATES}){_STATISTICS}",
    traits=Trait.PURE,
)
@aten(
    "_native_batch_norm_legit_no_training",
    f"(Tensor input, {_AFFINE}, {_RUNNING}, {_RATES}){_STATISTICS}",
    traits=Trait.PURE,
)
def aten_native_batch_norm(
    ctx: Context, input: Tensor, training: bool = False, **arguments: Any
) -> tuple[Tensor, ...]:
    """The kernel reads past a vector that is too short, so their lengths are only assumed."""
    channels = input.ranked_at_least(2)[1]
    vectors = [arguments.get(name) for name in _VECTORS]
    for name, vector in zip(_VECTORS, vectors, strict=True):
        if vector is not None:
            ctx.assume(eq(vector.numel, channels), f"{name} has an entry for each channel")
    for size in input.shape if training else ():
        ctx.require(size >= 1, "the input is not empty")
    statistic = Tensor((channels if training else 0,), _statistics_type(input, *vectors))
    return input.like(), statistic, statistic


@aten(
    "_native_batch_norm_legit_functional",
    f"(Tensor input, {_AFFINE}, {_RUNNING}, bool training, {_RATES}){_STATISTICS},"
    " Tensor(running_mean_out), Tensor(running_var_out)",
    traits=Trait.PURE,
)
def aten_batch_norm_functional(ctx: Context, **arguments: Any) -> tuple[Tensor, ...]:
    updated = arguments["running_mean"].like(), arguments["running_var"].like()
    return *aten_native_batch_norm(ctx, **arguments), *updated


@aten(
    "_batch_norm_no_update",
    f"(Tensor input, {_AFFINE}, {_MAYBE_RUNNING}, {_RATES}){_STATISTICS}, Tensor(reserve)",
    traits=Trait.PURE,
)
def aten_batch_norm_no_update(ctx: Context, **arguments: Any) -> tuple[Tensor, ...]:
    return *aten_native_batch_norm(ctx, **arguments), Tensor((0,), DType.UINT8)


_UPDATING = f"(Tensor input, {_AFFINE}, {_RUNNING}, {_RATES}){_STATISTICS}, Tensor(reserve)"


@aten("_batch_norm_with_update", _UPDATING)
def aten_batch_norm_with_update(ctx: Context, **arguments: Any) -> tuple[Tensor, ...]:
    return aten_batch_norm_no_update(ctx, training=True, **arguments)


@aten(
    "_batch_norm_with_update_functional",
    f"{_UPDATING}, Tensor(running_mean_out), Tensor(running_var_out)",
    traits=Trait.PURE,
)
def aten_batch_norm_with_copies(ctx: Context, **arguments: Any) -> tuple[Tensor, ...]:
    updated = arguments["running_mean"].like(), arguments["running_var"].like()
    return *aten_batch_norm_with_update(ctx, **arguments), *updated


@aten(
    "instance_norm",
    f"(Tensor input, {_AFFINE}, {_MAYBE_RUNNING}, bool use_input_stats, {_RATES},"
    " bool cudnn_enabled)",
)
def aten_instance_norm(
    ctx: Context, input: Tensor, use_input_stats: bool, **arguments: Any
) -> Tensor:
    if not use_input_stats and not (arguments["running_mean"] and arguments["running_var"]):
        raise ModelError("it needs running statistics, unless it uses those of the input")
    if any(arguments[name] for name in _VECTORS):
        for size in input.shape[:2]:
            ctx.assume(size >= 1, "there is an image and a channel")
    return aten_batch_norm(ctx, input, use_input_stats, **arguments)


def _samples(ctx: Context, x: Tensor, normalized: Shape, *parameters: Tensor | None) -> Shape:
    """The shape of the statistics, which have size 1 on the normalized axes."""
    axis = len(x.ranked_at_least(len(normalized))) - len(normalized)
    ctx.require(bool(normalized), "an axis is normalized")
    same_shape(ctx, x.shape[axis:], normalized, "the last axes are normalized_shape")
    for parameter in parameters:
        require_shape(ctx, parameter, normalized, "weight and bias have the shape normalized_shape")
    return x.shape[:axis] + (1,) * len(normalized)


_LAYER = "Tensor input, IntArray normalized_shape"


@aten(
    "layer_norm",
    f"({_LAYER}, {_AFFINE}, float eps = 1e-5, bool cudnn_enable = true)",
    traits=Trait.PURE,
)
@aten("rms_norm", f"({_LAYER}, Tensor weight = none, float eps = none)", traits=Trait.PURE)
def aten_layer_norm(
    ctx: Context,
    input: Tensor,
    normalized_shape: Shape,
    weight: Tensor | None,
    bias: Tensor | None = None,
) -> Tensor:
    _samples(ctx, input, normalized_shape, weight, bias)
    return input.like()


@aten("native_layer_norm", f"({_LAYER}, {_AFFINE}, float eps){_STATISTICS}", traits=Trait.PURE)
def aten_native_layer_norm(
    ctx: Context, input: Tensor, normalized_shape: Shape, weight: Tensor | None, bias: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    shape = _samples(ctx, input, normalized_shape, weight, bias)
    statistic = Tensor(shape, _statistics_type(input, weight, bias))
    return input.like(), statistic, statistic


@aten(
    "_fused_rms_norm",
    f"({_LAYER}, Tensor weight = none, float eps = none) -> Tensor(out), Tensor(rstd)",
    traits=Trait.PURE,
)
def aten_fused_rms_norm(
    ctx: Context, input: Tensor, normalized_shape: Shape, weight: Tensor | None
) -> tuple[Tensor, Tensor]:
    ctx.assume(
        are_same(input.shape[-len(normalized_shape) :], normalized_shape)
        & (weight is None or are_same(weight.shape, normalized_shape)),
        "the last axes and the weights have the shape normalized_shape",
    )
    shape = _samples(ctx, input, normalized_shape)
    return input.like(), Tensor(shape, statistics_type(input.dtype))


@aten(
    "native_layer_norm_backward",
    f"(Tensor grad_out, {_LAYER}, Tensor mean, Tensor rstd, {_AFFINE}, bool[] output_mask)"
    + _GRADIENTS,
    traits=Trait.PURE,
)
def aten_layer_norm_backward(
    ctx: Context,
    input: Tensor,
    normalized_shape: Shape,
    weight: Tensor | None,
    bias: Tensor | None,
    output_mask: tuple[bool, ...],
) -> tuple[Tensor | None, ...]:
    _samples(ctx, input, normalized_shape, weight, bias)
    parameter = Tensor(normalized_shape, _statistics_type(input, weight, bias))
    return wanted(output_mask, input.like(), parameter, parameter)


def _require_groups(ctx: Context, channels: Dim, groups: int, **vectors: Tensor | None) -> None:
    ctx.require(
        divisible(channels, positive(groups, "groups")), "the channels divide into the groups"
    )
    per_channel(ctx, channels, **vectors)


@aten(
    "group_norm",
    f"(Tensor input, int num_groups, {_AFFINE}, float eps = 1e-5, bool cudnn_enabled = true)",
    traits=Trait.PURE,
)
def aten_group_norm(
    ctx: Context, input: Tensor, num_groups: int, weight: Tensor | None, bias: Tensor | None
) -> Tensor:
    _require_groups(ctx, input.ranked_at_least(2)[1], num_groups, weight=weight, bias=bias)
    return input.like()


_GROUPED = "Scalar(int) N, Scalar(int) C, Scalar(int) HxW, int group"
_ALL_ELEMENTS = "N, C and HxW account for all elements"


@aten(
    "native_group_norm",
    f"(Tensor input, {_AFFINE}, {_GROUPED}, float eps){_STATISTICS}",
    traits=Trait.PURE,
)
def aten_native_group_norm(
    ctx: Context,
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    N: Dim,
    C: Dim,
    HxW: Dim,
    group: int,
) -> tuple[Tensor, Tensor, Tensor]:
    _require_groups(ctx, C, group, weight=weight, bias=bias)
    ctx.require(N >= 0, "N is not negative")
    ctx.require_equal(input.numel, N * C * HxW, _ALL_ELEMENTS)
    statistic = Tensor((N, group), _statistics_type(input, weight, bias))
    return input.like(), statistic, statistic


@aten(
    "native_group_norm_backward",
    f"(Tensor grad_out, Tensor input, Tensor mean, Tensor rstd, Tensor weight = none, {_GROUPED},"
    f" bool[] output_mask){_GRADIENTS}",
    traits=Trait.PURE,
)
def aten_group_norm_backward(
    ctx: Context,
    grad_out: Tensor,
    input: Tensor,
    mean: Tensor,
    rstd: Tensor,
    weight: Tensor | None,
    N: Dim,
    C: Dim,
    HxW: Dim,
    group: int,
    output_mask: tuple[bool, ...],
) -> tuple[Tensor | None, ...]:
    for x in input, grad_out:
        ctx.require_equal(x.numel, N * C * HxW, _ALL_ELEMENTS)
    for statistic in mean, rstd:
        ctx.require_equal(statistic.numel, N * group, "each group has its statistics")
    if weight is not None:
        ctx.require_equal(weight.numel, C, "weight has an entry for each channel")
    parameter = weight.like() if weight else Tensor((C,), mean.dtype)
    return wanted(output_mask, input.like(), parameter, parameter)

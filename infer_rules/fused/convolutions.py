"""Paddle's convolutions that are fused with a sum, an activation or batch normalisation."""

from typing import Any

from constraints import Dim, ceildiv, maximum
from infer_rules import Context, DType, ShapeOrData, Tensor, Trait, paddle, replaced
from infer_rules.core.operands import given, positive
from infer_rules.fused.transformer import KEPT
from infer_rules.window.conv import conv_macs, filter_bank, paddle_conv, paddle_conv_macs
from infer_rules.window.images import image, is_channels_last, parts
from infer_rules.window.sliding import Ints, Window, paddle_places, paddle_windows, truncated_places
from infer_rules.xpu.ranges import RANGE

_OPTIONS = "strides", "paddings", "padding_algorithm", "dilations", "groups"
_A_PLACE = "there is a place for the window"


def strict_places(ctx: Context, size: Dim, window: Window, algorithm: str = "EXPLICIT") -> Dim:
    """Unlike `conv2d`, these ops refuse an empty result, and keep their dilation under SAME."""
    room = window.room(size)
    if algorithm == "SAME":  # the padding is still that of a window without dilation
        plain = window._replace(dilation=1)
        if window == plain:
            ctx.require(size >= 1, _A_PLACE)
            return paddle_places(ctx, size, plain, algorithm)
        reach = (ceildiv(size, window.stride) - 1) * window.stride
        room += maximum(reach - plain.room(size), 0)
    ctx.require(room > -window.stride, _A_PLACE)
    return truncated_places(ctx, room, window.stride)


def convolved(ctx: Context, x: Tensor, w: Tensor, data_format: str, **options: Any) -> Tensor:
    strides, paddings, algorithm, dilations, groups = (options[name] for name in _OPTIONS)
    channels_last = is_channels_last(data_format)
    batch, channels, sizes = parts(x.ranked(4), channels_last)
    filters, kernel = filter_bank(ctx, channels, w.ranked(4), groups)
    windows = paddle_windows(kernel, strides, dilations, paddings, algorithm)
    places = [
        strict_places(ctx, size, window._replace(dilation=dilation), algorithm)
        for size, window, dilation in zip(sizes, windows, dilations, strict=True)
    ]
    return Tensor(image(batch, filters, places, channels_last), x.dtype)


@paddle(
    "fused_conv2d_add_act",
    "(Tensor input, Tensor filter, Tensor bias = none, Tensor residual_data = none,"
    " int[] strides = {1, 1}, int[] paddings = {0, 0}, str padding_algorithm = EXPLICIT,"
    " int[] dilations = {1, 1}, int groups = 1, str data_format = NCHW, str activation = relu,"
    " int[] split_channels = {}, bool exhaustive_search = false, int workspace_size_MB = 32,"
    " float fuse_alpha = 0.0) -> Tensor(output), Tensor[](outputs)",
    traits=Trait.WINDOW,
    macs=paddle_conv_macs,
)
def paddle_fused_conv2d_add_act(
    ctx: Context, input: Tensor, filter: Tensor, data_format: str, split_channels: Ints, **rest: Any
) -> tuple[Tensor, list[Tensor] | None]:
    """Unlike `conv2d`, it has the channels last in its weights if it has them last in its input."""
    channels_last = is_channels_last(data_format)
    weights = Tensor(image(*parts(filter.ranked(input.rank), channels_last)), filter.dtype)
    out = paddle_conv(
        ctx, input, weights, data_format=data_format, **{k: rest[k] for k in _OPTIONS}
    )
    if not split_channels:
        return out, None
    axis = out.rank - 1 if channels_last else 1
    ctx.require_equal(out.shape[axis], sum(split_channels), "the pieces make up the channels")
    return out, [Tensor(replaced(out.shape, axis, size), out.dtype) for size in split_channels]


def _require_plain_layout(ctx: Context, data_format: str, groups: int) -> None:
    ctx.require(data_format == "NHWC", "the channels are last")
    ctx.require(groups == 1, "there is one group")


@paddle(
    "fused_scale_bias_relu_conv_bn",
    "(Tensor x, Tensor w, Tensor scale = none, Tensor bias = none, Tensor bn_scale,"
    " Tensor bn_bias, Tensor input_running_mean, Tensor input_running_var, int[] paddings,"
    " int[] dilations, int[] strides, str padding_algorithm, int groups, str data_format,"
    " float momentum, float epsilon, bool fuse_prologue, bool exhaustive_search,"
    " int64_t accumulation_count = 0) -> Tensor(out), Tensor(out_running_mean),"
    " Tensor(out_running_var), Tensor(saved_mean), Tensor(saved_var), Tensor(eq_scale),"
    " Tensor(eq_bias)",
    traits=Trait.WRITES_OPERAND,
    macs=conv_macs,
)
def paddle_fused_scale_bias_relu_conv_bn(ctx: Context, **arguments: Any) -> tuple[Tensor, ...]:
    _require_plain_layout(ctx, arguments["data_format"], arguments["groups"])
    out = convolved(ctx, **arguments)
    statistic, folded = Tensor(out.shape[3:], DType.FLOAT32), Tensor(out.shape[3:], out.dtype)
    return out, statistic, statistic, statistic, statistic, folded, folded


@paddle(
    "fused_scale_bias_add_relu",
    "(Tensor x1, Tensor scale1, Tensor bias1, Tensor x2, Tensor scale2 = none,"
    " Tensor bias2 = none, bool fuse_dual, bool exhaustive_search)",
    macs=0,
)
def paddle_fused_scale_bias_add_relu(
    ctx: Context, x1: Tensor, scale2: Tensor | None, bias2: Tensor | None, fuse_dual: bool
) -> Tensor:
    if fuse_dual:
        given(scale2, "scale2")
        given(bias2, "bias2")
    return x1.like()


@paddle(
    "fused_dconv_drelu_dbn",
    "(Tensor grad_output, Tensor weight, Tensor grad_output_add = none,"
    " Tensor residual_input = none, Tensor bn1_eqscale = none, Tensor bn1_eqbias = none,"
    " Tensor conv_input = none, Tensor bn1_mean, Tensor bn1_inv_std, Tensor bn1_gamma,"
    " Tensor bn1_beta, Tensor bn1_input, Tensor bn2_mean = none, Tensor bn2_inv_std = none,"
    " Tensor bn2_gamma = none, Tensor bn2_beta = none, Tensor bn2_input = none, int[] paddings,"
    " int[] dilations, int[] strides, str padding_algorithm, int groups, str data_format,"
    " bool fuse_shortcut, bool fuse_dual, bool fuse_add, bool exhaustive_search)"
    " -> Tensor(grad_weight), Tensor(grad_bn1_input), Tensor(grad_bn1_gamma),"
    " Tensor(grad_bn1_beta), Tensor(grad_bn2_input), Tensor(grad_bn2_gamma), Tensor(grad_bn2_beta)",
    macs=lambda weight, grad_output: 2 * conv_macs(weight, grad_output),
)
def paddle_fused_dconv_drelu_dbn(
    ctx: Context,
    weight: Tensor,
    bn1_input: Tensor,
    bn1_gamma: Tensor,
    bn1_beta: Tensor,
    data_format: str,
    groups: int,
    fuse_dual: bool,
) -> tuple[Tensor | None, ...]:
    """The gradients of a convolution, and of the one or two normalisations that feed it."""
    _require_plain_layout(ctx, data_format, groups)
    first = bn1_input.like(), bn1_gamma.like(), bn1_beta.like()
    return weight.like(), *first, *(first if fuse_dual else [None] * 3)


def _unit(
    ctx: Context, x: Tensor, w: Tensor, stride: int, padding: int, channels_last: bool = False
) -> Tensor:
    """The convolution of a residual block. Paddle takes its kernel as square and not dilated."""
    (batch, _, sizes), (filters, _, kernel, _) = parts(x.ranked(4), channels_last), w.ranked(4)
    window = Window(kernel, positive(stride, "stride"), 1, padding, padding)
    places: list[Dim] = [truncated_places(ctx, window.room(size), stride) for size in sizes]
    return Tensor(image(batch, filters, places, channels_last), x.dtype)


def _unit_macs(
    filter_x: Tensor, filter_z: Tensor | None, has_shortcut: bool, result: Tensor
) -> Dim:
    shortcut = conv_macs(filter_z, result) if has_shortcut and filter_z else 0
    return conv_macs(filter_x, result) + shortcut


def _block_macs(ctx: Context, result: Tensor, **given: Any) -> Dim:
    inner = _unit(ctx, given["x"], given["filter1"], given["stride1"], given["padding1"])
    rest = _unit_macs(given["filter2"], given["filter3"], given["has_shortcut"], result)
    return conv_macs(given["filter1"], inner) + rest


@paddle(
    "resnet_unit",
    "(Tensor x, Tensor filter_x, Tensor scale_x, Tensor bias_x, Tensor mean_x, Tensor var_x,"
    " Tensor z = none, Tensor filter_z = none, Tensor scale_z = none, Tensor bias_z = none,"
    " Tensor mean_z = none, Tensor var_z = none, int stride = 1, int stride_z = 1,"
    " int padding = 0, int dilation = 1, int group = 1, float momentum = 0.9,"
    " float epsilon = 1e-5, str data_format = NHWC, bool fuse_add = false,"
    " bool has_shortcut = false, bool use_global_stats = false, bool is_test = false,"
    " bool use_addto = false, str act_type = relu) -> Tensor(out), Tensor(bit_mask),"
    " Tensor(conv_x), Tensor(saved_mean_x), Tensor(saved_invstd_x), Tensor(running_mean_x),"
    " Tensor(running_var_x), Tensor(conv_z), Tensor(saved_mean_z), Tensor(saved_invstd_z),"
    " Tensor(running_mean_z), Tensor(running_var_z)",
    traits=Trait.WRITES_OPERAND,
    macs=_unit_macs,
)
def paddle_resnet_unit(
    ctx: Context,
    x: Tensor,
    filter_x: Tensor,
    scale_x: Tensor,
    mean_x: Tensor,
    stride: int,
    padding: int,
    data_format: str,
    has_shortcut: bool,
) -> tuple[ShapeOrData | None, ...]:
    out = _unit(ctx, x, filter_x, stride, padding, data_format != "NCHW")
    statistic = Tensor((1, 1, 1, *scale_x.ranked(1, 4))[-4:], mean_x.dtype)
    branch = out, *[statistic] * 4
    return out, KEPT, *branch, *(branch if has_shortcut else [None] * 5)


@paddle(
    "resnet_basic_block",
    "(Tensor x, Tensor filter1, Tensor scale1, Tensor bias1, Tensor mean1, Tensor var1,"
    " Tensor filter2, Tensor scale2, Tensor bias2, Tensor mean2, Tensor var2,"
    " Tensor filter3 = none, Tensor scale3 = none, Tensor bias3 = none, Tensor mean3 = none,"
    " Tensor var3 = none, int stride1 = 1, int stride2 = 1, int stride3 = 1, int padding1 = 0,"
    " int padding2 = 0, int padding3 = 0, int dilation1 = 1, int dilation2 = 1, int dilation3 = 1,"
    " int group = 1, float momentum = 0.9, float epsilon = 1e-5, str data_format = NCHW,"
    " bool has_shortcut = false, bool use_global_stats = false, bool is_test = false,"
    " bool trainable_statistics = false, str act_type = relu, bool find_conv_input_max = true)"
    " -> Tensor(out), Tensor(conv1), Tensor(saved_mean1), Tensor(saved_invstd1),"
    " Tensor(mean1_out), Tensor(var1_out), Tensor(conv2), Tensor(conv2_input),"
    " Tensor(saved_mean2), Tensor(saved_invstd2), Tensor(mean2_out), Tensor(var2_out),"
    " Tensor(conv3), Tensor(saved_mean3), Tensor(saved_invstd3), Tensor(mean3_out),"
    " Tensor(var3_out), Tensor(max_input1), Tensor(max_filter1), Tensor(max_input2),"
    " Tensor(max_filter2), Tensor(max_input3), Tensor(max_filter3)",
    traits=Trait.WRITES_OPERAND,
    macs=_block_macs,
)
def paddle_resnet_basic_block(
    ctx: Context,
    x: Tensor,
    filter1: Tensor,
    scale1: Tensor,
    filter2: Tensor,
    scale2: Tensor,
    stride1: int,
    stride2: int,
    padding1: int,
    padding2: int,
    data_format: str,
    has_shortcut: bool,
    find_conv_input_max: bool,
) -> tuple[Tensor | None, ...]:
    ctx.require(data_format == "NCHW", "the channels are first")
    inner = _unit(ctx, x, filter1, stride1, padding1)
    out = _unit(ctx, inner, filter2, stride2, padding2)
    first, second = ([scale.like(DType.FLOAT32)] * 4 for scale in (scale1, scale2))
    shortcut: list[Tensor | None] = [out, *second] if has_shortcut else [None] * 5
    count = (6 if has_shortcut else 4) if find_conv_input_max else 0
    ranges = [RANGE if number < count else None for number in range(6)]
    return out, inner, *first, out, inner, *second, *shortcut, *ranges

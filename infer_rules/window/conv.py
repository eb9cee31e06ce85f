"""Convolution."""

from math import prod
from typing import Any

from constraints import Dim, ceildiv, divisible
from infer_rules import Context, Shape, Tensor, Trait, onnx, paddle, same_shape
from infer_rules.core.fitting import is_empty, require_same
from infer_rules.core.operands import positive
from infer_rules.window.images import image, is_channels_last, parts
from infer_rules.window.sliding import (
    Ints,
    all_positive,
    is_same_padded,
    onnx_windows,
    paddle_places,
    paddle_windows,
    require_padding,
)

ONNX_ATTRIBUTES = (
    'str auto_pad = "NOTSET", int[] dilations = {}, int group = 1, int[] kernel_shape = {},'
    " int[] pads = {}, int[] strides = {}"
)
_ACTIVATION = 'str activation = "", float[] activation_params = {}'


def filter_bank(ctx: Context, channels: Dim, weights: Shape, groups: int) -> tuple[Dim, Shape]:
    """The number of filters and their kernel, from weights [filters, channels/groups, *kernel]."""
    filters = weights[0]
    taken = weights[1] * positive(groups, "group")
    ctx.require_equal(channels, taken, "the input has as many channels as the filters take")
    if groups > 1:
        ctx.require(divisible(filters, groups), "the filters divide into the groups")
    return filters, weights[2:]


def conv_macs(w: Tensor, result: Tensor) -> Dim:
    """Each element of the result sums over one filter, padding included."""
    return result.numel * prod(w.shape[1:])


def paddle_conv_macs(filter: Tensor, result: Tensor) -> Dim:
    return conv_macs(filter, result)


def require_bias(ctx: Context, bias: Tensor | None, filters: Dim) -> None:
    if bias is not None:
        ctx.require_equal(bias.ranked(1)[0], filters, "the bias has one item for each filter")


def onnx_kernel(ctx: Context, kernel: Shape, kernel_shape: Ints, pads: Shape) -> Shape:
    """onnxruntime checks the attributes as it loads the model, if it knows the kernel by then."""
    if kernel_shape:
        all_positive(kernel_shape, len(kernel), "kernel_shape")
        require_padding(pads)
        if kernel_shape != kernel:
            return same_shape(ctx, kernel, kernel_shape, "the weights agree with kernel_shape")
    for size in kernel:
        ctx.assume(size >= 1, "the kernel is not empty")
    return kernel


def onnx_convolved(
    ctx: Context,
    x: Tensor,
    w: Tensor,
    *,
    auto_pad: str,
    dilations: Ints,
    group: int,
    kernel_shape: Ints,
    pads: Ints,
    strides: Ints,
    b: Tensor | None = None,
    channels_last: bool = False,
    **_: object,
) -> Shape:
    batch, channels, sizes = parts(x.ranked_at_least(3), channels_last)
    filters, kernel = filter_bank(ctx, channels, w.ranked(x.rank), group)
    require_bias(ctx, b, filters)
    windows = onnx_windows(onnx_kernel(ctx, kernel, kernel_shape, pads), strides, dilations, pads)
    if is_same_padded(auto_pad):
        for size in sizes:
            ctx.require(size >= 1, "the image is not empty")
        places = [ceildiv(size, window.stride) for size, window in zip(sizes, windows, strict=True)]
    else:
        places = [window.places(ctx, size) for size, window in zip(sizes, windows, strict=True)]
    return image(batch, filters, places, channels_last)


@onnx(
    "Conv",
    f"(Tensor x, Tensor w, Tensor b = none, {ONNX_ATTRIBUTES})",
    traits=Trait.WINDOW,
    macs=conv_macs,
)
def onnx_conv(ctx: Context, x: Tensor, **arguments: Any) -> Tensor:
    return Tensor(onnx_convolved(ctx, x, **arguments), x.dtype)


FUSED_SIGNATURE = (
    f"(Tensor x, Tensor w, Tensor b = none, Tensor z = none, {ONNX_ATTRIBUTES}, {_ACTIVATION})"
)


@onnx("FusedConv", FUSED_SIGNATURE, domain="com.microsoft", macs=conv_macs)
def fused_conv(ctx: Context, x: Tensor, z: Tensor | None, **arguments: Any) -> Tensor:
    shape = onnx_convolved(ctx, x, **arguments)
    if z is not None:
        reason = "the addend has the shape of the result"
        require_same(ctx, shape, z.shape, reason, unless=is_empty(shape))
    return Tensor(shape, x.dtype)


@onnx("NhwcFusedConv", FUSED_SIGNATURE, domain="com.microsoft", macs=conv_macs)
def nhwc_fused_conv(ctx: Context, **arguments: Any) -> Tensor:
    return fused_conv(ctx, channels_last=True, **arguments)


@onnx(
    "NhwcConv",
    f"(Tensor x, Tensor w, Tensor b = none, {ONNX_ATTRIBUTES})",
    domain="com.microsoft",
    macs=conv_macs,
)
def nhwc_conv(ctx: Context, w: Tensor, **arguments: Any) -> Tensor:
    """Unlike NhwcFusedConv, this op has the channels last in its weights too."""
    weights = Tensor(image(*parts(w.ranked_at_least(3), channels_last=True)), w.dtype)
    return onnx_conv(ctx, w=weights, channels_last=True, **arguments)


def _paddle_signature(count: int, operands: str = "", *, groups_first: bool = True) -> str:
    ones, zeros = ", ".join("1" * count), ", ".join("0" * count)
    groups, dilations = "int groups = 1", f"int[] dilations = {{{ones}}}"
    middle = f"{groups}, {dilations}" if groups_first else f"{dilations}, {groups}"
    return (
        f"(Tensor input, Tensor filter, {operands}int[] strides = {{{ones}}},"
        f' int[] paddings = {{{zeros}}}, str padding_algorithm = "EXPLICIT", {middle},'
        f' str data_format = "{"NCHW" if count == 2 else "NCDHW"}")'
    )


@paddle(
    "conv2d", _paddle_signature(2, groups_first=False), traits=Trait.WINDOW, macs=paddle_conv_macs
)
@paddle("conv3d", _paddle_signature(3), traits=Trait.WINDOW, macs=paddle_conv_macs)
@paddle("depthwise_conv2d", _paddle_signature(2), traits=Trait.WINDOW, macs=paddle_conv_macs)
def paddle_conv(
    ctx: Context,
    input: Tensor,
    filter: Tensor,
    strides: Ints,
    paddings: Ints,
    padding_algorithm: str,
    dilations: Ints,
    groups: int,
    data_format: str,
) -> Tensor:
    channels_last = is_channels_last(data_format)
    batch, channels, sizes = parts(input.ranked(4, 5), channels_last)
    filters, kernel = filter_bank(ctx, channels, filter.ranked(input.rank), groups)
    ctx.require(filters >= 1, "there is a filter")
    if 0 in (channels, filter.shape[1]):  # Paddle answers no channels with no channels
        filters = 0
    else:
        ctx.assume(filter.shape[1] >= 1, "the filters have at least one input channel")
    windows = paddle_windows(kernel, strides, dilations, paddings, padding_algorithm)
    places = [
        paddle_places(ctx, size, window, padding_algorithm)
        for size, window in zip(sizes, windows, strict=True)
    ]
    return Tensor(image(batch, filters, places, channels_last), input.dtype)


@paddle(
    "depthwise_conv2d_bias", _paddle_signature(2, "Tensor bias = none, "), macs=paddle_conv_macs
)
@paddle(
    "depthwise_conv3d_bias", _paddle_signature(3, "Tensor bias = none, "), macs=paddle_conv_macs
)
def paddle_conv_bias(ctx: Context, bias: Tensor | None, **arguments: Any) -> Tensor:
    result = paddle_conv(ctx, **arguments)
    require_bias(ctx, bias, arguments["filter"].shape[0])
    return result

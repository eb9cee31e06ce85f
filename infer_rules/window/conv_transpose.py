"""Transposed convolution: each place of the input spreads over a window of the result."""

from typing import Any

from constraints import Dim, ceildiv, divisible, eq, maximum, minimum
from infer_rules import Context, ModelError, Shape, Tensor, Trait, onnx, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import positive
from infer_rules.window.conv import ONNX_ATTRIBUTES, conv_macs, onnx_kernel, require_bias
from infer_rules.window.images import image, parts
from infer_rules.window.sliding import (
    Ints,
    Window,
    is_same_padded,
    onnx_windows,
    paddle_windows,
    per_axis,
)

_NOT_EMPTY = "the resulting image is not empty"


def _filter_bank(ctx: Context, channels: Dim, weights: Shape, groups: int) -> tuple[Dim, Shape]:
    """The number of filters and their kernel, from weights [channels, filters/groups, *kernel]."""
    ctx.require_equal(channels, weights[0], "the input has as many channels as the filters take")
    return weights[1] * positive(groups, "group"), weights[2:]


def conv_transpose_macs(x: Tensor, w: Tensor) -> Dim:
    """Each element of the input spreads over one filter."""
    return conv_macs(w, x)


def _columns(x: Tensor, w: Tensor) -> Dim:
    """The bytes of one image's windows, which are computed apart and then added up."""
    return Tensor((*x.shape[2:], *w.shape[1:]), x.dtype).nbytes


def _extras(output_padding: Ints, windows: list[Window]) -> Ints:
    """What to add to each size, to choose among those that a convolution maps to the input's."""
    if not output_padding:
        return (0,) * len(windows)
    per_axis(output_padding, len(windows), "output_padding")
    for extra, window in zip(output_padding, windows, strict=True):
        if not 0 <= extra < max(window.stride, window.dilation):
            raise ModelError(f"output_padding {extra} is not below the stride or the dilation")
    return output_padding


def _onnx_size(
    ctx: Context, size: Dim, window: Window, extra: int, same: bool, wanted: int | None
) -> Dim:
    result: Dim
    if wanted is not None:  # a smaller size is reached by cropping
        reach = size * window.stride + window.extent
        ctx.require((size >= 1) & (wanted < reach), "the input is large enough for output_shape")
        result = wanted
    elif same:
        result = size * window.stride + minimum(window.extent + extra - window.stride, 0)
    else:
        ctx.require(
            extra == 0 or size >= 1, "output_padding is added to an image that is not empty"
        )
        result = window.covered(size) + extra
    ctx.require(result >= 1, _NOT_EMPTY)
    return result


@onnx(
    "ConvTranspose",
    f"(Tensor x, Tensor w, Tensor b = none, {ONNX_ATTRIBUTES}, int[] output_padding = {{}},"
    " int[] output_shape = {})",
    traits=Trait.WINDOW,
    macs=conv_transpose_macs,
    scratch=_columns,
)
def onnx_conv_transpose(
    ctx: Context,
    x: Tensor,
    w: Tensor,
    b: Tensor | None,
    auto_pad: str,
    dilations: Ints,
    group: int,
    kernel_shape: Ints,
    pads: Shape,
    strides: Ints,
    output_padding: Ints,
    output_shape: Ints = (),
) -> Tensor:
    batch, channels, sizes = parts(x.ranked_at_least(3))
    filters, kernel = _filter_bank(ctx, channels, w.ranked(x.rank), group)
    ctx.require(divisible(channels, group), "the channels divide into the groups")
    require_bias(ctx, b, filters)
    windows = onnx_windows(onnx_kernel(ctx, kernel, kernel_shape, pads), strides, dilations, pads)
    same = is_same_padded(auto_pad)
    if len(output_shape) == x.rank:  # its batch and channels are ignored
        output_shape = output_shape[2:]
    wanted = per_axis(output_shape or [None] * len(sizes), len(sizes), "output_shape")
    axes = zip(sizes, windows, _extras(output_padding, windows), wanted, strict=True)
    spread = [_onnx_size(ctx, n, window, extra, same, target) for n, window, extra, target in axes]
    return Tensor(image(batch, filters, spread), x.dtype)


@onnx(
    "ConvTransposeWithDynamicPads",
    '(Tensor x, Tensor w, IntArray pads = {}, Tensor b = none, str auto_pad = "NOTSET",'
    " int[] dilations = {}, int group = 1, int[] kernel_shape = {}, int[] strides = {},"
    " int[] output_padding = {})",
    domain="com.microsoft",
    macs=conv_transpose_macs,
    scratch=_columns,
)
def conv_transpose_with_dynamic_pads(ctx: Context, **arguments: Any) -> Tensor:
    return onnx_conv_transpose(ctx, **arguments)


def _paddle_least_size(size: Dim, window: Window, algorithm: str) -> Dim:
    least = window.covered(size)
    if algorithm == "SAME":  # Paddle crops what a convolution of the input would pad
        least -= maximum(window.covered(ceildiv(size, window.stride)) - size, 0)
    return least


def _paddle_signature(count: int, operands: str = "") -> str:
    ones, zeros = ", ".join("1" * count), ", ".join("0" * count)
    return (
        f"(Tensor x, Tensor filter, {operands}int[] strides = {{{ones}}},"
        f" int[] paddings = {{{zeros}}}, int[] output_padding = {{}},"
        f" {'IntArray' if count == 2 else 'int[]'} output_size = {{}},"
        f' str padding_algorithm = "EXPLICIT", int groups = 1, int[] dilations = {{{ones}}},'
        ' str data_format = "NCHW")'
    )


@paddle(
    "conv2d_transpose",
    _paddle_signature(2),
    traits=Trait.WINDOW,
    macs=lambda x, filter: conv_transpose_macs(x, filter),
)
@paddle(
    "conv2d_transpose_bias",
    _paddle_signature(2, "Tensor bias = none, "),
    traits=Trait.WINDOW,
    macs=lambda x, filter: conv_transpose_macs(x, filter),
)
@paddle(
    "conv3d_transpose",
    _paddle_signature(3),
    traits=Trait.WINDOW,
    macs=lambda x, filter: conv_transpose_macs(x, filter),
)
@paddle(
    "depthwise_conv2d_transpose",
    _paddle_signature(2),
    traits=Trait.WINDOW,
    macs=lambda x, filter: conv_transpose_macs(x, filter),
)
def paddle_conv_transpose(
    ctx: Context,
    x: Tensor,
    filter: Tensor,
    strides: Ints,
    paddings: Ints,
    output_padding: Ints,
    output_size: Shape,
    padding_algorithm: str,
    groups: int,
    dilations: Ints,
    data_format: str,
    bias: Tensor | None = None,
) -> Tensor:
    channels_last = data_format == "NHWC"  # at any rank
    batch, channels, sizes = parts(x.ranked(4, 5), channels_last)
    filters, kernel = _filter_bank(ctx, channels, filter.ranked(x.rank), groups)
    require_bias(ctx, bias, filters)
    windows = paddle_windows(kernel, strides, dilations, paddings, padding_algorithm)
    least = [
        _paddle_least_size(size, window, padding_algorithm)
        for size, window in zip(sizes, windows, strict=True)
    ]
    if output_size:
        spread = per_axis(output_size, len(sizes), "output_size")
        for wanted, size, stride in zip(spread, least, strides, strict=True):
            ctx.require(wanted >= maximum(size, 0), "output_size covers the input")
            reached = eq(x.numel, 0) | (wanted < size + stride)
            ctx.require(reached, "the input is large enough for output_size")
    else:
        spread = [a + b for a, b in zip(least, _extras(output_padding, windows), strict=True)]
        for size in spread:
            ctx.require(size >= 0, "the padding is not larger than the resulting image")
    if channels_last:
        for size in spread:
            ctx.require((size >= 1) | is_empty(x.shape + filter.shape), _NOT_EMPTY)
    return Tensor(image(batch, filters, spread, channels_last), x.dtype)

"""Pooling: one number from each window, or from the whole of each channel."""

from typing import Any

from constraints import Dim, all_of, ceildiv, eq, maximum, minimum, negate
from infer_rules import Context, DType, Shape, Tensor, Trait, onnx, paddle, same_shape
from infer_rules.core.fitting import is_empty
from infer_rules.window.images import image, is_channels_last, parts
from infer_rules.window.sliding import (
    NEARLY_FITS,
    Ints,
    Window,
    all_positive,
    is_same_padded,
    onnx_windows,
    paddle_places,
    paddle_windows,
    per_axis,
    require_padding,
    truncated_places,
)

MACS = 0

ONNX_ATTRIBUTES = (
    'int[] kernel_shape, str auto_pad = "NOTSET", int[] pads = {}, int[] strides = {},'
    " int[] dilations = {}, bool ceil_mode = false"
)


def _require_filled(ctx: Context, x: Tensor) -> None:
    shape = x.ranked_at_least(3)
    filled = all_of([size >= 1 for size in shape[1:]])
    if filled is not True:
        ctx.require(eq(shape[0], 0) | filled, "the image is not empty")


def _same_padded_places(ctx: Context, size: Dim, window: Window) -> Dim:
    specified = ceildiv(size, window.stride)
    if window.extent == window.kernel:
        return specified
    # onnxruntime pads as if there were no dilation, and so gives fewer places than specified.
    fewest = maximum(specified + (window.kernel - window.extent) // window.stride, 0)
    return ctx.fresh("pooled", "a size on which ONNX and onnxruntime disagree", fewest, specified)


def _onnx_places(ctx: Context, size: Dim, window: Window, same: bool, ceil_mode: bool) -> Dim:
    if same:
        return _same_padded_places(ctx, size, window)
    room, stride = window.room(size), window.stride
    if not ceil_mode:
        return truncated_places(ctx, room, stride)
    room += minimum(window.extent - window.after - stride, 0)  # no window starts past the input
    ctx.require(room > -2 * stride, NEARLY_FITS)
    return ceildiv(room + stride, stride)


@onnx(
    "AveragePool",
    f"(Tensor x, {ONNX_ATTRIBUTES}, bool count_include_pad = false)",
    traits=Trait.WINDOW,
)
@onnx("LpPool", f"(Tensor x, {ONNX_ATTRIBUTES}, int p = 2)", traits=Trait.WINDOW)
def onnx_pool(
    ctx: Context,
    x: Tensor,
    kernel_shape: Ints,
    auto_pad: str,
    pads: Ints,
    strides: Ints,
    dilations: Ints = (),
    ceil_mode: bool = False,
    channels_last: bool = False,
    **_: object,
) -> Tensor:
    _require_filled(ctx, x)
    batch, channels, sizes = parts(x.ranked(len(kernel_shape) + 2), channels_last)
    kernel = all_positive(kernel_shape, len(sizes), "kernel_shape")
    same = is_same_padded(auto_pad)
    require_padding(pads)
    windows = onnx_windows(kernel, strides, dilations, () if auto_pad == "VALID" else pads)
    places = [
        _onnx_places(ctx, size, window, same, ceil_mode)
        for size, window in zip(sizes, windows, strict=True)
    ]
    return Tensor(image(batch, channels, places, channels_last), x.dtype)


@onnx(
    "MaxPool",
    f"(Tensor x, {ONNX_ATTRIBUTES}, int storage_order = 0) -> Tensor(y), Tensor(indices)",
    traits=Trait.WINDOW,
)
def onnx_max_pool(ctx: Context, **arguments: Any) -> Tensor | tuple[Tensor, Tensor]:
    pooled = onnx_pool(ctx, **arguments)
    return pooled if ctx.result_count == 1 else (pooled, pooled.like(DType.INT64))


@onnx(
    "MaxpoolWithMask",
    '(Tensor x, Tensor mask, int[] kernel_shape, str auto_pad = "NOTSET", int[] pads = {},'
    " int[] strides = {}, int storage_order = 0)",
    domain="com.microsoft",
)
def max_pool_with_mask(ctx: Context, x: Tensor, mask: Tensor, **arguments: Any) -> Tensor:
    same_shape(ctx, x.shape[2:], mask.ranked(x.rank)[2:], "the mask covers the image")
    has_planes = negate(is_empty(mask.shape[:2]))
    ctx.require(has_planes | is_empty(x.shape[:2]), "the mask has a batch and a channel")
    return onnx_pool(ctx, x, **arguments)


@onnx("NhwcMaxPool", f"(Tensor x, {ONNX_ATTRIBUTES})", domain="com.microsoft")
def nhwc_max_pool(ctx: Context, **arguments: Any) -> Tensor:
    return onnx_pool(ctx, channels_last=True, **arguments)


def pooled_whole(x: Tensor, channels_last: bool) -> Tensor:
    batch, channels, sizes = parts(x.ranked_at_least(3), channels_last)
    return Tensor(image(batch, channels, (1,) * len(sizes), channels_last), x.dtype)


@onnx("GlobalAveragePool", "(Tensor x)")
@onnx("GlobalLpPool", "(Tensor x, int p = 2)")
@onnx("GlobalMaxPool", "(Tensor x)")
def onnx_global_pool(ctx: Context, x: Tensor) -> Tensor:
    _require_filled(ctx, x)
    return pooled_whole(x, channels_last=False)


def _paddle_signature(kernel_type: str, more: str = "") -> str:
    return (
        f"(Tensor x, {kernel_type} kernel_size, int[] strides, int[] paddings, bool ceil_mode,"
        " bool exclusive, str data_format, str pooling_type, bool global_pooling, bool adaptive,"
        f" str padding_algorithm{more})"
    )


@paddle("pool2d", _paddle_signature("IntArray"), traits=Trait.WINDOW)
@paddle("pool3d", _paddle_signature("int[]"), traits=Trait.WINDOW)
@paddle("lp_pool2d", _paddle_signature("IntArray", ", float norm_type"))
def paddle_pool(
    ctx: Context,
    x: Tensor,
    kernel_size: Shape,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    global_pooling: bool,
    adaptive: bool,
    data_format: str = "NCHW",
    padding_algorithm: str = "EXPLICIT",
) -> Tensor:
    channels_last = is_channels_last(data_format)
    batch, channels, sizes = parts(x.ranked(4, 5), channels_last)
    per_axis(kernel_size, len(sizes), "kernel_size")
    if global_pooling:  # the kernel becomes the whole image, also where it counts the results
        places = sizes if adaptive else (1,) * len(sizes)
        ctx.require(adaptive or 0 not in strides, "no stride is 0")
    elif adaptive:
        places = kernel_size
        for count in places:
            ctx.require(count >= 0, "the wanted size is not negative")
    else:
        windows = paddle_windows(kernel_size, strides, None, paddings, padding_algorithm)
        places = tuple(
            paddle_places(ctx, size, window, padding_algorithm, ceil_mode)
            for size, window in zip(sizes, windows, strict=True)
        )
    return Tensor(image(batch, channels, places, channels_last), x.dtype)


def _indexed_signature(ones: str, zeros: str) -> str:
    return (
        f"(Tensor x, int[] kernel_size, int[] strides = {ones}, int[] paddings = {zeros},"
        " bool global_pooling = false, bool adaptive = false, bool ceil_mode = false)"
        " -> Tensor(out), Tensor(mask)"
    )


@paddle("max_pool2d_with_index", _indexed_signature("{1, 1}", "{0, 0}"))
@paddle("max_pool3d_with_index", _indexed_signature("{1, 1, 1}", "{0, 0, 0}"))
def max_pool_with_index(ctx: Context, **arguments: Any) -> tuple[Tensor, Tensor]:
    pooled = paddle_pool(ctx, **arguments)
    if not arguments["adaptive"]:
        all_positive(arguments["strides"], pooled.rank - 2, "strides")
    return pooled, pooled.like(DType.INT32)


def _fractional_signature(zeros: str) -> str:
    return (
        f"(Tensor x, int[] output_size, int[] kernel_size = {zeros}, float random_u = 0.0,"
        " bool return_mask = true) -> Tensor(out), Tensor(mask)"
    )


@paddle("fractional_max_pool2d", _fractional_signature("{0, 0}"), random=True)
@paddle("fractional_max_pool3d", _fractional_signature("{0, 0, 0}"), random=True)
def fractional_max_pool(
    ctx: Context, x: Tensor, output_size: Ints, kernel_size: Ints
) -> tuple[Tensor, Tensor]:
    batch, channels, sizes = parts(x.ranked(4, 5))
    shape = image(batch, channels, all_positive(output_size, len(sizes), "output_size"))
    for size, places, kernel in zip(sizes, output_size, kernel_size, strict=False):
        if kernel > 0:
            fits = size >= Window(kernel).covered(places)
            ctx.require(eq(x.numel, 0) | fits, "the image has room for all the windows")
    return Tensor(shape, x.dtype), Tensor(shape, DType.INT32)

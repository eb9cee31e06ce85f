"""The ops that onnxruntime's layout pass makes for providers that want the channels last.

Only the image and the results change their layout. Weights, grids and indices keep the one that
they have in the ONNX op of the same name.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from infer_rules import Context, Shape, Tensor, Trait, onnx
from infer_rules.layout.shuffle import depth_to_space, space_to_depth
from infer_rules.normalization.batch_norm import onnx_batch_normalization
from infer_rules.normalization.group_norm import onnx_instance_normalization
from infer_rules.normalization.rescale import onnx_lrn
from infer_rules.resize.grid import onnx_grid_sample
from infer_rules.resize.resize import resize
from infer_rules.window import conv, pool, quantized
from infer_rules.window.conv_transpose import conv_transpose_macs, onnx_conv_transpose
from infer_rules.window.images import image, parts
from infer_rules.window.sliding import Ints
from infer_rules.window.unpool import max_unpool

_nhwc = partial(onnx, domain="com.ms.internal.nhwc", macs=0)
_window = partial(_nhwc, traits=Trait.WINDOW)

_TRANSPOSED = f"{conv.ONNX_ATTRIBUTES}, int[] output_padding = {{}}, int[] output_shape = {{}}"
_QUANTIZED = (
    "Tensor x, Tensor x_scale, Tensor x_zero_point, Tensor w, Tensor w_scale, Tensor w_zero_point,"
    " Tensor y_scale, Tensor y_zero_point, Tensor b = none"
)


def _channels_first(x: Tensor) -> Tensor:
    return Tensor(image(*parts(x.ranked_at_least(3), channels_last=True)), x.dtype)


def _channels_last(x: Tensor) -> Tensor:
    return Tensor(image(*parts(x.shape), channels_last=True), x.dtype)


def _around(
    rule: Callable[..., Tensor], ctx: Context, x: Tensor, *rest: Any, **named: Any
) -> Tensor:
    """Apply a rule that expects the channels first."""
    return _channels_last(rule(ctx, _channels_first(x), *rest, **named))


@_window(
    "Conv", f"(Tensor x, Tensor w, Tensor b = none, {conv.ONNX_ATTRIBUTES})", macs=conv.conv_macs
)
def nhwc_conv(ctx: Context, **arguments: Any) -> Tensor:
    return conv.onnx_conv(ctx, channels_last=True, **arguments)


@_window("QLinearConv", f"({_QUANTIZED}, {conv.ONNX_ATTRIBUTES})", macs=conv.conv_macs)
def nhwc_qlinear_conv(ctx: Context, **arguments: Any) -> Tensor:
    return quantized.qlinear_conv(ctx, channels_last=True, **arguments)


@_window(
    "ConvTranspose",
    f"(Tensor x, Tensor w, Tensor b = none, {_TRANSPOSED})",
    macs=conv_transpose_macs,
)
def nhwc_conv_transpose(ctx: Context, **arguments: Any) -> Tensor:
    return _around(onnx_conv_transpose, ctx, **arguments)


@_window("QLinearConvTranspose", f"({_QUANTIZED}, {_TRANSPOSED})", macs=conv_transpose_macs)
def nhwc_qlinear_conv_transpose(ctx: Context, y_zero_point: Tensor, **arguments: Any) -> Tensor:
    plain = {name: x for name, x in arguments.items() if not name.endswith(("scale", "point"))}
    return nhwc_conv_transpose(ctx, **plain).like(y_zero_point.dtype)


@_window("AveragePool", f"(Tensor x, {pool.ONNX_ATTRIBUTES}, bool count_include_pad = false)")
@_window("LpPool", f"(Tensor x, {pool.ONNX_ATTRIBUTES}, int p = 2)")
def nhwc_pool(ctx: Context, **arguments: Any) -> Tensor:
    return _around(pool.onnx_pool, ctx, **arguments)


@_window(
    "MaxPool",
    f"(Tensor x, {pool.ONNX_ATTRIBUTES}, int storage_order = 0) -> Tensor(y), Tensor(indices)",
)
def nhwc_max_pool(ctx: Context, **arguments: Any) -> tuple[Tensor, Tensor]:
    pooled = nhwc_pool(ctx, **arguments)
    return pooled, Tensor(pooled.shape, "int64")


@_window(
    "QLinearAveragePool",
    "(Tensor x, Tensor x_scale, Tensor x_zero_point = none, Tensor y_scale,"
    ' Tensor y_zero_point = none, int[] kernel_shape, str auto_pad = "NOTSET", int[] pads = {},'
    " int[] strides = {}, bool ceil_mode = false, bool count_include_pad = false)",
)
def nhwc_qlinear_average_pool(ctx: Context, **arguments: Any) -> Tensor:
    """In this domain the channels are last, whatever the attribute `channels_last` says."""
    return quantized.qlinear_average_pool(ctx, channels_last=True, **arguments)


@_nhwc("GlobalAveragePool", "(Tensor x)")
@_nhwc("GlobalLpPool", "(Tensor x, int p = 2)")
@_nhwc("GlobalMaxPool", "(Tensor x)")
def nhwc_global_pool(ctx: Context, x: Tensor) -> Tensor:
    return _around(pool.onnx_global_pool, ctx, x)


@_nhwc(
    "MaxUnpool",
    "(Tensor x, Tensor i, IntArray output_shape = none, int[] kernel_shape, int[] pads = {},"
    " int[] strides = {})",
)
def nhwc_max_unpool(ctx: Context, **arguments: Any) -> Tensor:
    return _around(max_unpool, ctx, **arguments)


@_nhwc(
    "BatchNormalization",
    "(Tensor x, Tensor scale, Tensor B, Tensor mean, Tensor var, float epsilon = 1e-5,"
    " float momentum = 0.9, bool spatial = true, bool training_mode = false)"
    " -> Tensor(y), Tensor(running_mean), Tensor(running_var), Tensor(saved_mean),"
    " Tensor(saved_var)",
)
def nhwc_batch_normalization(
    ctx: Context, x: Tensor, scale: Tensor, B: Tensor, mean: Tensor, var: Tensor, spatial: bool
) -> tuple[Tensor, ...]:
    first = _channels_first(x)
    y, *statistics = onnx_batch_normalization(ctx, first, scale, B, mean, var, spatial)
    return _channels_last(y), *statistics


@_nhwc("InstanceNormalization", "(Tensor x, Tensor scale, Tensor B, float epsilon = 1e-5)")
def nhwc_instance_normalization(ctx: Context, x: Tensor, scale: Tensor, B: Tensor) -> Tensor:
    return _around(onnx_instance_normalization, ctx, x, scale, B)


@_nhwc("LRN", "(Tensor x, int size, float alpha = 0.0001, float beta = 0.75, float bias = 1.0)")
def nhwc_lrn(ctx: Context, x: Tensor, size: int) -> Tensor:
    return _around(onnx_lrn, ctx, x, size)


@_nhwc("DepthToSpace", '(Tensor x, int blocksize, str mode = "DCR")')
def nhwc_depth_to_space(ctx: Context, x: Tensor, blocksize: int) -> Tensor:
    return _around(depth_to_space, ctx, x, blocksize)


@_nhwc("SpaceToDepth", '(Tensor x, int blocksize, str mode = "DCR")')
def nhwc_space_to_depth(ctx: Context, x: Tensor, blocksize: int) -> Tensor:
    return _around(space_to_depth, ctx, x, blocksize)


@_nhwc("GridSample", "(Tensor x, Tensor grid, int align_corners = 0, str mode = none)")
def nhwc_grid_sample(ctx: Context, x: Tensor, grid: Tensor) -> Tensor:
    return _around(onnx_grid_sample, ctx, x, grid)


@_window(
    "Resize",
    "(Tensor x, Tensor roi = none, Scalar[] scales = {}, IntArray sizes = {}, int[] axes = {},"
    ' str keep_aspect_ratio_policy = "stretch", str mode = "nearest")',
)
def nhwc_resize(
    ctx: Context,
    x: Tensor,
    scales: tuple[Any, ...],
    sizes: Shape,
    axes: Ints,
    keep_aspect_ratio_policy: str,
) -> Tensor:
    """The layout pass reorders the scales and the sizes along with the image."""
    return resize(ctx, x, scales, sizes, axes, keep_aspect_ratio_policy)

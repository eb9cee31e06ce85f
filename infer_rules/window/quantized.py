"""Convolution and pooling in integers, with scales and zero points beside the operands."""

from math import prod
from typing import Any

from constraints import Dim
from infer_rules import Context, DType, Tensor, Trait, onnx
from infer_rules.core.operands import require_any_shape, require_single
from infer_rules.dialects import microsoft
from infer_rules.window.conv import ONNX_ATTRIBUTES, conv_macs, onnx_convolved
from infer_rules.window.pool import onnx_pool, pooled_whole

_PER_TENSOR = ("x_scale", "x_zero_point", "y_scale", "y_zero_point")


def _require_per_tensor(ctx: Context, arguments: dict[str, Any]) -> None:
    require_single(ctx, **{name: arguments.get(name) for name in _PER_TENSOR})


def _require_per_filter(ctx: Context, w: Tensor, **operands: Tensor | None) -> None:
    for name, operand in operands.items():
        forms = [(), (1,), w.shape[:1]]
        require_any_shape(ctx, operand, forms, f"{name} is one number, or one for each filter")


def _patches(w: Tensor, result: Tensor) -> Dim:
    """The bytes of one image's windows, which are laid out as the columns of a matrix."""
    return prod(w.shape[1:]) * prod(result.shape[2:])


@onnx(
    "ConvInteger",
    "(Tensor x, Tensor w, Tensor x_zero_point = none, Tensor w_zero_point = none,"
    f" {ONNX_ATTRIBUTES})",
    since=10,
    traits=Trait.WINDOW,
    macs=conv_macs,
    scratch=_patches,
)
def conv_integer(ctx: Context, w: Tensor, w_zero_point: Tensor | None, **arguments: Any) -> Tensor:
    shape = onnx_convolved(ctx, w=w, **arguments)
    _require_per_tensor(ctx, arguments)
    _require_per_filter(ctx, w, w_zero_point=w_zero_point)
    return Tensor(shape, DType.INT32)


_CONV = (
    "Tensor x, Tensor x_scale, Tensor x_zero_point, Tensor w, Tensor w_scale, Tensor w_zero_point,"
    f" Tensor y_scale, Tensor y_zero_point, Tensor b = none, {ONNX_ATTRIBUTES}"
)


@onnx("QLinearConv", f"({_CONV})", since=10, traits=Trait.WINDOW, macs=conv_macs)
@microsoft("QLinearConv", f"({_CONV}, bool channels_last = false)", macs=conv_macs)
def qlinear_conv(
    ctx: Context, w: Tensor, w_scale: Tensor, w_zero_point: Tensor, **arguments: Any
) -> Tensor:
    shape = onnx_convolved(ctx, w=w, **arguments)
    _require_per_tensor(ctx, arguments)
    _require_per_filter(ctx, w, w_scale=w_scale, w_zero_point=w_zero_point)
    return Tensor(shape, arguments["y_zero_point"].dtype)


_POOL = (
    "Tensor x, Tensor x_scale, Tensor x_zero_point = none, Tensor y_scale,"
    " Tensor y_zero_point = none, bool channels_last = false"
)


@microsoft(
    "QLinearAveragePool",
    f'({_POOL}, int[] kernel_shape, str auto_pad = "NOTSET", int[] pads = {{}},'
    " int[] strides = {}, bool ceil_mode = false, bool count_include_pad = false)",
    macs=0,
)
def qlinear_average_pool(ctx: Context, **arguments: Any) -> Tensor:
    _require_per_tensor(ctx, arguments)
    return onnx_pool(ctx, **arguments)


@microsoft("QLinearGlobalAveragePool", f"({_POOL})", macs=0)
def qlinear_global_average_pool(
    ctx: Context, x: Tensor, channels_last: bool, **arguments: Any
) -> Tensor:
    _require_per_tensor(ctx, arguments)
    return pooled_whole(x, channels_last)

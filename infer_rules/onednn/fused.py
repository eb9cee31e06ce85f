"""The ops into which Paddle's oneDNN passes fuse an op with its neighbours."""

from typing import Any

from constraints import Dim, UndecidedError
from infer_rules import Context, DType, Shape, Tensor, Trait, axes_of, broadcast_shapes, paddle
from infer_rules.core.operands import given, require_shape
from infer_rules.layout.squeeze import unsqueezed
from infer_rules.linalg.matmul import matmul_shape, product_macs
from infer_rules.onednn.fused_layout import (
    permuted,
    viewed,
    with_fused_reshape,
    without_fused_squeeze,
)
from infer_rules.onednn.result_types import (
    PRECISION,
    convolution_type,
    product_type,
)
from infer_rules.window.conv import paddle_conv, paddle_conv_macs
from infer_rules.window.sliding import Ints

_ACTIVATION = 'str fuse_activation = "", float fuse_alpha = 0.0, float fuse_beta = 0.0'

_CONVOLUTION = (
    "(Tensor input, Tensor filter, Tensor bias = none, Tensor residual_param = none,"
    ' int[] strides = {1, 1}, int[] paddings = {0, 0}, str padding_algorithm = "EXPLICIT",'
    ' int[] dilations = {1, 1}, int groups = 1, str data_format = "NCHW",'
    f" bool fuse_residual_connection = false, {_ACTIVATION}, {PRECISION}) -> Tensor(output)"
)
_WINDOW = "strides", "paddings", "padding_algorithm", "dilations", "groups", "data_format"


@paddle("onednn_op.fused_conv2d", _CONVOLUTION, traits=Trait.WINDOW, macs=paddle_conv_macs)
@paddle("onednn_op.fused_conv3d", _CONVOLUTION, traits=Trait.WINDOW, macs=paddle_conv_macs)
def onednn_fused_conv(
    ctx: Context,
    input: Tensor,
    filter: Tensor,
    bias: Tensor | None,
    residual_param: Tensor | None,
    fuse_residual_connection: bool,
    fuse_activation: str,
    mkldnn_data_type: str,
    force_fp32_output: bool,
    **others: Any,
) -> Tensor:
    shape = paddle_conv(ctx, input, filter, **{name: others[name] for name in _WINDOW}).shape
    if bias is not None:  # it is a vector, or has further axes of size 1
        ctx.require_equal(bias.numel, filter.shape[0], "the bias has one item for each filter")
    residual = given(residual_param, "residual_param") if fuse_residual_connection else None
    require_shape(ctx, residual, shape, "the residual has the shape of the result")
    in_bfloat16 = mkldnn_data_type == "bfloat16"
    dtype = convolution_type(input.dtype, in_bfloat16, force_fp32_output, fuse_activation, residual)
    return Tensor(shape, dtype)


def _factor(ctx: Context, x: Tensor, target: Ints, order: Ints) -> Shape:
    """The kernel applies the reshape and the transpose together, or neither."""
    return permuted(viewed(ctx, x.shape, target), order) if target and order else x.shape


def _matmul_macs(
    ctx: Context,
    x: Tensor,
    result: Tensor,
    trans_x: bool,
    fused_reshape_x: Ints,
    fused_transpose_x: Ints,
) -> Dim:
    left = Tensor(_factor(ctx, x, fused_reshape_x, fused_transpose_x), x.dtype)
    return product_macs(left, result, trans_x)


@paddle(
    "onednn_op.fused_matmul",
    "(Tensor x, Tensor y, Tensor residual_data = none, bool trans_x = false, bool trans_y = false,"
    " int[] fused_reshape_x = {}, int[] fused_transpose_x = {}, int[] fused_reshape_y = {},"
    " int[] fused_transpose_y = {}, int[] fused_reshape_out = {}, int[] fused_transpose_out = {},"
    f" {_ACTIVATION}, {PRECISION})",
    macs=_matmul_macs,
)
def onednn_fused_matmul(
    ctx: Context,
    x: Tensor,
    y: Tensor,
    trans_x: bool,
    trans_y: bool,
    fused_reshape_x: Ints,
    fused_transpose_x: Ints,
    fused_reshape_y: Ints,
    fused_transpose_y: Ints,
    fused_reshape_out: Ints,
    fused_transpose_out: Ints,
    fuse_activation: str,
    force_fp32_output: bool,
) -> Tensor:
    """The residual has no say in the result's shape, and the kernel does not check its own."""
    left = _factor(ctx, x, fused_reshape_x, fused_transpose_x)
    right = _factor(ctx, y, fused_reshape_y, fused_transpose_y)
    shape = matmul_shape(ctx, left, right, trans_x, trans_y)
    if fused_reshape_out and fused_transpose_out:
        shape = viewed(ctx, permuted(shape, fused_transpose_out), fused_reshape_out)
    return Tensor(shape, product_type(x.dtype, force_fp32_output, fuse_activation))


def fused_elementwise(
    ctx: Context, x: Tensor, y: Tensor, axis: int, fused_unsqueeze2_axes: Ints
) -> Tensor:
    if x.rank != y.rank and axis not in (-1, abs(x.rank - y.rank)):
        # No pass sets one. Paddle sizes the result without the axis, and fills it with the axis.
        raise UndecidedError(f"its operands are lined up at axis {axis}, and not at their ends")
    shape = broadcast_shapes(ctx, x.shape, y.shape)
    if fused_unsqueeze2_axes:  # oneDNN holds a scalar as a vector of one item
        shape = unsqueezed(ctx, shape or (1,), fused_unsqueeze2_axes)
    return Tensor(shape, x.dtype)


_ELEMENTWISE = (
    f"(Tensor x, Tensor y, int axis = -1, {_ACTIVATION}, float fused_output_scale = 1.0,"
    " int[] fused_unsqueeze2_axes = {}, float scale_x = 1.0, float scale_y = 1.0,"
    " float scale_out = 1.0)"
)
for _name in "add", "sub", "mul", "div":
    paddle(f"onednn_op.fused_elementwise_{_name}", _ELEMENTWISE, macs=0)(fused_elementwise)


@paddle(
    "onednn_op.fused_softplus",
    f"(Tensor x, double beta = 1.0, double threshold = 20.0, {_ACTIVATION})",
    macs=0,
)
def onednn_fused_softplus(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


_OUTPUT_TYPES = {
    "fp32": DType.FLOAT32,
    "bf16": DType.BFLOAT16,
    "int8": DType.INT8,
    "uint8": DType.UINT8,
}


@paddle(
    "onednn_op.fused_transpose",
    "(Tensor x, int[] axis = {}, int[] fused_squeeze2_axes = {}, int[] fused_unsqueeze2_axes = {},"
    " int[] fused_reshape2_shape = {}, float scale = 1.0, float shift = 0.0,"
    ' str output_data_type = "")',
    macs=0,
)
def onednn_fused_transpose(
    ctx: Context,
    x: Tensor,
    axis: Ints,
    fused_squeeze2_axes: Ints,
    fused_unsqueeze2_axes: Ints,
    fused_reshape2_shape: Ints,
    output_data_type: str,
) -> Tensor:
    shape = without_fused_squeeze(ctx, x.shape, fused_squeeze2_axes)
    if len(axis) == len(shape) == 1:  # the kernel copies a vector, and forgets what else was fused
        return Tensor(permuted(shape, tuple(axes_of(axis, 1))), x.dtype)
    shape = permuted(shape, axis)
    if fused_unsqueeze2_axes:
        shape = unsqueezed(ctx, shape, fused_unsqueeze2_axes)
    else:
        shape = with_fused_reshape(ctx, shape, fused_reshape2_shape)
    return Tensor(shape, _OUTPUT_TYPES.get(output_data_type, x.dtype))

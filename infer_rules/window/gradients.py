"""The gradients of convolution and pooling, which have the shapes of what they differentiate."""

from infer_rules import Context, Tensor, paddle

_CONV = "Tensor out_grad, int[] strides, int[] paddings, str padding_algorithm"
_CONV2D = f"{_CONV}, int[] dilations, int groups, str data_format"
_OTHER_CONV = f"{_CONV}, int groups, int[] dilations, str data_format"
_GRADIENTS = "Tensor(input_grad), Tensor(filter_grad)"
_WITH_BIAS = (
    f"(Tensor input, Tensor filter, Tensor bias = none, {_OTHER_CONV})"
    f" -> {_GRADIENTS}, Tensor(bias_grad)"
)
_POOL = (
    "(Tensor x, Tensor out, Tensor out_grad, {} kernel_size, int[] strides, int[] paddings,"
    " bool ceil_mode, bool exclusive, str data_format, str pooling_type, bool global_pooling,"
    " bool adaptive, str padding_algorithm) -> Tensor(x_grad)"
)


@paddle("conv2d_grad", f"(Tensor input, Tensor filter, {_CONV2D}) -> {_GRADIENTS}")
@paddle("conv3d_grad", f"(Tensor input, Tensor filter, {_OTHER_CONV}) -> {_GRADIENTS}")
@paddle("depthwise_conv2d_grad", f"(Tensor input, Tensor filter, {_OTHER_CONV}) -> {_GRADIENTS}")
@paddle("depthwise_conv2d_bias_grad", _WITH_BIAS)
@paddle("depthwise_conv3d_bias_grad", _WITH_BIAS)
def conv_grad(
    ctx: Context, input: Tensor, filter: Tensor, bias: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor | None]:
    return input.like(), filter.like(), bias and bias.like()


@paddle("pool2d_grad", _POOL.format("IntArray"))
@paddle("pool3d_grad", _POOL.format("int[]"))
def pool_grad(ctx: Context, x: Tensor) -> Tensor:
    return x.like()

"""Where a oneDNN op differs from the Paddle op whose rule it shares.

An amendment takes that rule's result and corrects it. A guard runs before that rule, and keeps it
from the inputs on which the kernel goes astray. Both name the arguments that they read.
"""

from constraints import UndecidedError
from infer_rules import Context, DType, Item, Shape, Tensor, axis_of
from infer_rules.onednn.fused_layout import with_fused_reshape
from infer_rules.onednn.result_types import convolution_type, is_for_onednn, product_type
from infer_rules.window.sliding import Ints


def rescaled(
    ctx: Context, result: Tensor, scale_x: float, scale_y: float, scale_out: float
) -> Tensor:
    return result if scale_x == scale_y == scale_out == 1 else result.like()


def rounded_once(ctx: Context, result: Tensor, scale: Item, bias: Item) -> Tensor:
    """oneDNN may multiply and add in one step, which rounds a float otherwise than two steps do."""
    return result.like() if result.dtype.is_float and bias != 0 and scale != 1 else result


def swapped(ctx: Context, result: Tensor, x: Tensor) -> Tensor:
    """Where the dividend is broadcast, the kernel may divide the other way round."""
    return result.like() if is_for_onednn(x) and x.shape != result.shape else result


def sliced(ctx: Context, result: Tensor) -> Tensor:
    """The kernel leaves a scalar one axis, and shapes an empty slice in its own way."""
    if not is_for_onednn(result):
        return result
    ctx.assume(result.numel >= 1, "the slice is not empty")
    return result if result.shape else result.reshaped((1,))


def product(ctx: Context, result: Tensor, force_fp32_output: bool) -> Tensor:
    return result.like(product_type(result.dtype, force_fp32_output))


def fully_connected(
    ctx: Context,
    result: Tensor,
    activation_type: str,
    force_fp32_output: bool,
    fused_reshape2_shape: Ints,
) -> Tensor:
    shape = with_fused_reshape(ctx, result.shape, fused_reshape2_shape)
    return Tensor(shape, product_type(result.dtype, force_fp32_output, activation_type))


def convolution(
    ctx: Context,
    result: Tensor,
    mkldnn_data_type: str,
    onednn_data_type: str | None,
    force_fp32_output: bool,
) -> Tensor:
    """The newer name of the attribute wins wherever a file has it, even if it is empty."""
    in_bfloat16 = (mkldnn_data_type if onednn_data_type is None else onednn_data_type) == "bfloat16"
    return result.like(convolution_type(result.dtype, in_bfloat16, force_fp32_output))


def pieces(ctx: Context, result: list[Tensor], sections: Shape) -> list[Tensor]:
    """After a section of -1, the kernel reads the later pieces from the wrong place."""
    is_exact = all((size >= 0) is True for size in sections)
    return [x if is_exact or not is_for_onednn(x) else x.like() for x in result]


def guard_expand(ctx: Context, x: Tensor, shape: Shape) -> None:
    """The kernel takes a size of -1 from the axis of that number, even if the ranks differ."""
    for size in shape if is_for_onednn(x) else ():
        if size != -1 or x.rank != len(shape):
            ctx.assume(size >= 1, "oneDNN expands to sizes that are given and not 0")


def guard_slice(ctx: Context, input: Tensor, axes: Ints, starts: Shape) -> None:
    """The kernel does not clamp a start. It then fails, or gives an empty tensor a longer axis."""
    for axis, start in zip(axes, starts, strict=False) if is_for_onednn(input) else ():
        size = input.shape[axis_of(axis, input.rank)]
        ctx.assume(start >= -size, "a slice starts within its axis")


def guard_channels_last(ctx: Context, x: Tensor, data_format: str) -> None:
    if data_format == "NHWC" and x.rank > 2 and is_for_onednn(x):
        raise UndecidedError("oneDNN may rotate its axes, depending on the op before it")


def guard_pool(
    ctx: Context, x: Tensor, kernel_size: Shape, adaptive: bool, data_format: str
) -> None:
    """Uneven windows go to Paddle's own kernel, which then takes the channels to come first."""
    if adaptive and any(size != 1 for size in kernel_size):
        guard_channels_last(ctx, x, data_format)


def guard_pad(ctx: Context, x: Tensor) -> None:
    if x.dtype is DType.FLOAT32 and x.rank != 2:
        raise UndecidedError("oneDNN pads the wrong axes of a tensor that is no matrix")


def guard_transpose(ctx: Context, x: Tensor, perm: Ints) -> None:
    if is_for_onednn(x) and min(perm, default=0) < 0:
        raise UndecidedError("oneDNN reads outside the shape for a negative axis")


def guard_sum(ctx: Context, x: Tensor, dtype: DType | None) -> None:
    if x.dtype in (DType.FLOAT32, DType.BFLOAT16) and dtype not in (None, x.dtype):
        raise UndecidedError("oneDNN ignores the element type that a sum asks for, on some axes")


def guard_interpolation(
    ctx: Context, scale: tuple[float, ...], scale_tensor: Tensor | None
) -> None:
    """Only versions before 3.3 run this kernel, and they multiply by a scale in float32."""
    for factor in (scale_tensor.data or ()) if scale_tensor else scale:
        if isinstance(factor, float) and not (factor * 16).is_integer():
            raise UndecidedError(f"oneDNN may round a product with the scale {factor} otherwise")

"""Paddle's rarer windows: patches as a sequence, the correlation of two images, cuDNN's pooling."""

from math import prod

from constraints import ceildiv, select
from infer_rules import Context, DType, Tensor, Trait, paddle
from infer_rules.core.operands import positive
from infer_rules.window.pool import paddle_pool
from infer_rules.window.sliding import Ints, all_positive, onnx_windows, truncated_places


@paddle(
    "im2sequence",
    "(Tensor x, Tensor y = none, int[] kernels, int[] strides = {1, 1},"
    " int[] paddings = {0, 0, 0, 0}, int[] out_stride = {1, 1})",
    macs=0,
)
def paddle_im2sequence(
    ctx: Context, x: Tensor, y: Tensor | None, kernels: Ints, strides: Ints, paddings: Ints
) -> Tensor:
    """A row for each patch. `y` has each image's real size, which a batch of one ignores."""
    batch, channels, *sizes = x.ranked(4)
    windows = onnx_windows(all_positive(kernels, 2, "kernels"), strides, (), paddings)
    places = [
        truncated_places(ctx, window.room(size), window.stride)
        for size, window in zip(sizes, windows, strict=True)
    ]
    rows = batch * prod(places)
    if y is not None and batch != 1:
        rows = select(batch > 1, ctx.fresh("patches", "the number of patches in all images"), rows)
    return Tensor((rows, channels * prod(kernels)), x.dtype)


@paddle(
    "correlation",
    "(Tensor input1, Tensor input2, int pad_size, int kernel_size, int max_displacement,"
    " int stride1, int stride2, int corr_type_multiply = 1)",
    traits=Trait.WINDOW,
)
def paddle_correlation(
    ctx: Context,
    input1: Tensor,
    input2: Tensor,
    pad_size: int,
    kernel_size: int,
    max_displacement: int,
    stride1: int,
    stride2: int,
) -> Tensor:
    """A channel for each displacement of the second image against the first."""
    batch, _, *sizes = input1.ranked(4)
    input2.ranked(4)
    ctx.require(max_displacement >= 0, "the displacement is not negative")
    shifts = 2 * (max_displacement // positive(stride2, "stride2")) + 1
    border = (positive(kernel_size, "kernel_size") - 1) // 2 + max_displacement - pad_size
    places = [ceildiv(size - 2 * border, positive(stride1, "stride1")) for size in sizes]
    for count in places:
        ctx.require(count >= 0, "the padded image is as large as its border")
    return Tensor((batch, shifts * shifts, *places), input1.dtype)


@paddle(
    "max_pool2d_v2",
    "(Tensor x, int[] kernel_size, int[] strides = {1, 1}, int[] paddings = {0, 0},"
    " str data_format = NCHW, bool global_pooling = false, bool adaptive = false) -> Tensor(out),"
    " Tensor(saved_idx)",
    traits=Trait.WINDOW,
    macs=0,
)
def paddle_max_pool2d_v2(
    ctx: Context,
    x: Tensor,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    data_format: str,
    global_pooling: bool,
    adaptive: bool,
) -> tuple[Tensor, Tensor]:
    ctx.require(not adaptive, "the pooling is not adaptive")
    x.ranked(4)
    window = kernel_size, strides, paddings
    out = paddle_pool(ctx, x, *window, False, global_pooling, adaptive, data_format)
    return out, out.like(DType.INT32)

"""Unpooling: put each maximum back where it came from."""

from math import prod

from constraints import Dim
from infer_rules import Context, Shape, ShapeError, Tensor, onnx, paddle, same_shape
from infer_rules.window.images import parts
from infer_rules.window.sliding import Ints, all_positive, onnx_windows

MACS = 0


def _indexed(ctx: Context, x: Shape, indices: Tensor) -> tuple[Dim, Dim, Shape]:
    return parts(same_shape(ctx, x, indices.shape, "each maximum has an index"))


@onnx(
    "MaxUnpool",
    "(Tensor x, Tensor i, IntArray output_shape = none, int[] kernel_shape, int[] pads = {},"
    " int[] strides = {})",
    since=9,
)
def max_unpool(
    ctx: Context,
    x: Tensor,
    i: Tensor,
    output_shape: Shape | None,
    kernel_shape: Ints,
    pads: Ints,
    strides: Ints,
) -> Tensor:
    batch, channels, sizes = _indexed(ctx, x.ranked_at_least(3), i)
    windows = onnx_windows(
        all_positive(kernel_shape, len(sizes), "kernel_shape"), strides, (), pads
    )
    least = [window.covered(size) for size, window in zip(sizes, windows, strict=True)]
    for size in least:
        ctx.require(size >= 1, "the resulting image is not empty")
    if output_shape is None:
        return Tensor((batch, channels, *least), x.dtype)
    ctx.require_equal(len(output_shape), x.rank, "output_shape has the input's rank")
    kept = same_shape(ctx, (batch, channels), output_shape[:2], "the batch and the channels stay")
    for size in output_shape[2:]:
        ctx.require(size >= 0, "no size is negative")
    planes = prod(kept)
    enough = planes * prod(output_shape[2:]) >= planes * prod(least)
    ctx.require(enough, "output_shape has room for the unpooled image")
    return Tensor(kept + output_shape[2:], x.dtype)


@paddle(
    "unpool",
    "(Tensor x, Tensor indices, int[] ksize, int[] strides, int[] padding, IntArray output_size,"
    " str data_format)",
)
@paddle(
    "unpool3d",
    "(Tensor x, Tensor indices, int[] ksize, int[] strides = {1, 1, 1},"
    " int[] paddings = {0, 0, 0}, int[] output_size = {0, 0, 0},"
    ' str data_format = "NCDHW")',
)
def unpool(ctx: Context, x: Tensor, indices: Tensor, output_size: Shape) -> Tensor:
    """The kernel goes by `output_size` alone, and takes the channels first in any format."""
    batch, channels, sizes = _indexed(ctx, x.ranked(4, 5), indices)
    if len(output_size) < len(sizes):
        raise ShapeError(f"output_size needs {len(sizes)} items, and has {len(output_size)}")
    wanted = output_size[: len(sizes)]
    for size in wanted:
        ctx.require(size >= 0, "no size is negative")
    return Tensor((batch, channels, *wanted), x.dtype)

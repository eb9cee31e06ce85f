"""Crop: cut out a box."""

from constraints import Dim, eq, select
from infer_rules import Context, Shape, Tensor, axes_of, onnx, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.layout.elements import some_moved
from infer_rules.layout.pad import padded


@paddle("crop", "(Tensor x, IntArray shape = {}, IntArray offsets = {})")
def paddle_crop(ctx: Context, x: Tensor, shape: Shape, offsets: Shape) -> Tensor:
    ctx.require_equal(len(shape), x.rank, "there is a size for each axis")
    ctx.require_equal(len(offsets), x.rank, "there is an offset for each axis")
    box = list(zip(x.shape, offsets, shape, strict=True))
    sizes = tuple([select(eq(length, -1), size - start, length) for size, start, length in box])
    # Paddle leaves an empty axis empty, and checks nothing if x or the box is.
    sizes = tuple([0 if size == 0 else new for size, new in zip(x.shape, sizes, strict=True)])
    empty = is_empty(x.shape + sizes)
    for (size, start, _), length in zip(box, sizes, strict=True):
        ctx.assume((size >= 1) | eq(length, 0), "the box is empty along an empty axis")
        ctx.require(length >= 0, "no size of the box is negative")
        ctx.require(((start >= 0) & (start + length <= size)) | empty, "the box lies inside")
    starts = [start for start in offsets if isinstance(start, int)]
    if len(starts) < x.rank:
        return Tensor(sizes, x.dtype)
    return some_moved(x, sizes, lambda at: [i + n for i, n in zip(at, starts, strict=True)])


@onnx("CenterCropPad", "(Tensor input_data, IntArray shape, int[] axes = none)", since=18)
def onnx_center_crop_pad(
    ctx: Context, input_data: Tensor, shape: Shape, axes: tuple[int, ...] | None
) -> Tensor:
    changed = range(input_data.rank) if axes is None else axes_of(axes, input_data.rank)
    ctx.require_equal(len(shape), len(changed), "there is a size for each cropped axis")
    amounts: list[tuple[Dim, Dim]] = [(0, 0)] * input_data.rank
    sizes = list(input_data.shape)
    for axis, size in zip(changed, shape, strict=True):
        ctx.assume(size >= 0, "no size of the box is negative")
        if isinstance(gain := size - sizes[axis], int):
            before = gain // 2 if gain > 0 else -(-gain // 2)
            amounts[axis] = (before, gain - before)
        sizes[axis] = size
    zero = 0.0 if input_data.dtype.is_float else 0
    if input_data.data is not None and all(isinstance(size, int) for size in sizes):
        return padded(ctx, input_data, amounts, "constant", zero)
    return Tensor(sizes, input_data.dtype)

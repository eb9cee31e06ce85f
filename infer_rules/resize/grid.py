"""Sampling an image at a grid of points, and making such a grid from an affine map."""

from constraints import Dim
from infer_rules import Context, Shape, ShapeError, Tensor, onnx, paddle, same_shape
from infer_rules.window.images import parts


def _sampled(ctx: Context, x: Tensor, grid: Tensor) -> Tensor:
    batch, channels, sizes = parts(x.ranked_at_least(3))
    grids, coordinates, places = parts(grid.ranked(x.rank), channels_last=True)
    batch = ctx.require_equal(batch, grids, "each image has a grid")
    ctx.require_equal(coordinates, len(sizes), "a point has a coordinate for each axis")
    return Tensor((batch, channels, *places), x.dtype)


_ONNX_SAMPLE = (
    '(Tensor x, Tensor grid, int align_corners = 0, str mode = none, str padding_mode = "zeros")'
)


@onnx("GridSample", _ONNX_SAMPLE, since=16)
@onnx("GridSample", _ONNX_SAMPLE, domain="com.microsoft")
def onnx_grid_sample(ctx: Context, x: Tensor, grid: Tensor) -> Tensor:
    for size in x.shape[2:]:
        ctx.require(size >= 1, "the image is not empty")
    return _sampled(ctx, x, grid)


@paddle(
    "grid_sample",
    '(Tensor x, Tensor grid, str mode = "bilinear", str padding_mode = "zeros",'
    " bool align_corners = true)",
)
def paddle_grid_sample(ctx: Context, x: Tensor, grid: Tensor) -> Tensor:
    x.ranked(4, 5)
    return _sampled(ctx, x, grid)


def _image_sizes(shape: Shape) -> Shape:
    if len(shape) not in (4, 5):
        raise ShapeError(f"it needs the shape of a batch of 2-D or 3-D images, not {list(shape)}")
    return shape[2:]


def _affine_batch(ctx: Context, theta: Tensor, count: int) -> Dim:
    batch, *matrix = theta.ranked(3)
    same_shape(ctx, matrix, (count, count + 1), "theta holds affine maps of the image's axes")
    return batch


@onnx("AffineGrid", "(Tensor theta, IntArray size, int align_corners = 0)", since=20)
def onnx_affine_grid(ctx: Context, theta: Tensor, size: Shape) -> Tensor:
    sizes = _image_sizes(size)
    batch = _affine_batch(ctx, theta, len(sizes))
    batch = ctx.require_equal(batch, size[0], "each image has an affine map")
    for length in sizes:
        ctx.require(length >= 1, "the grid is not empty")
    return Tensor((batch, *sizes, len(sizes)), theta.dtype)


@paddle(
    "affine_grid",
    "(Tensor input, IntArray output_shape = {}, bool align_corners = true) -> Tensor(output)",
)
def paddle_affine_grid(ctx: Context, input: Tensor, output_shape: Shape) -> Tensor:
    """Paddle ignores the batch in `output_shape`."""
    sizes = _image_sizes(output_shape)
    for length in sizes:
        ctx.require(length >= 0, "no size is negative")
    return Tensor((_affine_batch(ctx, input, len(sizes)), *sizes, len(sizes)), input.dtype)

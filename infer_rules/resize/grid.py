"""Sampling an image at a grid of points, and making such a grid from an affine map."""

from constraints import eq
from infer_rules import Context, Shape, ShapeError, Tensor, Trait, aten, onnx, paddle, same_shape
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
def onnx_grid_sample(ctx: Context, x: Tensor, grid: Tensor) -> Tensor:
    for size in x.shape[2:]:
        ctx.require(size >= 1, "the image is not empty")
    return _sampled(ctx, x, grid)


@onnx("GridSample", _ONNX_SAMPLE, domain="com.microsoft")
def planar_grid_sample(ctx: Context, x: Tensor, grid: Tensor) -> Tensor:
    x.ranked(4)
    return onnx_grid_sample(ctx, x, grid)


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


@onnx("AffineGrid", "(Tensor theta, IntArray size, int align_corners = 0)", since=20)
def onnx_affine_grid(ctx: Context, theta: Tensor, size: Shape) -> Tensor:
    sizes = _image_sizes(size)
    maps = (size[0], len(sizes), len(sizes) + 1)
    batch, _, _ = same_shape(ctx, theta.shape, maps, "each image has an affine map")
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
    batch, rows, columns = input.ranked(3)
    ctx.require((rows >= 2) & (rows <= 3), "an affine map has 2 or 3 rows")
    ctx.require((columns >= 3) & (columns <= 4), "an affine map has 3 or 4 columns")
    grid = Tensor((batch, *sizes, len(sizes)), input.dtype)
    if (whole := rows * columns >= len(sizes) * (len(sizes) + 1)) is not True:
        ctx.require(eq(grid.numel, 0) | whole, "each image has an affine map")
    return grid


_ATEN_SAMPLE = (
    "(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners)"
)
_BICUBIC = 2


@aten("grid_sampler", _ATEN_SAMPLE, traits=Trait.PURE)
def aten_grid_sampler(ctx: Context, input: Tensor, grid: Tensor, interpolation_mode: int) -> Tensor:
    input.ranked(*((4,) if interpolation_mode == _BICUBIC else (4, 5)))
    return onnx_grid_sample(ctx, input, grid)


@aten("grid_sampler_2d", _ATEN_SAMPLE, traits=Trait.PURE)
def aten_grid_sampler_2d(ctx: Context, input: Tensor, grid: Tensor) -> Tensor:
    return planar_grid_sample(ctx, input, grid)


@aten("grid_sampler_3d", _ATEN_SAMPLE, traits=Trait.PURE)
def aten_grid_sampler_3d(
    ctx: Context, input: Tensor, grid: Tensor, interpolation_mode: int
) -> Tensor:
    input.ranked(5)
    return aten_grid_sampler(ctx, input, grid, interpolation_mode)


@aten(
    "affine_grid_generator", "(Tensor theta, IntArray size, bool align_corners)", traits=Trait.PURE
)
def aten_affine_grid(ctx: Context, theta: Tensor, size: Shape) -> Tensor:
    sizes = _image_sizes(size)
    for length in sizes:
        ctx.require(length >= 0, "no size is negative")
    batch, rows, columns = theta.ranked(3)
    batch = ctx.require_equal(batch, size[0], "each image has an affine map")
    ctx.require_equal(columns, len(sizes) + 1, "a map has a column for each axis, and a shift")
    grid = Tensor((batch, *sizes, len(sizes)), theta.dtype)
    if rows != len(sizes):
        ctx.require(eq(rows, len(sizes)) | eq(grid.numel, 0), "a map has a row for each axis")
    return grid

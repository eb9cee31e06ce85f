"""Paddle's interpolation ops, which take their new sizes from any of five places."""

from collections.abc import Sequence

from constraints import Dim, eq
from infer_rules import Context, DType, Item, ShapeError, Tensor, Trait, paddle
from infer_rules.resize.scaling import scaled_size
from infer_rules.window.images import image, parts

_SIGNATURE = (
    "(Tensor x, Tensor out_size = none, Tensor[] size_tensor = none, Tensor scale_tensor = none,"
    ' str data_format = "NCHW", int out_d = 0, int out_h = 0, int out_w = 0, double[] scale = {},'
    ' str interp_method = "bilinear", bool align_corners = true, int align_mode = 1)'
    " -> Tensor(output)"
)


def _items(ctx: Context, given: Tensor, count: int, name: str) -> Sequence[Item]:
    ctx.require_equal(given.numel, count, f"{name} has one item for each resized axis")
    return given.data or [None] * count


def _size(ctx: Context, item: Item) -> Dim:
    if item is None or isinstance(item, float | tuple):
        return ctx.fresh("size", "a size that is given at run time", 1)
    return item


def _scales(ctx: Context, given: Tensor, count: int) -> Sequence[Item]:
    given.ranked(0, 1)
    fits = eq(given.numel, 1) | eq(given.numel, count)
    ctx.require(fits, "there is one scale, or one for each resized axis")
    scales = given.data or (None,)
    return scales * (count // len(scales))


@paddle("bicubic_interp", _SIGNATURE, traits=Trait.WINDOW)
@paddle("bilinear_interp", _SIGNATURE, traits=Trait.WINDOW)
@paddle("interp_antialias", _SIGNATURE)
@paddle("linear_interp", _SIGNATURE, traits=Trait.WINDOW)
@paddle("nearest_interp", _SIGNATURE, traits=Trait.WINDOW)
@paddle("trilinear_interp", _SIGNATURE, traits=Trait.WINDOW)
def interpolate(
    ctx: Context,
    x: Tensor,
    out_size: Tensor | None,
    size_tensor: tuple[Tensor, ...] | None,
    scale_tensor: Tensor | None,
    data_format: str,
    out_d: int,
    out_h: int,
    out_w: int,
    scale: tuple[float, ...],
) -> Tensor:
    channels_last = data_format.upper() != "NCHW"  # at any rank
    batch, channels, old = parts(x.ranked(3, 4, 5), channels_last)
    for size in x.shape[2:]:  # in either format
        ctx.require(size >= 1, "the image is not empty")
    if size_tensor or out_size or scale_tensor:  # Paddle would leave the new sizes unset
        for size in x.shape[:2]:
            ctx.assume(size >= 1, "the input is not empty")
    count = len(old)
    new: Sequence[Dim]
    if size_tensor:
        if len(size_tensor) != count:
            raise ShapeError(f"it resizes {count} axes, and is given {len(size_tensor)} sizes")
        new = [_size(ctx, _items(ctx, one, 1, "each size tensor")[0]) for one in size_tensor]
    elif out_size is not None:
        out_size.ranked(1)
        if scale_tensor is not None:  # Paddle checks the scales that it does not use
            _scales(ctx, scale_tensor, count)
        new = [_size(ctx, item) for item in _items(ctx, out_size, count, "out_size")]
    elif scale_tensor is not None or scale:
        scales = scale if scale_tensor is None else _scales(ctx, scale_tensor, count)
        if len(scales) < count:
            raise ShapeError(f"it resizes {count} axes, and is given {len(scales)} scales")
        new = [scaled_size(ctx, n, by, DType.FLOAT64) for n, by in zip(old, scales, strict=False)]
    else:
        new = (out_d, out_h, out_w)[-count:]
    for size in new:
        ctx.require(eq(x.numel, 0) if size == 0 else size >= 1, "the resized image is not empty")
    return Tensor(image(batch, channels, new, channels_last), x.dtype)

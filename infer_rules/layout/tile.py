"""Tile: repeat a whole tensor along each axis."""

from infer_rules import Context, Shape, Tensor, Trait, aten, onnx, paddle
from infer_rules.core.tallies import Flow
from infer_rules.layout.elements import all_moved


def tiled(ctx: Context, x: Tensor, repeats: Shape) -> Tensor:
    """There is one count for each axis."""
    ctx.preserves_contents()
    for count in repeats:
        ctx.require(count >= 0, "no count of repeats is negative")
    shape = tuple([size * count for size, count in zip(x.shape, repeats, strict=True)])
    sizes = [size for size in x.shape if isinstance(size, int)]  # all, if there are contents
    return all_moved(x, shape, lambda index: [i % n for i, n in zip(index, sizes, strict=True)])


@paddle("tile", "(Tensor x, IntArray repeat_times = {})", traits=Trait.PURE)
def paddle_tile(ctx: Context, x: Tensor, repeat_times: Shape) -> Tensor:
    ctx.derivation = Flow.MOVED
    extra = len(repeat_times) - x.rank
    return tiled(ctx, x.reshaped((1,) * extra + x.shape), (1,) * -extra + repeat_times)


@onnx("Tile", "(Tensor input, IntArray repeats)", since=6, traits=Trait.PURE)
def onnx_tile(ctx: Context, input: Tensor, repeats: Shape) -> Tensor:
    ctx.derivation = Flow.MOVED
    ctx.require_equal(len(repeats), input.rank, "there is a count of repeats for each axis")
    return tiled(ctx, input, repeats)


@aten("tile", "(Tensor self, IntArray dims)", traits=Trait.PURE)
def aten_tile(ctx: Context, self: Tensor, dims: Shape) -> Tensor:
    return paddle_tile(ctx, self, dims)


@aten("repeat", "(Tensor self, IntArray repeats)", traits=Trait.PURE)
def aten_repeat(ctx: Context, self: Tensor, repeats: Shape) -> Tensor:
    ctx.require(len(repeats) >= self.rank, "there is a count of repeats for each axis")
    return paddle_tile(ctx, self, repeats)

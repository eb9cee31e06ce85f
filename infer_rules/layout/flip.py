"""Flip and roll: reorder the elements along axes, and keep the shape."""

from collections.abc import Container

from infer_rules import Context, ModelError, Shape, Tensor, Trait, aten, axes_of, onnx, paddle
from infer_rules.core.contents import Index
from infer_rules.core.fitting import is_empty
from infer_rules.core.tallies import Flow
from infer_rules.layout.axes import are_constant, marked
from infer_rules.layout.elements import all_moved, any_order, extremes_of
from infer_rules.layout.transpose import aten_transpose


def _constant_sizes(x: Tensor) -> list[int]:
    """The shape of a tensor that has contents."""
    return [size for size in x.shape if isinstance(size, int)]


def flipped(x: Tensor, axes: Container[int]) -> Tensor:
    def source(index: Index) -> list[int]:
        places = enumerate(zip(index, _constant_sizes(x), strict=True))
        return [size - 1 - at if axis in axes else at for axis, (at, size) in places]

    return all_moved(x, x.shape, source)


@paddle("flip", "(Tensor x, int[] axis)")
def paddle_flip(ctx: Context, x: Tensor, axis: Shape) -> Tensor:
    ctx.derivation = Flow.MOVED
    ctx.require(len(set(axis)) == len(axis), "no axis stands twice")
    return flipped(x, axes_of(axis, x.rank, repeats=True))


@paddle("reverse", "(Tensor x, IntArray axis)")
def paddle_reverse(ctx: Context, x: Tensor, axis: Shape) -> Tensor:
    ctx.require(len(axis) >= 1, "it names an axis")
    if are_constant(axis):
        return flipped(x, axes_of(axis, x.rank, repeats=True))
    marked(ctx, axis, x.rank, repeats=True)
    return any_order(x, x.shape)


@paddle("roll", "(Tensor x, IntArray shifts = {}, int64_t[] axis = {})")
def paddle_roll(ctx: Context, x: Tensor, shifts: Shape, axis: Shape) -> Tensor:
    ctx.derivation = Flow.MOVED
    ctx.require_equal(len(shifts), len(axis) or 1, "there is a shift for each axis")
    axes = axes_of(axis, x.rank, repeats=True)
    steps = [shift for shift in shifts if isinstance(shift, int)]
    if x.data is None or len(steps) < len(shifts):
        return any_order(x, x.shape)
    base = x if axes else x.reshaped((len(x.data),))

    def source(index: Index) -> list[int]:
        places, sizes = list(index), _constant_sizes(base)
        for along, step in zip(axes or [0], steps, strict=True):
            places[along] = (places[along] - step) % sizes[along]
        return places

    return all_moved(base, base.shape, source).reshaped(x.shape)


@onnx(
    "ReverseSequence",
    "(Tensor input, Tensor sequence_lens, int batch_axis = 1, int time_axis = 0)",
    since=10,
)
def onnx_reverse_sequence(
    ctx: Context, input: Tensor, sequence_lens: Tensor, batch_axis: int, time_axis: int
) -> Tensor:
    if {batch_axis, time_axis} != {0, 1}:
        raise ModelError("batch_axis and time_axis must be 0 and 1, in either order")
    shape = input.ranked_at_least(2)
    (count,) = sequence_lens.ranked(1)
    ctx.require_equal(count, shape[batch_axis], "there is a length for each sequence")
    if extremes := extremes_of(sequence_lens):
        fits = (extremes[0] >= 0) & (extremes[1] <= shape[time_axis])
        ctx.require(fits | (count <= 0), "each length fits the time axis")
    return any_order(input, shape)


@aten("flip", "(Tensor self, int[] dims)", traits=Trait.PURE)
def aten_flip(ctx: Context, self: Tensor, dims: Shape) -> Tensor:
    ctx.derivation = Flow.MOVED
    return flipped(self, axes_of(dims, max(self.rank, 1)))


@aten("flipud", "(Tensor self)", traits=Trait.PURE)
def aten_flipud(ctx: Context, self: Tensor) -> Tensor:
    return paddle_flip(ctx, self, (0,))


@aten("fliplr", "(Tensor self)", traits=Trait.PURE)
def aten_fliplr(ctx: Context, self: Tensor) -> Tensor:
    return paddle_flip(ctx, self, (1,))


@aten("roll", "(Tensor self, IntArray shifts, int[] dims = {})", traits=Trait.PURE)
def aten_roll(ctx: Context, self: Tensor, shifts: Shape, dims: tuple[int, ...]) -> Tensor:
    if len(dims) == len(shifts) and not all(-self.rank <= dim < self.rank for dim in dims):
        ctx.require(is_empty(self.shape), "the axes are in range")
        return self
    return paddle_roll(ctx, self, shifts, dims)


@aten("rot90", "(Tensor self, int k = 1, int[] dims = {0, 1})", traits=Trait.PURE)
def aten_rot90(ctx: Context, self: Tensor, k: int, dims: Shape) -> Tensor:
    ctx.require_equal(len(dims), 2, "it turns in a plane of two axes")
    a, b = axes_of(dims, self.rank)
    ctx.derivation = Flow.MOVED
    turned = flipped(self, ([], [b], [a, b], [a])[k % 4])
    return aten_transpose(ctx, turned, a, b) if k % 2 else turned

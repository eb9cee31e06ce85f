"""Repeat-interleave: repeat each layer along an axis, in place."""

from math import prod

from constraints import Dim, DimExpr, eq, total
from infer_rules import (
    Context,
    Tensor,
    Trait,
    aten,
    axis_of,
    paddle,
    replaced,
)
from infer_rules.core.nouns import nouns
from infer_rules.core.tallies import Flow, Measure, Tally
from infer_rules.indexing.progression import integer_range
from infer_rules.layout.elements import (
    all_moved,
    any_order,
    drawn_from,
    extremes_of,
    some_moved,
)
from infer_rules.layout.expand import expanded

_ADD_UP = "the counts add up to output_size"
_HAS_LAYER = "there is a layer to repeat"


@paddle("repeat_interleave", "(Tensor x, int repeats, int axis, int64_t output_size = -1)")
def paddle_repeat_interleave(
    ctx: Context, x: Tensor, repeats: int, axis: int, output_size: int
) -> Tensor:
    axis = axis_of(axis, x.rank)
    ctx.require(repeats >= 1, "each layer stands at least once")
    size = x.shape[axis] * repeats
    if output_size > 0 and output_size != size:  # Paddle takes it on trust
        ctx.require(x.shape[axis] >= 1, _HAS_LAYER)
        return Tensor(replaced(x.shape, axis, output_size), x.dtype)
    return _evenly_repeated(x, axis, repeats)


def _evenly_repeated(x: Tensor, axis: int, repeats: Dim) -> Tensor:
    shape = replaced(x.shape, axis, x.shape[axis] * repeats)
    if not isinstance(repeats, int):
        return any_order(x, shape)
    return all_moved(x, shape, lambda at: (*at[:axis], at[axis] // repeats, *at[axis + 1 :]))


def _sum_of(ctx: Context, repeats: Tensor) -> Dim | None:
    extremes = extremes_of(repeats)
    counts = [count for count in repeats.data or () if isinstance(count, int | DimExpr)]
    for count in counts or (extremes[:1] if extremes else ()):
        ctx.require((count >= 0) | (repeats.numel <= 0), "no count of repeats is negative")
    if len(counts) == repeats.numel:
        return total(counts)
    return repeats.numel * extremes[0] if extremes and extremes[0] == extremes[1] else None


@paddle(
    "repeat_interleave_with_tensor_index",
    "(Tensor x, Tensor repeats, int axis, int64_t output_size = -1)",
)
@nouns(repeated="repeated_count")
def paddle_repeat_interleave_with_tensor_index(
    ctx: Context, x: Tensor, repeats: Tensor, axis: int, output_size: int
) -> Tensor:
    axis = axis_of(axis, x.rank)
    (length,) = repeats.ranked(1)
    ctx.require_equal(length, x.shape[axis], "there is a count of repeats for each layer")
    ctx.require(x.rank == 1 or length >= 1, _HAS_LAYER)
    stated = output_size if output_size > 0 else None
    return _repeated(ctx, x, axis, repeats, stated, Tally(Measure.SUM, operand=1))


def _repeated(
    ctx: Context, x: Tensor, axis: int, repeats: Tensor, output_size: Dim | None, tally: Tally
) -> Tensor:
    size = _sum_of(ctx, repeats)
    if output_size is not None:
        stated = output_size if size is None else size
        size = ctx.require_equal(output_size, stated, _ADD_UP)
    elif size is None:
        size = ctx.tallied(tally, "repeated", "the sum of the counts of repeats")
    shape = replaced(x.shape, axis, size)
    counts = [count for count in repeats.data or () if isinstance(count, int)]
    if not x.data or len(counts) != x.shape[axis] or sum(counts) != size:
        return Tensor(shape, x.dtype)

    def source(at: tuple[int, ...]) -> tuple[int, ...]:
        layers = [layer for layer, count in enumerate(counts) for _ in range(count)]
        return (*at[:axis], layers[at[axis]], *at[axis + 1 :])

    return some_moved(x, shape, source)


_OUTPUT_SIZE = "Scalar(int) output_size = none"


def _layers(x: Tensor, dim: int | None) -> tuple[Tensor, int]:
    return (x.reshaped([x.numel]), 0) if dim is None else (x, axis_of(dim, x.rank))


@aten(
    "repeat_interleave.self_int",
    f"(Tensor self, Scalar(int) repeats, int dim = none, {_OUTPUT_SIZE})",
    traits=Trait.PURE,
)
def aten_repeat_evenly(
    ctx: Context, self: Tensor, repeats: Dim, dim: int | None, output_size: Dim | None
) -> Tensor:
    ctx.derivation = Flow.MOVED
    x, axis = _layers(self, dim)
    ctx.require(repeats >= 0, "no count of repeats is negative")
    if output_size is not None:
        ctx.require_equal(x.shape[axis] * repeats, output_size, _ADD_UP)
    return _evenly_repeated(x, axis, repeats)


@aten(
    "repeat_interleave.self_Tensor",
    f"(Tensor self, Tensor repeats, int dim = none, {_OUTPUT_SIZE})",
    traits=Trait.CHECKS_CONTENTS,
)
@nouns(repeated="repeated_count")
def aten_repeat_interleave(
    ctx: Context, self: Tensor, repeats: Tensor, dim: int | None, output_size: Dim | None
) -> Tensor:
    """A single count serves all layers."""
    x, axis = _layers(self, dim)
    layers, given = x.shape[axis], prod(repeats.ranked(0, 1))
    ctx.require(eq(given, layers) | eq(given, 1), "there is a count of repeats for each layer")
    if layers == 0:  # PyTorch then does not look at output_size
        output_size = None
    elif output_size is not None:
        ctx.assume((layers >= 1) | eq(output_size, 0), _HAS_LAYER)
    if isinstance(given, int) and given != 1:
        layers = given
    counts = (
        expanded(repeats, (layers,)) if given in (1, layers) else drawn_from(repeats, (layers,))
    )
    tally = Tally(Measure.SUM, 1, layers if given == 1 else 1, given == 1 or eq(given, layers))
    return _repeated(ctx, x, axis, counts, output_size, tally)


@aten("repeat_interleave.Tensor", f"(Tensor repeats, {_OUTPUT_SIZE})", traits=Trait.CHECKS_CONTENTS)
@nouns(repeated="repeated_count")
def aten_repeated_positions(ctx: Context, repeats: Tensor, output_size: Dim | None) -> Tensor:
    positions = integer_range(0, 1, repeats.ranked(1)[0], repeats.dtype)
    return _repeated(ctx, positions, 0, repeats, output_size, Tally(Measure.SUM))

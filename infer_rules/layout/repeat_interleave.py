"""Repeat-interleave: repeat each layer along an axis, in place."""

from constraints import Dim, DimExpr, total
from infer_rules import Context, Tensor, axis_of, paddle, replaced
from infer_rules.core.nouns import nouns
from infer_rules.core.tallies import Measure, Tally
from infer_rules.layout.elements import all_moved, extremes_of, some_moved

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
    shape = replaced(x.shape, axis, size)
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
    size = _sum_of(ctx, repeats)
    if output_size > 0:
        stated = output_size if size is None else size
        size = ctx.require_equal(output_size, stated, "the counts add up to output_size")
    elif size is None:
        size = ctx.tallied(
            Tally(Measure.SUM, operand=1), "repeated", "the sum of the counts of repeats"
        )
    shape = replaced(x.shape, axis, size)
    counts = [count for count in repeats.data or () if isinstance(count, int)]
    if not x.data or len(counts) != length or sum(counts) != size:
        return Tensor(shape, x.dtype)

    def source(at: tuple[int, ...]) -> tuple[int, ...]:
        layers = [layer for layer, count in enumerate(counts) for _ in range(count)]
        return (*at[:axis], layers[at[axis]], *at[axis + 1 :])

    return some_moved(x, shape, source)

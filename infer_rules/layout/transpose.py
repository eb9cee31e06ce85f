"""Transpose: reorder the axes."""

from collections.abc import Sequence

from infer_rules import Context, ShapeError, Tensor, Trait, axes_of, onnx, paddle
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.float_indices import FloatIndices
from infer_rules.indexing.progression import Progression
from infer_rules.layout.elements import all_moved

_MAX_CHECKED_AXES = 6  # Paddle has another kernel for a longer perm.


def transposed(ctx: Context, x: Tensor, perm: Sequence[int]) -> Tensor:
    order = list(perm)
    identity = list(range(x.rank))
    if order == identity:
        ctx.preserves_contents()
        return x
    if sorted(order) != identity:
        raise ShapeError(f"{order[:16]} is no order of the axes of {list(x.shape)}")
    shape = tuple([x.shape[axis] for axis in order])
    if isinstance(x, Progression):
        return x.moved(shape, [x.steps[axis] for axis in order])
    if isinstance(x, FloatIndices):
        return x.holding(transposed(ctx, x.known, order) if x.is_whole else x.known, shape)
    return all_moved(x, shape, lambda index: [index[order.index(axis)] for axis in identity])


def _completed(perm: tuple[int, ...], rank: int) -> list[int]:
    """Axes past the end of a short list stay where they are."""
    return [*axes_of(perm, rank), *range(len(perm), rank)]


@paddle("transpose", "(Tensor x, int[] perm)", traits=Trait.PURE)
@paddle("trans_layout", "(Tensor x, int[] perm)")
def paddle_transpose(ctx: Context, x: Tensor, perm: tuple[int, ...]) -> Tensor:
    ctx.derivation = Flow.MOVED
    if 1 <= len(perm) < min(x.rank, _MAX_CHECKED_AXES + 1) and x.numel != 0:
        # The kernel refuses a short list, but it does not run on an empty tensor.
        ctx.assume(x.numel >= 1, "a tensor with more axes than perm names is not empty")
        raise ShapeError(f"perm names {len(perm)} axes, and the operand has shape {list(x.shape)}")
    return transposed(ctx, x, _completed(perm, x.rank))


@paddle("transpose_", "(Tensor x, int[] perm)")
def paddle_transpose_in_place(ctx: Context, x: Tensor, perm: tuple[int, ...]) -> Tensor:
    # The kernel overwrites elements before it has read them, so the contents are not known.
    return transposed(ctx, x.like(), _completed(perm, x.rank))


@onnx("Transpose", "(Tensor data, int[] perm = none)", traits=Trait.PURE)
def onnx_transpose(ctx: Context, data: Tensor, perm: tuple[int, ...] | None) -> Tensor:
    ctx.derivation = Flow.MOVED
    return transposed(ctx, data, range(data.rank)[::-1] if perm is None else perm)

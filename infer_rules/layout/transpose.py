"""Transpose: reorder the axes."""

from collections.abc import Sequence

from infer_rules import Context, ShapeError, Tensor, Trait, axes_of, onnx, paddle
from infer_rules.layout.elements import all_moved


def transposed(ctx: Context, x: Tensor, perm: Sequence[int]) -> Tensor:
    order = list(perm)
    identity = list(range(x.rank))
    if order == identity:
        ctx.preserves_contents()
        return x
    if sorted(order) != identity:
        raise ShapeError(f"{order[:16]} is no order of the axes of {list(x.shape)}")
    shape = tuple([x.shape[axis] for axis in order])
    return all_moved(x, shape, lambda index: [index[order.index(axis)] for axis in identity])


@paddle("transpose", "(Tensor x, int[] perm)", traits=Trait.PURE)
@paddle("trans_layout", "(Tensor x, int[] perm)")
def paddle_transpose(ctx: Context, x: Tensor, perm: tuple[int, ...]) -> Tensor:
    # Axes past the end of a short list stay where they are.
    return transposed(ctx, x, [*axes_of(perm, x.rank), *range(len(perm), x.rank)])


@paddle("transpose_", "(Tensor x, int[] perm)")
def paddle_transpose_in_place(ctx: Context, x: Tensor, perm: tuple[int, ...]) -> Tensor:
    # The kernel overwrites elements before it has read them, so the contents are not known.
    return paddle_transpose(ctx, x.like(), perm)


@onnx("Transpose", "(Tensor data, int[] perm = none)", traits=Trait.PURE)
def onnx_transpose(ctx: Context, data: Tensor, perm: tuple[int, ...] | None) -> Tensor:
    return transposed(ctx, data, range(data.rank)[::-1] if perm is None else perm)

"""Squeeze and unsqueeze: drop and add axes of size 1."""

from collections.abc import Container, Sequence
from math import prod

from constraints import Dim, UndecidedError, eq
from infer_rules import Context, Shape, Tensor, Trait, axes_of, onnx, paddle
from infer_rules.core.call import check_rank
from infer_rules.core.tallies import Flow
from infer_rules.layout.axes import are_constant, marked, require_where, with_ones, without_marked
from infer_rules.layout.elements import any_order


def _ones_dropped(shape: Sequence[Dim], axes: Container[int]) -> Shape:
    """Drop those of the axes that have size 1."""
    kept = []
    for axis, size in enumerate(shape):
        drops = axis in axes and eq(size, 1)
        if not isinstance(drops, bool):
            raise UndecidedError(f"the rank depends on whether {drops}")
        if not drops:
            kept.append(size)
    return tuple(kept)


@paddle("squeeze", "(Tensor x, IntArray axis = {})", traits=Trait.PURE | Trait.VARIABLE_RANK)
def paddle_squeeze(ctx: Context, x: Tensor, axis: Shape) -> Tensor:
    """Paddle keeps a named axis whose size is not 1."""
    ctx.derivation = Flow.RESHAPED
    ctx.preserves_contents()
    axes = axes_of(axis, max(x.rank, 1), repeats=True) or range(x.rank)
    shape = list(x.shape)
    for named in axes if axis and shape else ():
        # A size such as min(1, seq) is 1 unless the tensor is empty, and Paddle built the rest of
        # the program for the lower rank.
        if shape[named] != 0 and (shape[named] <= 1) is True:
            ctx.assume(shape[named] >= 1, "a squeezed axis is not empty")
            shape[named] = 1
    return x.reshaped(_ones_dropped(shape, axes))


@onnx("Squeeze", "(Tensor data, IntArray axes = {})", traits=Trait.PURE | Trait.VARIABLE_RANK)
def onnx_squeeze(ctx: Context, data: Tensor, axes: Shape) -> Tensor:
    ctx.preserves_contents()
    shape = data.shape
    if not axes:
        ctx.derivation = Flow.RESHAPED
        return data.reshaped(_ones_dropped(shape, range(len(shape))))
    reason = "a squeezed axis has size 1"
    marks = marked(ctx, axes, len(shape), repeats=True)
    if are_constant(axes):
        for size, mark in zip(shape, marks, strict=True):
            if mark:
                ctx.require_equal(size, 1, reason)
        return data.reshaped(without_marked(ctx, shape, axes, marks))
    require_where(ctx, marks, [eq(size, 1) for size in shape], reason)
    kept = without_marked(ctx, shape, axes, marks)
    # If no axis that may be named has size 1, the contents do not fit.
    ctx.derivation = Flow.RESHAPED
    return data.reshaped(kept) if prod(kept) == data.numel else any_order(data, kept)


def unsqueezed(ctx: Context, shape: Shape, axes: Shape) -> Shape:
    """The shape with a 1 at each of these axes, which are axes of the result."""
    rank = len(shape) + len(axes)
    check_rank(rank)
    if not are_constant(axes):
        return with_ones(shape, marked(ctx, axes, rank))
    sizes = list(shape)
    for axis in sorted(axes_of(axes, rank)):
        sizes.insert(axis, 1)
    return tuple(sizes)


@paddle("unsqueeze", "(Tensor x, IntArray axis = {})", traits=Trait.PURE)
def paddle_unsqueeze(ctx: Context, x: Tensor, axis: Shape) -> Tensor:
    """Paddle adds the axes one after another."""
    ctx.derivation = Flow.RESHAPED
    ctx.preserves_contents()
    shape = x.shape
    for one in axis:
        shape = unsqueezed(ctx, shape, (one,))
    return x.reshaped(shape)


@onnx("Unsqueeze", "(Tensor data, IntArray axes)", traits=Trait.PURE)
def onnx_unsqueeze(ctx: Context, data: Tensor, axes: Shape) -> Tensor:
    ctx.derivation = Flow.RESHAPED
    return data.reshaped(unsqueezed(ctx, data.shape, axes))

"""Flatten: merge neighbouring axes."""

from math import prod

from infer_rules import (
    Context,
    Shape,
    ShapeError,
    Tensor,
    Trait,
    aten,
    axis_of,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.tallies import Flow
from infer_rules.layout.reshape import viewed


@paddle(
    "flatten", "(Tensor x, int start_axis = 1, int stop_axis = 1)", traits=Trait.PURE | Trait.VIEW
)
def paddle_flatten(ctx: Context, x: Tensor, start_axis: int, stop_axis: int) -> Tensor:
    ctx.derivation = Flow.RESHAPED
    shape = x.shape or (1,)
    start, stop = axis_of(start_axis, len(shape)), axis_of(stop_axis, len(shape)) + 1
    ctx.require(start < stop, "the last axis to merge is not before the first")
    ctx.preserves_contents()
    return x.reshaped((*shape[:start], prod(shape[start:stop]), *shape[stop:]))


@onnx("Flatten", "(Tensor input, int axis = 1)", traits=Trait.PURE | Trait.VIEW)
def onnx_flatten(ctx: Context, input: Tensor, axis: int) -> Tensor:
    ctx.derivation = Flow.RESHAPED
    if abs(axis) > input.rank:
        raise ShapeError(f"axis {axis} is out of range for rank {input.rank}")
    ctx.require(axis >= 0 or ctx.version >= 11, "the axis counts from the front, before opset 11")
    ctx.preserves_contents()
    return input.reshaped((prod(input.shape[:axis]), prod(input.shape[axis:])))


@aten(
    "flatten.using_ints",
    "(Tensor self, int start_dim = 0, int end_dim = -1)",
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
)
@aten("ravel", "(Tensor self)", traits=Trait.PURE | Trait.MAY_VIEW)
def aten_flatten(ctx: Context, self: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    return paddle_flatten(ctx, self, start_dim, end_dim)


@aten("unflatten.int", "(Tensor self, int dim, IntArray sizes)", traits=Trait.PURE | Trait.VIEW)
def aten_unflatten(ctx: Context, self: Tensor, dim: int, sizes: Shape) -> Tensor:
    ctx.derivation = Flow.RESHAPED
    ctx.require(bool(sizes), "it has a new size")
    axis = axis_of(dim, self.rank)
    parts = viewed(ctx, Tensor([self.shape[axis]], self.dtype), sizes)
    assert isinstance(parts, Tensor)
    return self.reshaped(replaced(self.shape, axis, *parts.shape))

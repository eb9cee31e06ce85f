"""Flatten: merge neighbouring axes."""

from math import prod

from infer_rules import Context, ShapeError, Tensor, Trait, axis_of, onnx, paddle
from infer_rules.core.tallies import Flow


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

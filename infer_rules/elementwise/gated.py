"""Activations that combine several elements into one: gated units and maxout."""

from constraints import divisible, eq
from infer_rules import (
    Context,
    ModelError,
    Tensor,
    Trait,
    aten,
    axis_of,
    onnx,
    paddle,
    replaced,
    same_shape,
)
from infer_rules.core.fitting import are_same
from infer_rules.core.operands import share


@onnx("SwiGLU", "(Tensor gate, Tensor value, float alpha = 1.0)", since=28)
@onnx("GeGLU", '(Tensor gate, Tensor value, str approximate = "none")', since=29)
def onnx_gated(ctx: Context, gate: Tensor, value: Tensor) -> Tensor:
    shape = same_shape(ctx, gate.shape, value.shape, "the gate and the value have one shape")
    return Tensor(shape, gate.dtype)


@paddle("swiglu", "(Tensor x, Tensor y = none)")
def paddle_swiglu(ctx: Context, x: Tensor, y: Tensor | None) -> Tensor:
    if y is None:
        *rows, both = x.ranked_at_least(1)
        ctx.require(divisible(both, 2), "the last axis splits into a gate and a value")
        return Tensor((*rows, both // 2), x.dtype)
    if x.shape != y.shape:
        agree = are_same(x.shape, y.shape)
        empty = eq(x.numel, 0) | eq(y.numel, 0)
        ctx.require(agree | empty, "the gate and the value have one shape")
        ctx.assume(agree, "an empty gate and its value have one shape")
    return x.like()


@paddle("maxout", "(Tensor x, int groups, int axis = 1)")
def paddle_maxout(ctx: Context, x: Tensor, groups: int, axis: int) -> Tensor:
    shape = x.ranked(4)
    if groups < 2 or axis not in (1, 3, -1):
        raise ModelError("it needs groups of 2 or more, on axis 1, 3 or -1")
    ctx.require(divisible(shape[axis], groups), "the channels divide into groups")
    return Tensor(replaced(shape, axis % 4, shape[axis] // groups), x.dtype)


@aten("glu", "(Tensor self, int dim = -1)", traits=Trait.PURE)
def aten_glu(ctx: Context, self: Tensor, dim: int) -> Tensor:
    axis = axis_of(dim, self.rank)
    half = share(ctx, self.shape[axis], 2, "the axis splits into a value and a gate")
    return Tensor(replaced(self.shape, axis, half), self.dtype)

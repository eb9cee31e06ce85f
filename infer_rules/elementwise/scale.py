"""Paddle's arithmetic with plain numbers, which is what `n * 2 + 1` becomes."""

from __future__ import annotations

from constraints import eq
from infer_rules import Context, DType, Item, Tensor, Trait, paddle
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.arithmetic import ADD, MULTIPLY
from infer_rules.elementwise.cast import scalar_as
from infer_rules.elementwise.floats import rounded
from infer_rules.elementwise.operation import applied, is_followed

_SCALE = "(Tensor x, Scalar scale = 1.0, Scalar bias = 0.0, bool bias_after_scale = true)"


def _operand(ctx: Context, x: Tensor, item: Item) -> Tensor:
    """The kernel casts the number to x's type first, so an integer scaled by 0.5 is 0."""
    return Tensor((), x.dtype, [scalar_as(ctx, item, x.dtype)])


@paddle("scale", _SCALE, traits=Trait.PURE)
@paddle("scale_sr", _SCALE)
def paddle_scale(
    ctx: Context, x: Tensor, scale: Item, bias: Item, bias_after_scale: bool
) -> Tensor:
    ctx.derivation = Flow.ELEMENTWISE
    if scale == 1 and bias == 0:
        ctx.preserves_contents()
        return x
    if not is_followed(x):
        return x.like()
    factor, term = _operand(ctx, x, scale), _operand(ctx, x, bias)
    if not bias_after_scale:
        return applied(ctx, MULTIPLY, applied(ctx, ADD, x, term), factor)
    return applied(ctx, ADD, applied(ctx, MULTIPLY, x, factor), term)


@paddle("increment", "(Tensor x, float value = 1.0)")
def paddle_increment(ctx: Context, x: Tensor, value: float) -> Tensor:
    ctx.require(eq(x.numel, 1) | eq(x.numel, 0), "the counter is one number")
    return applied(ctx, ADD, x, _operand(ctx, x, rounded(value, DType.FLOAT32)))

"""Ops that no file has. The reader adds them."""

from __future__ import annotations

from infer_rules import Context, DType, Tensor, Trait, Unknown, aten
from infer_rules.elementwise.cast import cast


@aten("reader::number", "(Number value)", traits=Trait.PURE | Trait.CONSTANT)
def number(ctx: Context, value: Tensor) -> Tensor:
    """A literal among values, such as the -1 in `[batch, -1]`."""
    return value


# Two readings may differ, so it counts as random.
@aten("reader::reread", "(Tensor x, bool reshaped = false)", random=True, traits=Trait.VIEW)
def reread(ctx: Context, x: Tensor, reshaped: bool) -> Tensor | Unknown:
    """A tensor after a write to memory that it may share, or a change of shape that may be its."""
    if reshaped:
        return Unknown("an in-place op may have changed its shape under another name", x.dtype)
    return Tensor(x.shape, x.dtype)


@aten("reader::autocast", "(Tensor x, DataType dtype)", traits=Trait.PURE)
def autocast(ctx: Context, x: Tensor, dtype: DType) -> Tensor:
    """An operand in the type that autocast gives it."""
    return cast(ctx, x, dtype)

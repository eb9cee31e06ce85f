"""Differences between neighbours along an axis."""

from __future__ import annotations

from constraints import maximum
from infer_rules import Context, Tensor, Trait, aten, axis_of, replaced
from infer_rules.elementwise.arithmetic import SUBTRACT
from infer_rules.elementwise.operation import applied
from infer_rules.elementwise.promotion import aten_promoted
from infer_rules.layout.concat import common_rank, concatenated
from infer_rules.layout.split import pieces

_MAX_FOLLOWED = 4  # the contents of a higher difference are no size


@aten(
    "diff",
    "(Tensor self, int n = 1, int dim = -1, Tensor prepend = none, Tensor append = none)",
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
)
def aten_diff(
    ctx: Context, self: Tensor, n: int, dim: int, prepend: Tensor | None, append: Tensor | None
) -> Tensor:
    parts = [part for part in (prepend, self, append) if part]
    ctx.require(n >= 0, "the order is not negative")
    self.ranked_at_least(1)
    if n == 0 and len(parts) == 1:  # PyTorch does not look at the axis then
        return self
    axis = axis_of(dim, common_rank(parts))
    x = concatenated(ctx, aten_promoted(ctx, *parts), axis)
    if n == 0:  # PyTorch checks the ends, and then leaves them out
        return self
    size = x.shape[axis]
    if not (x.data and x.dtype.is_integer and n <= _MAX_FOLLOWED and (size > n) is True):
        return Tensor(replaced(x.shape, axis, maximum(size - n, 0)), x.dtype)
    for _ in range(n):
        size -= 1
        x = applied(ctx, SUBTRACT, pieces(x, axis, [1, size])[1], pieces(x, axis, [size, 1])[0])
    return x

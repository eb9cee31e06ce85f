"""What lengths and labels must hold, as far as their elements are known."""

from constraints import Dim, DimExpr, eq
from infer_rules import Context, Tensor


def require_within(ctx: Context, x: Tensor, lo: Dim | None, hi: Dim, reason: str) -> None:
    """Require every element of an integer tensor to be from `lo` to `hi`."""
    for item in dict.fromkeys(x.data or x.extremes or ()):
        if isinstance(item, int | DimExpr):
            ctx.require(eq(x.numel, 0) | ((lo is None or item >= lo) & (item <= hi)), reason)

"""Tables that a fused op looks rows up in."""

from constraints import Dim, DimExpr, eq
from infer_rules import Context, Tensor


def require_rows(ctx: Context, ids: Tensor, rows: Dim, reason: str) -> None:
    """Require every id to name a row, counting from the front only."""
    bounds = ids.extremes or ids.data or ()
    known = [bound for bound in dict.fromkeys(bounds) if isinstance(bound, int | DimExpr)]
    if known or not (isinstance(rows, int) and rows):
        empty = eq(ids.numel, 0)
        ctx.require(empty | (rows >= 1), reason)
        for bound in known:
            ctx.require(empty | ((bound >= 0) & (bound < rows)), reason)

"""The conditions and counts that steer an op, read from tensors."""

from __future__ import annotations

from constraints import Cond, Dim, DimExpr, eq, ne
from infer_rules import Context, ModelError, ShapeOrData, Tensor, Unknown


def number_in(ctx: Context, value: ShapeOrData, what: str) -> Dim | None:
    """The only element of a tensor, or None if it depends on contents that are not followed."""
    if isinstance(value, Unknown):
        return None
    if not isinstance(value, Tensor):
        raise ModelError(f"{what} must be a tensor, not {value!r}")
    ctx.require(eq(value.numel, 1), f"{what} is a single element")
    return only_item(value)


def only_item(value: ShapeOrData) -> Dim | None:
    item = value.data[0] if isinstance(value, Tensor) and value.data else None
    return item if isinstance(item, int | DimExpr) else None


def truth(item: Dim | None) -> Cond | None:
    return None if item is None else ne(item, 0)


def condition_in(ctx: Context, value: ShapeOrData | None) -> Cond | None:
    if value is None:
        raise ModelError("its condition is missing")
    return truth(number_in(ctx, value, "the condition"))

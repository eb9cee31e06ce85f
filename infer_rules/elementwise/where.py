"""Choosing each element from one of two tensors."""

from __future__ import annotations

from math import prod

from constraints import Dim, DimExpr, eq, ne, select
from infer_rules import (
    Context,
    DType,
    Item,
    Shape,
    Tensor,
    Trait,
    aten,
    broadcast_shapes,
    onnx,
    paddle,
)
from infer_rules.core.contents import is_small, stretched
from infer_rules.core.fitting import stretches
from infer_rules.core.tallies import Flow
from infer_rules.elementwise import reals
from infer_rules.elementwise.cast import cast
from infer_rules.elementwise.overloads import and_in_place
from infer_rules.elementwise.promotion import as_type, aten_promoted, promoted
from infer_rules.elementwise.thresholds import Threshold, selected_extremes
from infer_rules.indexing.progression import Extremes
from infer_rules.layout.elements import extremes_of, uniform_item


def _chosen(ctx: Context, dtype: DType, flag: Item, a: Item, b: Item) -> Item:
    if isinstance(flag, int):
        return a if flag else b
    if a == b:
        return a
    if isinstance(flag, DimExpr) and isinstance(a, int | DimExpr) and isinstance(b, int | DimExpr):
        return select(ne(flag, 0), a, b)
    if isinstance(flag, DimExpr) and isinstance(a, reals.Real) and isinstance(b, reals.Real):
        return reals.chosen(ctx, dtype, ne(flag, 0), a, b)
    return None


def _extremes(shape: Shape, condition: Tensor, x: Tensor, y: Tensor) -> Extremes | None:
    """Under a mask that depends on contents, no element of x or y is sure to be chosen."""
    if isinstance(condition, Threshold):
        return selected_extremes(shape, condition, x, y)
    if not isinstance(flag := uniform_item(condition), Dim):
        return None
    if isinstance(flag, int):
        return extremes_of(x if flag else y)
    a, b = extremes_of(x), extremes_of(y)
    return a and b and (select(ne(flag, 0), a[0], b[0]), select(ne(flag, 0), a[1], b[1]))


def where(ctx: Context, shape: Shape, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    if x.dtype is not y.dtype:
        return Tensor(shape, x.dtype)
    if not (x.data or y.data) or not is_small(shape):
        extremes = _extremes(shape, condition, x, y) if x.dtype.is_integer else None
        return Tensor(shape, x.dtype, None, extremes)
    rows = zip(*[stretched(operand, shape) for operand in (condition, x, y)], strict=True)
    return Tensor(shape, x.dtype, [_chosen(ctx, x.dtype, *row) for row in rows])


@onnx("Where", "(Tensor condition, Tensor x, Tensor y)", since=9, traits=Trait.PURE)
def onnx_where(ctx: Context, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    ctx.derivation = Flow.ELEMENTWISE
    return where(ctx, broadcast_shapes(ctx, condition.shape, x.shape, y.shape), condition, x, y)


@paddle("where", "(Tensor condition, Tensor x, Tensor y) inplace: (x -> out)", traits=Trait.PURE)
def paddle_where(ctx: Context, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    x, y = promoted(ctx, x, y)
    if condition.shape == x.shape == y.shape:
        ctx.derivation = Flow.ELEMENTWISE
        return where(ctx, x.shape, condition, x, y)
    # Only the Python function broadcasts, with ops of its own. The check passes over a size of 0.
    for other in condition, y:
        for a, b in zip(x.shape, other.ranked(x.rank), strict=True):
            ctx.require(eq(a, b) | eq(a, 0) | eq(b, 0), "the operands have one shape")
    return x.like()


@paddle("masked_fill", "(Tensor x, Tensor mask, Tensor value)")
def paddle_masked_fill(ctx: Context, x: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    shape = broadcast_shapes(ctx, x.shape, mask.shape)
    if value.numel != 1:
        fits = stretches(value.shape, shape)
        ctx.require(fits | eq(value.numel, 1) | eq(prod(shape), 0), "the value fits the result")
        return Tensor(shape, x.dtype)
    return where(ctx, shape, mask, cast(ctx, value.reshaped(()), x.dtype), x)


@aten("where.self", "(Tensor condition, Tensor self, Tensor other)", traits=Trait.PURE)
@aten("where.ScalarSelf", "(Tensor condition, Number self, Tensor other)", traits=Trait.PURE)
@aten("where.ScalarOther", "(Tensor condition, Tensor self, Number other)", traits=Trait.PURE)
@aten("where.Scalar", "(Tensor condition, Number self, Number other)", traits=Trait.PURE)
def aten_where(ctx: Context, condition: Tensor, self: Tensor, other: Tensor) -> Tensor:
    return onnx_where(ctx, condition, *aten_promoted(ctx, self, other))


@aten(
    and_in_place("masked_fill.Scalar"),
    "(Tensor self, Tensor mask, Number value)",
    traits=Trait.PURE,
)
@aten(
    and_in_place("masked_fill.Tensor"),
    "(Tensor self, Tensor mask, Tensor value)",
    traits=Trait.PURE,
)
def aten_masked_fill(ctx: Context, self: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    value.ranked(0)
    return onnx_where(ctx, mask, as_type(ctx, value, self.dtype), self)

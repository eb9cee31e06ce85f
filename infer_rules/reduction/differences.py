"""Differences, slopes and trapezoids between neighbours along an axis."""

from __future__ import annotations

from constraints import maximum
from infer_rules import (
    Context,
    Shape,
    Tensor,
    Trait,
    aten,
    axes_of,
    axis_of,
    broadcast_shapes,
    replaced,
)
from infer_rules.elementwise.arithmetic import SUBTRACT
from infer_rules.elementwise.operation import applied
from infer_rules.elementwise.promotion import aten_promoted, float_type, result_type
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


def _trapezoids(ctx: Context, y: Tensor, x: Tensor | None, dim: int) -> Tensor:
    """The areas between neighbours. `x` holds the places of the samples."""
    axis = axis_of(dim, y.rank)
    shape = replaced(y.shape, axis, maximum(y.shape[axis] - 1, 0))
    if x is None:
        return Tensor(shape, float_type(y.dtype))
    if x.rank == 1:
        ctx.require_equal(x.shape[0], y.shape[axis], "each sample has its place")
        return Tensor(shape, float_type(result_type(y, x)))
    ctx.assume(x.rank <= y.rank, "the places have no more axes than the samples")
    places = (1,) * (y.rank - x.rank) + x.shape
    widths = replaced(places, axis, maximum(places[axis] - 1, 0))
    dtype = float_type(result_type(y, Tensor(widths, x.dtype)))
    return Tensor(broadcast_shapes(ctx, shape, widths), dtype)


@aten("trapezoid.x trapz.x", "(Tensor y, Tensor x, int dim = -1)", traits=Trait.PURE)
@aten("trapezoid.dx trapz.dx", "(Tensor y, Number dx = 1, int dim = -1)", traits=Trait.PURE)
def aten_trapezoid(ctx: Context, y: Tensor, dim: int, x: Tensor | None = None) -> Tensor:
    """Without samples, PyTorch ignores `x` and gives zeros of the type of `y`."""
    axis = axis_of(dim, y.rank)
    if y.shape[axis] == 0:
        return Tensor(replaced(y.shape, axis), y.dtype)
    if x or y.dtype is not float_type(y.dtype):
        ctx.assume(y.shape[axis] >= 1, "there is a sample to integrate")
    areas = _trapezoids(ctx, y, x, dim)
    return Tensor(replaced(areas.shape, axis), areas.dtype)


@aten("cumulative_trapezoid.x", "(Tensor y, Tensor x, int dim = -1)", traits=Trait.PURE)
@aten("cumulative_trapezoid.dx", "(Tensor y, Number dx = 1, int dim = -1)", traits=Trait.PURE)
def aten_cumulative_trapezoid(ctx: Context, y: Tensor, dim: int, x: Tensor | None = None) -> Tensor:
    return _trapezoids(ctx, y, x, dim)


_SLOPES = "int edge_order = 1) -> Tensor[]"


@aten("gradient.scalarint", f"(Tensor self, Number spacing = none, int dim = none, {_SLOPES}")
@aten("gradient.scalararray", f"(Tensor self, Number spacing, int[] dim, {_SLOPES}")
@aten("gradient.array", f"(Tensor self, int[] dim, {_SLOPES}")
def aten_gradient(
    ctx: Context, self: Tensor, dim: int | Shape | None, edge_order: int
) -> list[Tensor]:
    named = range(self.rank) if dim is None else [dim] if isinstance(dim, int) else dim
    axes = axes_of(named, self.rank)
    ctx.require(edge_order in (1, 2), "edge_order is 1 or 2")
    for axis in axes:
        ctx.require(self.shape[axis] > edge_order, "an axis has enough samples for its slope")
    return [self.like(float_type(self.dtype))] * len(axes)

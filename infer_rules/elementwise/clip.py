"""Holding elements, or their norm, within bounds."""

from __future__ import annotations

from collections.abc import Callable

from constraints import Dim, eq
from infer_rules import Context, Item, Tensor, Trait, aten, onnx, paddle
from infer_rules.core.dialect import RuleFunction
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.arithmetic import MAXIMUM, MINIMUM
from infer_rules.elementwise.cast import scalar_as
from infer_rules.elementwise.operation import applied, is_followed, span_of
from infer_rules.elementwise.overloads import and_in_place
from infer_rules.elementwise.promotion import as_type, result_type

_ORDERED = "the lower bound is not above the upper one"


def clipped(ctx: Context, x: Tensor, lo: Tensor | None, hi: Tensor | None) -> Tensor:
    """The upper bound wins where the bounds cross."""
    if lo is not None and not _is_idle(ctx, x, lo, -1):
        x = applied(ctx, MAXIMUM, x, lo)
    if hi is not None and not _is_idle(ctx, x, hi, 1):
        x = applied(ctx, MINIMUM, x, hi)
    return x


def _is_idle(ctx: Context, x: Tensor, bound: Tensor, side: int) -> bool:
    """Exporters write "no bound" as a number near the end of the type. It stays out of formulas."""
    if not x.dtype.is_integer or x.dtype.bits < 32 or not bound.data:
        return False
    limit, span = bound.data[0], span_of(x)
    if span is None or not isinstance(limit, int) or side * limit < 0.99 * x.dtype.limits[1]:
        return False
    clear = span[1] <= limit if side > 0 else span[0] >= limit
    return ctx.assume_limit(clear, f"a computed size stays clear of the end of {x.dtype}")


def _bound(ctx: Context, x: Tensor, item: Item) -> Tensor:
    return Tensor((), x.dtype, [scalar_as(ctx, item, x.dtype)] if is_followed(x) else None)


@onnx(
    "Clip",
    "(Tensor x, float min = -3.4028235e38, float max = 3.4028235e38)",
    since=6,
    traits=Trait.PURE,
)
def onnx_clip_6(ctx: Context, x: Tensor, min: float, max: float) -> Tensor:
    ctx.require(min <= max, _ORDERED)
    return clipped(ctx, x, _bound(ctx, x, min), _bound(ctx, x, max))


@onnx("Clip", "(Tensor x, Tensor min = none, Tensor max = none)", since=11, traits=Trait.PURE)
def onnx_clip(ctx: Context, x: Tensor, min: Tensor | None, max: Tensor | None) -> Tensor:
    for bound in min, max:
        if bound is not None and bound.ranked(0, 1):
            ctx.require(eq(bound.numel, 1), "each bound is one number")
    return clipped(ctx, x, min and min.reshaped(()), max and max.reshaped(()))


@paddle("clip", "(Tensor x, Scalar min, Scalar max)", traits=Trait.PURE)
def paddle_clip(ctx: Context, x: Tensor, min: Item, max: Item) -> Tensor:
    if x.dtype.is_integer:
        min, max = scalar_as(ctx, min, x.dtype), scalar_as(ctx, max, x.dtype)
        if isinstance(min, Dim) and isinstance(max, Dim):
            ctx.require(min <= max, _ORDERED)
    elif isinstance(min, int | float) and isinstance(max, int | float) and min > max:
        # The bounds may still round to the same number.
        ctx.require(scalar_as(ctx, min, x.dtype) == scalar_as(ctx, max, x.dtype), _ORDERED)
    return clipped(ctx, x, _bound(ctx, x, min), _bound(ctx, x, max))


@paddle("clip_by_norm", "(Tensor x, float max_norm)")
def paddle_clip_by_norm(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


def _bounded(names: str, parameters: str) -> Callable[[RuleFunction], RuleFunction]:
    """Register the overloads whose bounds are numbers, and those whose bounds are tensors."""

    def register(function: RuleFunction) -> RuleFunction:
        for overload, kind in ("", "Number"), (".Tensor", "Tensor"):
            spelled = and_in_place(" ".join([name + overload for name in names.split()]))
            signature = f"(Tensor self, {parameters.format(kind)})"
            aten(spelled, signature, traits=Trait.PURE)(function)
        return function

    return register


@_bounded("clamp clip", "{0} min = none, {0} max = none")
@_bounded("clamp_min", "{0} min")
@_bounded("clamp_max", "{0} max")
def aten_clamp(
    ctx: Context, self: Tensor, min: Tensor | None = None, max: Tensor | None = None
) -> Tensor:
    ctx.require(bool(min or max), "it has a bound")
    ctx.derivation = Flow.ELEMENTWISE
    dtype = result_type(*filter(None, (self, min, max)))
    x = as_type(ctx, self, dtype)
    for operation, bound in (MAXIMUM, min), (MINIMUM, max):
        x = applied(ctx, operation, x, as_type(ctx, bound, dtype)) if bound else x
    return x

"""Binary arithmetic with broadcasting. Models compute their sizes with it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from constraints import Dim, DimExpr, all_of, eq, maximum, minimum, ne, truncdiv
from infer_rules import (
    Context,
    DType,
    Item,
    ModelError,
    Tensor,
    Trait,
    onnx,
    paddle,
    same_shape,
)
from infer_rules.core.fitting import are_same
from infer_rules.core.tallies import Flow
from infer_rules.elementwise import patterns, reals
from infer_rules.elementwise.operation import OPAQUE, Operation, Span, applied, folded
from infer_rules.elementwise.promotion import promoted
from infer_rules.elementwise.reals import Real


def _endwise(function: Callable[[Dim, Dim], Dim]) -> Callable[[Span, Span], Span]:
    """The extremes under a function that grows with both of its arguments."""
    return lambda a, b: (function(a[0], b[0]), function(a[1], b[1]))


def _product_span(a: Span, b: Span) -> Span | None:
    for (lo, hi), (factor, greatest_factor) in (a, b), (b, a):
        if factor != greatest_factor:
            continue
        if (factor >= 0) is True:
            return lo * factor, hi * factor
        if (factor <= 0) is True:
            return hi * factor, lo * factor
    return (a[0] * b[0], a[1] * b[1]) if ((a[0] >= 0) & (b[0] >= 0)) is True else None


def _dividing(
    quotient: Callable[[Dim, Dim], Dim], floats: Callable[..., Item] | None = None
) -> Operation:
    def spans(a: Span, b: Span) -> Span | None:
        if b[0] != b[1] or b[0] == 0 or (b[0] >= 0) is not True:
            return None
        return quotient(a[0], b[0]), quotient(a[1], b[0])

    def integers(a: Dim, b: Dim) -> Dim | None:
        return None if b == 0 else quotient(a, b)

    return Operation(integers, floats, spans, keeps_consecutive=True, monotonic_in=1)


def _remaining(quotient: Callable[[Dim, Dim], Dim], pattern: patterns.Pattern) -> Operation:
    """The remainder that a quotient leaves. Between whole floats it is exact too."""

    def integers(a: Dim, b: Dim) -> Dim | None:
        return None if b == 0 else a - b * quotient(a, b)

    return Operation(integers, _on_whole_floats(integers), pattern=pattern, keeps_whole=True)


def _on_whole_floats(function: Callable[[Dim, Dim], Dim | None]) -> Callable[..., Item]:
    def floats(ctx: Context, dtype: DType, a: Real, b: Real) -> Item:
        x, y = reals.integer(ctx, dtype, a), reals.integer(ctx, dtype, b)
        result = None if x is None or y is None or ne(y, 0) is not True else function(x, y)
        return None if result is None else reals.from_integer(dtype, result)

    return floats


# These give a result without gaps, and map whole floats to whole floats.
_gentle = partial(Operation, keeps_consecutive=True, keeps_whole=True, monotonic_in=2)


def _extremum(pick: Callable[[Dim, Dim], Dim]) -> Operation:
    return _gentle(pick, partial(reals.extremum, pick=pick), _endwise(pick))


ADD = _gentle(operator.add, reals.add, _endwise(operator.add), patterns.linear(1, 1))
SUBTRACT = _gentle(
    operator.sub, reals.subtract, lambda a, b: (a[0] - b[1], a[1] - b[0]), patterns.linear(1, -1)
)
MULTIPLY = Operation(
    operator.mul, reals.multiply, _product_span, patterns.product, keeps_whole=True, monotonic_in=2
)
MINIMUM, MAXIMUM = _extremum(minimum), _extremum(maximum)
DIVIDE = _dividing(truncdiv, reals.divide)
FLOOR_DIVIDE = _dividing(operator.floordiv, _on_whole_floats(operator.floordiv))
TRUNCATING_DIVIDE = _dividing(truncdiv, _on_whole_floats(truncdiv))
REMAINDER = _remaining(operator.floordiv, patterns.remainder)
TRUNCATING_REMAINDER = _remaining(truncdiv, patterns.truncating_remainder)


def divided(ctx: Context, operation: Operation, x: Tensor, y: Tensor) -> Tensor:
    """Like `applied`, for the operations that fail on an integer divisor of 0."""
    result = applied(ctx, operation, x, y)
    if y.data and y.dtype.is_integer:
        nonzero = all_of(ne(item, 0) for item in y.data if isinstance(item, int | DimExpr))
        if nonzero is not True:
            ctx.require(eq(result.numel, 0) | nonzero, "no integer is divided by zero")
    return result


def _bind(
    paddle_names: str,
    onnx_name: str | None,
    operation: Operation,
    apply: Callable[..., Tensor] = applied,
) -> None:
    traits = Trait.CHECKS_CONTENTS if apply is divided else Trait.PURE

    def paddle_rule(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return apply(ctx, operation, *promoted(ctx, x, y))

    def onnx_rule(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return apply(ctx, operation, x, y)

    for name in paddle_names.split():
        paddle(name, "(Tensor x, Tensor y)", traits=traits)(paddle_rule)
    if onnx_name:
        onnx(onnx_name, "(Tensor x, Tensor y)", since=7, traits=traits)(onnx_rule)


_bind("add", "Add", ADD)
_bind("subtract", "Sub", SUBTRACT)
_bind("multiply", "Mul", MULTIPLY)
_bind("divide", "Div", DIVIDE, divided)
_bind("floor_divide", None, FLOOR_DIVIDE, divided)
_bind("trunc_divide", None, TRUNCATING_DIVIDE, divided)
_bind("remainder", None, REMAINDER, divided)
_bind("minimum fmin", None, MINIMUM)
_bind("maximum fmax", None, MAXIMUM)
_bind("copysign heaviside nextafter gammaincc", None, OPAQUE)


@onnx("Mod", "(Tensor x, Tensor y, bool fmod = false)", since=10, traits=Trait.CHECKS_CONTENTS)
def onnx_mod(ctx: Context, x: Tensor, y: Tensor, fmod: bool) -> Tensor:
    ctx.derivation = Flow.ELEMENTWISE
    return divided(ctx, TRUNCATING_REMAINDER if fmod else REMAINDER, x, y)


def _bind_variadic(name: str, operation: Operation) -> None:
    @onnx(name, "(Tensor[] inputs)", since=6, traits=Trait.PURE)
    def rule(ctx: Context, inputs: tuple[Tensor, ...]) -> Tensor:
        if ctx.version < 8:
            for x in inputs[1:]:
                same_shape(ctx, inputs[0].shape, x.shape, "the operands have one shape")
        if len(inputs) == 1:
            ctx.preserves_contents()
        ctx.derivation = Flow.ELEMENTWISE
        return folded(ctx, operation, inputs)


_bind_variadic("Sum", ADD)
_bind_variadic("Min", MINIMUM)
_bind_variadic("Max", MAXIMUM)
_bind_variadic("Mean", OPAQUE)


@paddle("add_n", "(Tensor[] inputs)")
def paddle_add_n(ctx: Context, inputs: tuple[Tensor, ...]) -> Tensor:
    if not inputs:
        raise ModelError("it has nothing to add")
    terms = [x for x in inputs if x.shape] or list(inputs)  # the shape check passes over scalars
    while len(terms) > 1 and terms[0].numel == 0:  # and over empty tensors at the front
        del terms[0]
    shape = terms[0].shape
    for x in terms[1:]:
        if x.shape != shape:
            agree = are_same(shape, x.shape)
            ctx.require(agree | eq(terms[0].numel, 0), "the operands have one shape")
            ctx.assume(agree, "empty operands of a sum have the shape of the others")
    if any(x.shape != shape for x in inputs):
        return Tensor(shape, inputs[0].dtype)
    return folded(ctx, ADD, inputs)


@paddle("atan2", "(Tensor x, Tensor y)")
def paddle_atan2(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    x, y = promoted(ctx, x, y)
    y.ranked(x.rank)
    if x.shape:  # the op does not broadcast, and checks only the first axis
        ctx.require(x.shape[0] <= y.shape[0], "y has as many rows as x")
    return x.like(DType.FLOAT64 if x.dtype.is_integer else None)


@paddle("lerp", "(Tensor x, Tensor y, Tensor weight)")
def paddle_lerp(ctx: Context, x: Tensor, y: Tensor, weight: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, x, y, weight)

"""Comparisons and other tests. A boolean element is a Dim that is 0 or 1."""

from __future__ import annotations

import operator
from collections.abc import Callable
from math import inf, isfinite, isinf, isnan
from typing import cast

from constraints import Cond, Dim, all_of, eq, ne
from infer_rules import (
    Computed,
    Context,
    DType,
    Item,
    Tensor,
    Trait,
    aten,
    broadcast_shapes,
    onnx,
    paddle,
    same_shape,
)
from infer_rules.core.fitting import are_same, is_empty, require_same
from infer_rules.core.tallies import Flow
from infer_rules.elementwise import reals
from infer_rules.elementwise.integers import flag
from infer_rules.elementwise.operation import Operation, applied
from infer_rules.elementwise.overloads import and_in_place, with_tensor_or_number
from infer_rules.elementwise.patterns import Pattern
from infer_rules.elementwise.promotion import aten_promoted, promoted
from infer_rules.elementwise.reals import Real
from infer_rules.elementwise.thresholds import comparison


def _comparing(test: Callable[[Dim, Dim], Cond], pattern: Pattern | None = None) -> Operation:
    def floats(ctx: Context, dtype: DType, a: Real, b: Real) -> Item:
        pair = reals.comparable(ctx, dtype, a, b)
        return pair and flag(test(*pair))

    return Operation(lambda a, b: flag(test(a, b)), floats, pattern=pattern)


def _bind(
    paddle_name: str, onnx_name: str | None, since: int, aten_names: str, operation: Operation
) -> None:
    @with_tensor_or_number(and_in_place(aten_names))
    def aten_rule(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return applied(ctx, operation, *aten_promoted(ctx, self, other), dtype=DType.BOOL)

    @paddle(paddle_name, "(Tensor x, Tensor y)", traits=Trait.PURE)
    def paddle_rule(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return applied(ctx, operation, *promoted(ctx, x, y), dtype=DType.BOOL)

    def onnx_rule(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return applied(ctx, operation, x, y, dtype=DType.BOOL)

    if onnx_name:
        onnx(onnx_name, "(Tensor x, Tensor y)", since=since, traits=Trait.PURE)(onnx_rule)


_bind("equal", "Equal", 7, "eq", _comparing(eq))
_bind("not_equal", None, 0, "ne not_equal", _comparing(ne))
_bind("less_than", "Less", 7, "lt less", _comparing(operator.lt, comparison(-1, 1)))
_bind("greater_than", "Greater", 7, "gt greater", _comparing(operator.gt, comparison(1, 1)))
_bind("less_equal", "LessOrEqual", 12, "le less_equal", _comparing(operator.le, comparison(-1, 0)))
_bind(
    "greater_equal",
    "GreaterOrEqual",
    12,
    "ge greater_equal",
    _comparing(operator.ge, comparison(1, 0)),
)


def _classified(ctx: Context, x: Tensor, test: Callable[[float], bool]) -> Tensor:
    """Test which kind of number each element is. An integer is an ordinary one."""

    def floats(ctx: Context, dtype: DType, item: Real) -> Item:
        if isinstance(item, Computed):
            return int(test(1.0)) if reals.is_surely_finite(item) else None
        return int(test(item))

    operation = Operation(lambda item: int(test(1.0)), floats)
    return applied(ctx, operation, x, dtype=DType.BOOL)


@paddle("isnan", "(Tensor x)")
@onnx("IsNaN", "(Tensor x)", since=9)
def is_nan(ctx: Context, x: Tensor) -> Tensor:
    return _classified(ctx, x, isnan)


@paddle("isfinite", "(Tensor x)")
def paddle_isfinite(ctx: Context, x: Tensor) -> Tensor:
    return _classified(ctx, x, isfinite)


@paddle("isinf", "(Tensor x)")
def paddle_isinf(ctx: Context, x: Tensor) -> Tensor:
    return _classified(ctx, x, isinf)


@onnx("IsInf", "(Tensor x, bool detect_negative = true, bool detect_positive = true)", since=10)
def onnx_is_inf(ctx: Context, x: Tensor, detect_negative: bool, detect_positive: bool) -> Tensor:
    return _classified(
        ctx, x, lambda v: isinf(v) and (detect_positive if v > 0 else detect_negative)
    )


_TOLERANCES = "Scalar rtol = 1e-5, Scalar atol = 1e-8, bool equal_nan = false"


@paddle("isclose", f"(Tensor x, Tensor y, {_TOLERANCES})")
def paddle_isclose(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(same_shape(ctx, x.shape, y.shape, "the operands have one shape"), DType.BOOL)


@paddle("allclose", f"(Tensor x, Tensor y, {_TOLERANCES})")
def paddle_allclose(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    unchecked = is_empty(x.shape + y.shape)
    require_same(ctx, x.shape, y.shape, "the operands have one shape", unchecked)
    return Tensor((), DType.BOOL)


@paddle("equal_all", "(Tensor x, Tensor y)")
def paddle_equal_all(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    alike = are_same(x.shape, y.shape)
    if alike is not True:
        return Tensor((), DType.BOOL, [0] if alike is False else None)
    flags = applied(ctx, _comparing(eq), *promoted(ctx, x, y), dtype=DType.BOOL).data
    if not flags or None in flags:
        return Tensor((), DType.BOOL)
    return Tensor((), DType.BOOL, [flag(all_of(ne(cast(Dim, item), 0) for item in flags))])


@paddle("is_empty", "(Tensor x)")
def paddle_is_empty(ctx: Context, x: Tensor) -> Tensor:
    return Tensor((), DType.BOOL, [flag(eq(x.numel, 0))])


def _bind_test(name: str, test: Callable[[float], bool]) -> None:
    @aten(name, "(Tensor self)", traits=Trait.PURE)
    def rule(ctx: Context, self: Tensor) -> Tensor:
        return _classified(ctx, self, test)


_bind_test("isnan", isnan)
_bind_test("isinf", isinf)
_bind_test("isfinite", isfinite)
_bind_test("isposinf", lambda number: number == inf)
_bind_test("isneginf", lambda number: number == -inf)


@aten("isreal signbit", "(Tensor self)", traits=Trait.PURE)
def aten_other_test(ctx: Context, self: Tensor) -> Tensor:
    return self.like(DType.BOOL)


_CLOSE = "(Tensor self, Tensor other, float rtol = 1e-5, float atol = 1e-8, bool equal_nan = false)"


@aten("isclose", _CLOSE, traits=Trait.PURE)
def aten_isclose(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return Tensor(broadcast_shapes(ctx, self.shape, other.shape), DType.BOOL)


@aten("allclose", _CLOSE, traits=Trait.PURE)
def aten_allclose(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return Tensor((), aten_isclose(ctx, self, other).dtype)


@aten("equal", "(Tensor self, Tensor other)", traits=Trait.PURE)
def aten_equal(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return paddle_equal_all(ctx, *aten_promoted(ctx, self, other))

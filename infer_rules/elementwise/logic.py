"""Logical and bitwise operations."""

from __future__ import annotations

import operator
from collections.abc import Callable

from constraints import Cond, Dim, DimExpr, eq, interval, ne, negate
from infer_rules import (
    Context,
    DType,
    ModelError,
    Tensor,
    Trait,
    aten,
    broadcast_shapes,
    onnx,
    paddle,
)
from infer_rules.core.contents import is_small, stretched
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.cast import cast
from infer_rules.elementwise.integers import flag
from infer_rules.elementwise.operation import Operation, applied
from infer_rules.elementwise.overloads import and_in_place, with_tensor_or_number
from infer_rules.elementwise.promotion import aten_promoted
from infer_rules.elementwise.thresholds import Threshold

_BINARY = "(Tensor x, Tensor y)"

Connective = Callable[[Cond, Cond], Cond]


def _differ(a: Cond, b: Cond) -> Cond:
    return (a & negate(b)) | (negate(a) & b)


def _truths(ctx: Context, x: Tensor, shape: tuple[int, ...]) -> list[list[Cond]]:
    """What each element may be. One that is not known may be false or true."""
    items = stretched(cast(ctx, x, DType.BOOL), shape)
    return [[ne(item, 0)] if isinstance(item, int | DimExpr) else [False, True] for item in items]


def connected(ctx: Context, connective: Connective, x: Tensor, y: Tensor) -> Tensor:
    """One operand may settle the result, as false does for `and`, though the other is unknown."""
    shape = broadcast_shapes(ctx, x.shape, y.shape)
    if not (x.data or y.data) or not is_small(shape):
        return Tensor(shape, DType.BOOL)
    data = []
    for left, right in zip(_truths(ctx, x, shape), _truths(ctx, y, shape), strict=True):
        outcomes = {connective(a, b) for a in left for b in right}
        data.append(flag(outcomes.pop()) if len(outcomes) == 1 else None)
    return Tensor(shape, DType.BOOL, data)


def _bitwise(function: Callable[[int, int], int], connective: Connective) -> Operation:
    def integers(a: Dim, b: Dim) -> Dim | None:
        if isinstance(a, int) and isinstance(b, int):
            return function(a, b)
        if all(lo >= 0 and hi <= 1 for lo, hi in (interval(a), interval(b))):
            return flag(connective(ne(a, 0), ne(b, 0)))
        mask, other = (a, b) if isinstance(a, int) else (b, a)
        if function is not operator.and_ or not isinstance(mask, int):
            return None
        if mask >= 0:  # a mask of low bits takes a remainder, and one of high bits rounds down
            return other % (mask + 1) if (mask + 1).bit_count() == 1 else None
        return other // -mask * -mask if mask.bit_count() == 1 else None

    return Operation(integers)


def _bind(name: str, function: Callable[[int, int], int], connective: Connective) -> None:
    operation = _bitwise(function, connective)

    @paddle(f"logical_{name}", _BINARY, traits=Trait.PURE)
    @onnx(name.title(), _BINARY, since=7, traits=Trait.PURE)
    def logical(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return connected(ctx, connective, x, y)

    @paddle(f"bitwise_{name}", _BINARY)
    @onnx(f"Bitwise{name.title()}", _BINARY, since=18)
    def bitwise(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
        return logical(ctx, x, y) if x.dtype is DType.BOOL else applied(ctx, operation, x, y)

    @aten(and_in_place(f"logical_{name}"), "(Tensor self, Tensor other)", traits=Trait.PURE)
    def aten_logical(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
        return logical(ctx, *aten_promoted(ctx, self, other))

    @with_tensor_or_number(f"bitwise_{name} bitwise_{name}_ __{name}__ __i{name}__")
    @aten(f"bitwise_{name}.Scalar_Tensor", "(Number self, Tensor other)", traits=Trait.PURE)
    def aten_bitwise(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
        return bitwise(ctx, *aten_promoted(ctx, self, other))


_bind("and", operator.and_, operator.and_)
_bind("or", operator.or_, operator.or_)
_bind("xor", operator.xor, _differ)

_NOT = Operation(lambda x: flag(eq(x, 0)))
_COMPLEMENT = Operation(lambda x: -1 - x)


@paddle("logical_not", "(Tensor x)", traits=Trait.PURE)
@onnx("Not", "(Tensor x)", traits=Trait.PURE)
def logical_not(ctx: Context, x: Tensor) -> Tensor:
    ctx.derivation = Flow.ELEMENTWISE
    if isinstance(x, Threshold):
        return x.negated()
    return applied(ctx, _NOT, cast(ctx, x, DType.BOOL))


@paddle("bitwise_not", "(Tensor x)")
@onnx("BitwiseNot", "(Tensor x)", since=18)
def bitwise_not(ctx: Context, x: Tensor) -> Tensor:
    return logical_not(ctx, x) if x.dtype is DType.BOOL else applied(ctx, _COMPLEMENT, x)


def shifted(ctx: Context, x: Tensor, y: Tensor, *, left: bool, signed: bool = True) -> Tensor:
    """Runtimes differ on shifts by the type's width or more, so those stay unknown."""

    def integers(value: Dim, places: Dim) -> Dim | None:
        if not isinstance(places, int) or not 0 <= places < x.dtype.bits:
            return None
        if left:
            return value * (1 << places)
        return value // (1 << places) if signed or (value >= 0) is True else None

    return applied(ctx, Operation(integers), x, y)


@paddle("bitwise_left_shift", "(Tensor x, Tensor y, bool is_arithmetic = true)")
def paddle_left_shift(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return shifted(ctx, x, y, left=True)


@paddle("bitwise_right_shift", "(Tensor x, Tensor y, bool is_arithmetic = true)")
def paddle_right_shift(ctx: Context, x: Tensor, y: Tensor, is_arithmetic: bool) -> Tensor:
    return shifted(ctx, x, y, left=False, signed=is_arithmetic)


@onnx("BitShift", "(Tensor x, Tensor y, str direction)", since=11)
def onnx_bit_shift(ctx: Context, x: Tensor, y: Tensor, direction: str) -> Tensor:
    if direction not in ("LEFT", "RIGHT"):
        raise ModelError(f"direction must be LEFT or RIGHT, not {direction[:40]!r}")
    return shifted(ctx, x, y, left=direction == "LEFT")


@aten("logical_not logical_not_", "(Tensor self)", traits=Trait.PURE)
def aten_logical_not(ctx: Context, self: Tensor) -> Tensor:
    return logical_not(ctx, self)


@aten("bitwise_not bitwise_not_", "(Tensor self)", traits=Trait.PURE)
def aten_bitwise_not(ctx: Context, self: Tensor) -> Tensor:
    return bitwise_not(ctx, self)


def _bind_shift(side: str) -> None:
    name = f"bitwise_{side}_shift"

    @with_tensor_or_number(f"__{side[0]}shift__ __i{side[0]}shift__")
    @aten(and_in_place(f"{name}.Tensor"), "(Tensor self, Tensor other)", traits=Trait.PURE)
    @aten(and_in_place(f"{name}.Tensor_Scalar"), "(Tensor self, Number other)", traits=Trait.PURE)
    @aten(f"{name}.Scalar_Tensor", "(Number self, Tensor other)", traits=Trait.PURE)
    def rule(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
        return shifted(ctx, *aten_promoted(ctx, self, other), left=side == "left")


_bind_shift("left")
_bind_shift("right")

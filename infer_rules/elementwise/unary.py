"""Functions of one element whose contents are followed: signs, rounding, squares and roots."""

from __future__ import annotations

import operator
from math import isnan

from constraints import Dim, maximum, minimum
from infer_rules import Computed, Context, DType, Item, Ratio, Tensor, Trait, aten, onnx, paddle
from infer_rules.core.tallies import Flow
from infer_rules.elementwise import patterns, reals, rounding
from infer_rules.elementwise.cast import cast
from infer_rules.elementwise.operation import OPAQUE, Operation, Span, applied
from infer_rules.elementwise.overloads import and_in_place
from infer_rules.elementwise.promotion import aten_promoted
from infer_rules.elementwise.reals import Real
from infer_rules.linalg.element_types import real_of


def _same(x: Dim) -> Dim:
    return x


def _sign(x: Dim) -> Dim:
    return maximum(-1, minimum(1, x))


def _float_sign(ctx: Context, dtype: DType, x: Real) -> Item:
    if isinstance(x, Computed):
        sign = reals.sign_of(ctx, x)
        return None if sign is None else reals.from_integer(dtype, _sign(sign))
    return None if isnan(x) else reals.from_integer(dtype, (x > 0) - (x < 0))


def _absolute_span(span: Span) -> Span | None:
    lo, hi = span
    if (lo >= 0) is True:
        return span
    return (-hi, -lo) if (hi <= 0) is True else None


def _rounding(direction: rounding.Direction) -> Operation:
    def floats(ctx: Context, dtype: DType, x: Real) -> Item:
        if isinstance(x, Ratio) and x.denominator == 1:
            return x
        whole = rounding.whole(ctx, dtype, x, direction)
        return None if whole is None else reals.from_integer(dtype, whole)

    return Operation(
        _same, floats, lambda span: span, lambda shape, x: x, keeps_whole=True, monotonic_in=1
    )


NEGATIVE = Operation(
    operator.neg,
    lambda ctx, dtype, x: reals.negative(dtype, x),
    lambda x: (-x[1], -x[0]),
    patterns.linear(-1),
    keeps_consecutive=True,
    keeps_whole=True,
    monotonic_in=1,
)
ABSOLUTE = Operation(
    abs,
    lambda ctx, dtype, x: reals.absolute(x),
    _absolute_span,
    patterns.absolute,
    keeps_whole=True,
)
SQUARE = Operation(lambda x: x * x, lambda ctx, dtype, x: reals.multiply(ctx, dtype, x, x))
RECIPROCAL = Operation(floats=lambda ctx, dtype, x: reals.divide(ctx, dtype, 1.0, x))
RELU = Operation(
    lambda x: maximum(x, 0),
    lambda ctx, dtype, x: reals.extremum(ctx, dtype, x, 0.0, maximum),
    lambda x: (maximum(x[0], 0), maximum(x[1], 0)),
    keeps_consecutive=True,
    keeps_whole=True,
    monotonic_in=1,
)
ROOT = Operation(floats=reals.square_root)
SIGN = Operation(_sign, _float_sign)
FLOOR, CEIL = _rounding(rounding.DOWN), _rounding(rounding.UP)
ROUND, TRUNCATE = _rounding(rounding.TO_EVEN), _rounding(rounding.TO_ZERO)


def _bind(paddle_names: str, onnx_name: str | None, operation: Operation, since: int = 6) -> None:
    def rule(ctx: Context, x: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return applied(ctx, operation, x)

    for name in paddle_names.split():
        paddle(name, "(Tensor x)", traits=Trait.PURE)(rule)
    if onnx_name:
        onnx(onnx_name, "(Tensor x)", since=since, traits=Trait.PURE)(rule)


_bind("", "Neg", NEGATIVE)
_bind("", "Abs", ABSOLUTE)
_bind("", "Sqrt", ROOT)
_bind("", "Reciprocal", RECIPROCAL)
_bind("sign", "Sign", SIGN, since=9)
_bind("floor", "Floor", FLOOR)
_bind("ceil", "Ceil", CEIL)
_bind("trunc", None, TRUNCATE)
_bind("rint", "Round", ROUND, since=11)
_bind("square square_sr", None, SQUARE)
_bind("relu", "Relu", RELU)


@paddle("abs", "(Tensor x)", traits=Trait.PURE)
def paddle_abs(ctx: Context, x: Tensor) -> Tensor:
    ctx.derivation = Flow.ELEMENTWISE
    return applied(ctx, ABSOLUTE, x, dtype=real_of(x.dtype))


@paddle("round", "(Tensor x, int decimals = 0)")
def paddle_round(ctx: Context, x: Tensor, decimals: int) -> Tensor:
    return applied(ctx, OPAQUE if decimals else ROUND, x)


@paddle("sqrt", "(Tensor x)", traits=Trait.PURE)
@paddle("sqrt_sr", "(Tensor x)")
def paddle_sqrt(ctx: Context, x: Tensor) -> Tensor:
    return applied(ctx, ROOT, cast(ctx, x, DType.FLOAT32) if x.dtype.is_integer else x)


@paddle("reciprocal", "(Tensor x)")
def paddle_reciprocal(ctx: Context, x: Tensor) -> Tensor:
    return applied(ctx, RECIPROCAL, cast(ctx, x, DType.FLOAT32) if x.dtype.is_integer else x)


def _bind_aten(names: str, operation: Operation, *, to_float: bool = False) -> None:
    @aten(and_in_place(names), "(Tensor self)", traits=Trait.PURE)
    def rule(ctx: Context, self: Tensor) -> Tensor:
        ctx.derivation = Flow.ELEMENTWISE
        return applied(ctx, operation, *aten_promoted(ctx, self, to_float=to_float))


_bind_aten("neg negative", NEGATIVE)
_bind_aten("sign sgn", SIGN)
_bind_aten("floor", FLOOR)
_bind_aten("ceil", CEIL)
_bind_aten("trunc fix", TRUNCATE)
_bind_aten("round", ROUND)
_bind_aten("sqrt", ROOT, to_float=True)
_bind_aten("reciprocal", RECIPROCAL, to_float=True)


@aten(and_in_place("abs absolute"), "(Tensor self)", traits=Trait.PURE)
def aten_abs(ctx: Context, self: Tensor) -> Tensor:
    return paddle_abs(ctx, self)


@aten("square square_", "(Tensor self)", traits=Trait.PURE)
def aten_square(ctx: Context, self: Tensor) -> Tensor:
    ctx.derivation = Flow.ELEMENTWISE
    return applied(ctx, SQUARE, cast(ctx, self, DType.INT64) if self.dtype is DType.BOOL else self)


@aten(and_in_place("round.decimals"), "(Tensor self, int decimals)", traits=Trait.PURE)
@aten("special_round", "(Tensor self, int decimals = 0)", traits=Trait.PURE)
def aten_round(ctx: Context, self: Tensor, decimals: int) -> Tensor:
    return paddle_round(ctx, self, decimals)


@aten(
    "nan_to_num nan_to_num_",
    "(Tensor self, float nan = none, float posinf = none, float neginf = none)",
    traits=Trait.PURE,
)
def aten_nan_to_num(ctx: Context, self: Tensor) -> Tensor:
    return self.like() if self.dtype.is_float else self

"""Python's own arithmetic, with which a program computes its sizes.

An int is an int64 that never wraps around, a float a float64, and a bool a bool.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from constraints import Cond, Dim, DimExpr, eq, ne, select
from infer_rules import Context, DType, Item, Tensor, Trait, aten
from infer_rules.elementwise import arithmetic, reals, rounding, unary
from infer_rules.elementwise.cast import cast
from infer_rules.elementwise.integers import flag
from infer_rules.elementwise.operation import Operation, applied
from infer_rules.elementwise.power import power

_UNARY, _BINARY = "(Number a)", "(Number a, Number b)"
_MAX_SHIFT = 64


def scalar(dtype: DType, item: Item) -> Tensor:
    return Tensor((), dtype, [item])


def integer_in(x: Tensor) -> Dim | None:
    return x.data[0] if x.data and isinstance(x.data[0], int | DimExpr) else None


def _as_float(ctx: Context, x: Tensor) -> Tensor:
    return cast(ctx, x.reshaped(()), DType.FLOAT64)


def _has_float(*numbers: Tensor) -> bool:
    return any(x.dtype.is_float for x in numbers)


def compared(ctx: Context, test: Callable[[Dim, Dim], Cond], a: Tensor, b: Tensor) -> Cond | None:
    """The outcome of a comparison, or None if it is not known."""
    if not _has_float(a, b):
        x, y = integer_in(a), integer_in(b)
        return None if x is None or y is None else test(x, y)
    (u,), (v,) = [_as_float(ctx, number).data or [None] for number in (a, b)]
    if not (isinstance(u, reals.Real) and isinstance(v, reals.Real)):
        return None
    pair = reals.comparable(ctx, DType.FLOAT64, u, v)
    return pair and test(*pair)


_ZERO = scalar(DType.INT64, 0)


def truth(ctx: Context, x: Tensor) -> Cond | None:
    return compared(ctx, ne, x, _ZERO)


def _boolean(condition: Cond | None) -> Tensor:
    return scalar(DType.BOOL, None if condition is None else flag(condition))


def _computed(ctx: Context, operation: Operation, *numbers: Tensor) -> Tensor:
    if _has_float(*numbers):
        return applied(ctx, operation, *[_as_float(ctx, x) for x in numbers])
    items = [integer_in(x) for x in numbers]
    function = None if None in items else operation.integers
    return scalar(DType.INT64, function(*items) if function else None)


def _require_divisor(ctx: Context, b: Tensor) -> None:
    if (nonzero := truth(ctx, b)) is not None:
        ctx.require(nonzero, "no number is divided by zero")


def _bind_unary(name: str, operation: Operation) -> None:
    @aten(f"python::{name}", _UNARY, traits=Trait.PURE)
    def rule(ctx: Context, a: Tensor) -> Tensor:
        return _computed(ctx, operation, a)


def _bind_binary(name: str, operation: Operation, *, divides: bool = False) -> None:
    @aten(f"python::{name}", _BINARY, traits=Trait.CHECKS_CONTENTS if divides else Trait.PURE)
    def rule(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
        if divides:
            _require_divisor(ctx, b)
        return _computed(ctx, operation, a, b)


def _bind_comparison(name: str, test: Callable[[Dim, Dim], Cond]) -> None:
    @aten(f"python::{name}", _BINARY, traits=Trait.PURE)
    def rule(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
        return _boolean(compared(ctx, test, a, b))


def _bind_bitwise(name: str) -> None:
    function = getattr(operator, name)

    @aten(f"python::{name}", _BINARY, traits=Trait.PURE)
    def rule(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
        if a.dtype is b.dtype is DType.BOOL:
            p, q = truth(ctx, a), truth(ctx, b)
            return _boolean(None if p is None or q is None else function(p, q))
        x, y = integer_in(a), integer_in(b)
        return scalar(DType.INT64, function(x, y) if type(x) is type(y) is int else None)


def _bind_shift(name: str, scale: Callable[[Dim, int], Dim]) -> None:
    @aten(f"python::{name}", _BINARY, traits=Trait.CHECKS_CONTENTS)
    def rule(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
        x, count = integer_in(a), integer_in(b)
        ctx.require(count is None or count >= 0, "the count of a shift is not negative")
        if x is None or not isinstance(count, int) or count > _MAX_SHIFT:
            return Tensor((), DType.INT64)
        return scalar(DType.INT64, scale(x, 1 << count))


def _rounded(ctx: Context, x: Tensor, direction: rounding.Direction) -> Tensor:
    (item,) = x.data or [None]
    if isinstance(item, reals.Real):
        item = rounding.whole(ctx, DType.FLOAT64, item, direction)
    return scalar(DType.INT64, item)


def _bind_rounding(name: str, direction: rounding.Direction) -> None:
    @aten(f"python::{name}", "(Number x)", traits=Trait.CHECKS_CONTENTS)
    def rule(ctx: Context, x: Tensor) -> Tensor:
        return _rounded(ctx, x, direction)


_bind_unary("neg", unary.NEGATIVE)
_bind_unary("abs", unary.ABSOLUTE)
_bind_unary("pos", Operation(lambda x: x, lambda ctx, dtype, x: x))
_bind_binary("add", arithmetic.ADD)
_bind_binary("sub", arithmetic.SUBTRACT)
_bind_binary("mul", arithmetic.MULTIPLY)
_bind_binary("sym_min", arithmetic.MINIMUM)
_bind_binary("sym_max", arithmetic.MAXIMUM)
_bind_binary("floordiv", arithmetic.FLOOR_DIVIDE, divides=True)
_bind_binary("mod", arithmetic.REMAINDER, divides=True)
_bind_comparison("eq", eq)
_bind_comparison("ne", ne)
_bind_comparison("lt", operator.lt)
_bind_comparison("le", operator.le)
_bind_comparison("gt", operator.gt)
_bind_comparison("ge", operator.ge)
_bind_bitwise("and_")
_bind_bitwise("or_")
_bind_shift("lshift", operator.mul)
_bind_shift("rshift", operator.floordiv)
_bind_rounding("trunc", rounding.TO_ZERO)
_bind_rounding("floor", rounding.DOWN)
_bind_rounding("ceil", rounding.UP)


@aten("python::truediv", _BINARY, traits=Trait.CHECKS_CONTENTS)
def true_divide(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    _require_divisor(ctx, b)
    return applied(ctx, arithmetic.DIVIDE, _as_float(ctx, a), _as_float(ctx, b))


@aten("python::pow", _BINARY, traits=Trait.CHECKS_CONTENTS)
def raised(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    natural = compared(ctx, operator.ge, b, _ZERO)
    if natural is False:
        _require_divisor(ctx, a)
    elif not _has_float(a, b):
        ctx.assume(natural is not None and natural, "a power of an integer is an integer")
        return power(ctx, cast(ctx, a, DType.INT64), b)
    exponent = b.data[0] if b.data else None
    if b.dtype.is_float and not (isinstance(exponent, float) and exponent.is_integer()):
        real = compared(ctx, operator.ge, a, _ZERO)
        ctx.assume(real is not None and real, "a power is no complex number")
    return power(ctx, _as_float(ctx, a), _as_float(ctx, b))


@aten("python::sym_sqrt", _UNARY, traits=Trait.CHECKS_CONTENTS)
def square_root(ctx: Context, a: Tensor) -> Tensor:
    real = compared(ctx, operator.ge, a, _ZERO)
    ctx.require(real is None or real, "no root is taken of a negative number")
    return applied(ctx, unary.ROOT, _as_float(ctx, a))


@aten("python::sym_int", _UNARY, traits=Trait.CHECKS_CONTENTS)
def to_int(ctx: Context, a: Tensor) -> Tensor:
    return _rounded(ctx, a, rounding.TO_ZERO)


@aten("python::sym_float", _UNARY, traits=Trait.PURE)
def to_float(ctx: Context, a: Tensor) -> Tensor:
    return _as_float(ctx, a)


@aten("python::sym_not python::not_", _UNARY, traits=Trait.PURE)
def negation(ctx: Context, a: Tensor) -> Tensor:
    return _boolean(compared(ctx, eq, a, _ZERO))


@aten("python::sym_ite", "(Number b, Number t, Number f)", traits=Trait.PURE)
def choice(ctx: Context, b: Tensor, t: Tensor, f: Tensor) -> Tensor:
    """PyTorch wants both arms to be of one type."""
    condition, (x,), (y,) = truth(ctx, b), t.data or [None], f.data or [None]
    if isinstance(condition, bool):
        return t if condition else f
    if condition is not None and isinstance(x, int | DimExpr) and isinstance(y, int | DimExpr):
        return scalar(t.dtype, select(condition, x, y))
    if condition is not None and isinstance(x, reals.Real) and isinstance(y, reals.Real):
        return scalar(t.dtype, reals.chosen(ctx, t.dtype, condition, x, y))
    return Tensor((), t.dtype)

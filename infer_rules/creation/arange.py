"""Evenly spaced numbers."""

from __future__ import annotations

import operator
from math import isfinite

from constraints import Cond, Dim, DimExpr, ceildiv, eq, maximum, ne, truncdiv
from infer_rules import (
    Context,
    DType,
    Item,
    Number,
    Ratio,
    Tensor,
    Trait,
    aten,
    axis_of,
    onnx,
    paddle,
)
from infer_rules.core.contents import is_small
from infer_rules.elementwise import reals, rounding
from infer_rules.elementwise.arithmetic import MULTIPLY
from infer_rules.elementwise.cast import cast, cast_item, scalar_as
from infer_rules.elementwise.float_indices import exact_where, from_integers, trial
from infer_rules.elementwise.floats import PRECISION
from infer_rules.elementwise.operation import applied
from infer_rules.elementwise.promotion import as_type
from infer_rules.indexing.progression import integer_range
from infer_rules.layout.elements import uniform_item
from infer_rules.scalars.operators import compared

_RANGE = "(Scalar start, Scalar end, Scalar step, DataType dtype = float64, Place place = none)"
_FINEST_STEP = 256  # with a finer step, a float has too few bits left for the whole part
_LENGTH = "the length of a range with run-time ends"


def _float_steps(
    ctx: Context, dtype: DType, start: Item, stop: Item, step: Item
) -> reals.Real | None:
    """(stop - start)/step in the arithmetic of a float type."""
    if not (isinstance(start, reals.Real) and isinstance(stop, reals.Real)):
        return None
    distance = reals.subtract(ctx, dtype, stop, start)
    if distance is None or not isinstance(step, reals.Real):
        return None
    return reals.divide(ctx, dtype, distance, step)


def _require_step(ctx: Context, step: Item) -> None:
    size = step.numerator if isinstance(step, Ratio) else step
    ctx.require(ne(size, 0) if isinstance(size, DimExpr) else size != 0, "the step is not 0")


def _long_float_range(ctx: Context, start: Item, step: Item, count: Dim, dtype: DType) -> Tensor:
    """Whole numbers add up exactly, and so do multiples of a power of two such as 1/4."""
    tried, scale = trial(ctx), 1
    if isinstance(start, float) and isinstance(step, float) and isfinite(start + step):
        scale = max(start.as_integer_ratio()[1], step.as_integer_ratio()[1])
        if scale > _FINEST_STEP:
            return Tensor([count], dtype)
        start, step = start * scale, step * scale
    first, unit = (
        reals.integer(tried, dtype, x) if isinstance(x, reals.Real) else None for x in (start, step)
    )
    if first is None or unit is None:
        return Tensor([count], dtype)
    numbers = integer_range(first, unit, count, DType.INT64)
    found = from_integers(numbers, dtype, exact_where(tried, []))
    return found if scale == 1 else applied(ctx, MULTIPLY, found, Tensor((), dtype, [1 / scale]))


def _float_range(ctx: Context, start: Item, step: Item, count: Dim, dtype: DType) -> Tensor:
    """Runtimes add up the steps or multiply them, which is the same only without rounding."""
    shape = (count,)
    if not is_small(shape):
        return _long_float_range(ctx, start, step, count, dtype)
    if not (isinstance(start, float) and isinstance(step, float)):
        return Tensor(shape, dtype)
    items = [start + i * step for i in range(shape[0])]
    exact = all((256 * value).is_integer() and abs(value) < 2**15 for value in (step, *items))
    return Tensor(shape, dtype, items if exact and dtype in PRECISION else None)


def stepped(
    ctx: Context, start: Item, stop: Item, step: Item, dtype: DType, working: DType
) -> Tensor:
    """From `start` up to `stop`, without it. Floats are counted in the `working` type."""
    _require_step(ctx, step)
    if isinstance(start, Dim) and isinstance(stop, Dim) and isinstance(step, Dim):
        reach = ceildiv(stop - start, step)
        return integer_range(start, step, maximum(reach, 0), dtype, start + (reach - 1) * step)
    steps = None
    if dtype.is_float:
        ends = [start, stop, step]
        if dtype is not working:
            ends = [cast_item(ctx, end, dtype, working) for end in ends]
        steps = _float_steps(ctx, working, *ends)
    whole = (
        rounding.whole(ctx, working, steps, rounding.UP) if isinstance(steps, reals.Real) else None
    )
    if whole is None:
        return Tensor([ctx.fresh("steps", _LENGTH)], dtype)
    return _float_range(ctx, start, step, maximum(whole, 0), dtype)


@onnx(
    "Range",
    "(Tensor start, Tensor limit, Tensor delta, int stash_type = 1)",
    since=11,
    traits=Trait.CHECKS_CONTENTS,
)
def onnx_range(ctx: Context, start: Tensor, limit: Tensor, delta: Tensor) -> Tensor:
    items = []
    for x in start, limit, delta:
        if x.ranked(0, 1):
            ctx.require(eq(x.numel, 1), "the ends and the step are single numbers")
        items.append(x.data[0] if x.data else None)
    first, stop, step = items
    return stepped(ctx, first, stop, step, start.dtype, DType.FLOAT64)


@paddle("arange", _RANGE, traits=Trait.CHECKS_CONTENTS)
def paddle_arange(ctx: Context, start: Item, end: Item, step: Item, dtype: DType | None) -> Tensor:
    dtype = dtype or DType.FLOAT64
    start, end, step = [scalar_as(ctx, item, dtype) for item in (start, end, step)]
    return stepped(ctx, start, end, step, dtype, dtype)


@paddle("range_v2", _RANGE)
def paddle_range(ctx: Context, start: Item, end: Item, step: Item, dtype: DType | None) -> Tensor:
    """Unlike `arange`, it includes the end."""
    dtype = dtype or DType.FLOAT64
    start, end, step = [scalar_as(ctx, item, dtype) for item in (start, end, step)]
    _require_step(ctx, step)
    if isinstance(start, Dim) and isinstance(end, Dim) and isinstance(step, Dim):
        count = truncdiv(end - start, step) + 1
        ctx.require(count >= 0, "the step leads from the start to the end")
        return integer_range(start, step, count, dtype)
    steps = _float_steps(ctx, dtype, start, end, step) if dtype in PRECISION else None
    points = reals.add(ctx, dtype, steps, 1.0) if isinstance(steps, reals.Real) else None
    whole = None if points is None else rounding.whole(ctx, dtype, points, rounding.TO_ZERO)
    if whole is None:
        return Tensor([ctx.fresh("steps", _LENGTH)], dtype)
    ctx.require(whole >= 0, "the step leads from the start to the end")
    return Tensor([whole], dtype)


def _require_single(ctx: Context, *operands: Tensor) -> None:
    for x in operands:
        ctx.require(eq(x.numel, 1), "each end is one number")


@paddle(
    "linspace",
    "(Tensor start, Tensor stop, Scalar(int) number, DataType dtype, Place place = none)",
)
def paddle_linspace(
    ctx: Context, start: Tensor, stop: Tensor, number: Dim, dtype: DType | None
) -> Tensor:
    _require_single(ctx, start, stop)
    ctx.require(number >= 0, "the number of points is not negative")
    return Tensor([number], dtype or DType.FLOAT32)


@paddle(
    "logspace",
    "(Tensor start, Tensor stop, Scalar(int) num, Tensor base, DataType dtype, Place place = none)",
)
def paddle_logspace(
    ctx: Context, start: Tensor, stop: Tensor, num: Dim, base: Tensor, dtype: DType | None
) -> Tensor:
    _require_single(ctx, start, stop, base)
    ctx.require(num >= 1, "there is at least one point")
    return Tensor([num], dtype or DType.FLOAT32)


_TYPE = "DataType dtype = none"
_ZERO, _ONE = Number.of(0), Number.of(1)


@aten("arange", f"(Number end, {_TYPE})", traits=Trait.CHECKS_CONTENTS)
@aten("arange.start", f"(Number start, Number end, {_TYPE})", traits=Trait.CHECKS_CONTENTS)
@aten(
    "arange.start_step",
    f"(Number start, Number end, Number step = 1, {_TYPE})",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_arange(
    ctx: Context, end: Tensor, dtype: DType | None, start: Tensor = _ZERO, step: Tensor = _ONE
) -> Tensor:
    """PyTorch counts in 64 bits. For a result of int64, it first cuts floats to integers."""
    is_whole = not any(x.dtype.is_float for x in (start, end, step))
    dtype = dtype or (DType.INT64 if is_whole else DType.FLOAT32)
    working = DType.INT64 if is_whole or dtype is DType.INT64 else DType.FLOAT64
    _require_direction(ctx, start, end, step)
    first, stop, stride = [uniform_item(as_type(ctx, x, working)) for x in (start, end, step)]
    if isinstance(first, Dim) and isinstance(stop, Dim) and isinstance(stride, Dim):
        _require_step(ctx, stride)
        return cast(
            ctx, integer_range(first, stride, ceildiv(stop - first, stride), working), dtype
        )
    numbers = stepped(ctx, first, stop, stride, working, DType.FLOAT64)
    return cast(ctx, numbers, dtype) if dtype.is_float else numbers.like(dtype)


def _require_direction(ctx: Context, start: Tensor, end: Tensor, step: Tensor) -> None:
    def ordered(a: Tensor, b: Tensor) -> Cond:
        holds = compared(ctx, operator.le, a, b)
        return True if holds is None else holds

    forward = ordered(_ZERO, step) & ordered(start, end)
    backward = ordered(step, _ZERO) & ordered(end, start)
    ctx.require(forward | backward, "the step leads from the start to the end")


def _bind_points(name: str, options: str) -> None:
    def rule(ctx: Context, start: Tensor, end: Tensor, steps: Dim, dtype: DType | None) -> Tensor:
        for x in start, end:
            x.ranked(0)
        ctx.require(steps >= 0, "the number of points is not negative")
        is_complex = start.dtype.is_complex or end.dtype.is_complex
        return Tensor([steps], dtype or (DType.COMPLEX64 if is_complex else DType.FLOAT32))

    for overload, start, end in _ENDS:
        signature = f"({start} start, {end} end, Scalar(int) steps, {options})"
        aten(name + overload, signature, traits=Trait.PURE)(rule)


_ENDS = (
    ("", "Number", "Number"),
    (".Scalar_Tensor", "Number", "Tensor"),
    (".Tensor_Scalar", "Tensor", "Number"),
    (".Tensor_Tensor", "Tensor", "Tensor"),
)
_bind_points("linspace", _TYPE)
_bind_points("logspace", f"float base = 10.0, {_TYPE}")


@aten("_dim_arange", "(Tensor like, int dim)", traits=Trait.PURE)
def aten_dim_arange(ctx: Context, like: Tensor, dim: int) -> Tensor:
    return integer_range(0, 1, like.shape[axis_of(dim, like.rank)], DType.INT64)

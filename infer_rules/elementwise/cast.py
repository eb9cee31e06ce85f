"""Changing the element type."""

from __future__ import annotations

from constraints import Dim, DimExpr, maximum, minimum, ne
from infer_rules import (
    Computed,
    Context,
    DType,
    Item,
    ModelError,
    Ratio,
    Tensor,
    Trait,
    Unknown,
    aten,
    onnx,
    paddle,
)
from infer_rules.core.contents import is_small
from infer_rules.core.tallies import Flow
from infer_rules.elementwise import ratios, reals, rounding
from infer_rules.elementwise.estimates import of_unknown_type
from infer_rules.elementwise.float_indices import FloatIndices, exact_where, from_integers, trial
from infer_rules.elementwise.integers import fitted, flag, wrapped
from infer_rules.elementwise.operation import fitted_span
from infer_rules.indexing.progression import retyped


def cast_item(ctx: Context, item: Item, source: DType, target: DType) -> Item:
    """One element in another type. The source type matters only to a computed float."""
    if item is None or target.is_complex or target is DType.STRING:
        return None
    if isinstance(item, int | DimExpr):
        return reals.from_integer(target, item) if target.is_float else fitted(ctx, item, target)
    if target.is_float:
        return reals.converted(ctx, source, target, item)
    if target is DType.BOOL:
        if not isinstance(item, Computed):
            return flag(item != 0)
        sign = reals.sign_of(ctx, item)
        return None if sign is None else flag(ne(sign, 0))
    whole = rounding.whole(ctx, source, item, rounding.TO_ZERO)
    if whole is None or target.bits < 8:  # runtimes differ on rounding to the packed types
        return None
    # A float that the type cannot hold becomes whatever the processor makes of it.
    return whole if fitted(ctx, whole, target) == whole else None


def scalar_as(ctx: Context, item: Item, dtype: DType) -> Item:
    """A `Scalar` attribute as an element. Its own type is lost, so the narrowest is taken."""
    if isinstance(item, Ratio) and not ratios.exact(ctx, DType.FLOAT32, item):
        item = of_unknown_type(item)
    return cast_item(ctx, int(item) if isinstance(item, bool) else item, DType.FLOAT32, dtype)


def cast(ctx: Context, x: Tensor, dtype: DType) -> Tensor:
    if dtype is x.dtype:
        return x
    if x.data is None and x.extremes is None:
        return _cast_indices(ctx, x, dtype) if type(x) is FloatIndices else Tensor(x.shape, dtype)
    followed = x.data is not None and (dtype.is_integer or is_small(x.shape))
    data = [cast_item(ctx, item, x.dtype, dtype) for item in x.data or ()] if followed else None
    if data is None and dtype.is_float and x.extremes and x.extremes[0] != x.extremes[1]:
        return from_integers(x, dtype)
    extremes = fitted_span(ctx, x.extremes, dtype)
    return (
        retyped(x, dtype) if data is None and extremes else Tensor(x.shape, dtype, data, extremes)
    )


def _cast_indices(ctx: Context, x: FloatIndices, dtype: DType) -> Tensor:
    tried, unknown = trial(ctx), Tensor(x.shape, dtype)
    if dtype.is_float:
        return from_integers(x.known, dtype, exact_where(tried, [x])) if x.is_whole else unknown
    if not dtype.is_integer:
        return unknown
    result = x.known
    if not x.is_whole:
        a, b = cast(tried, x.known, DType.INT64).data or (None, None)
        if not (isinstance(a, Dim) and isinstance(b, Dim)):
            return unknown
        result = Tensor(x.shape, DType.INT64, None, (minimum(a, b), maximum(a, b)))
    exact = ctx.assume_limit(exact_where(tried, [x]), f"{x.dtype} holds computed indices exactly")
    return cast(ctx, result, dtype) if exact else unknown


def _cast_any(ctx: Context, x: Tensor | Unknown, dtype: DType | None) -> Tensor | Unknown:
    if dtype is None:
        raise ModelError("it names no type to cast to")
    ctx.preserves_contents()
    ctx.derivation = Flow.CAST
    return x.like(dtype) if isinstance(x, Unknown) else cast(ctx, x, dtype)


@paddle("cast", "(Tensor x, DataType dtype)", takes_unknown=True, traits=Trait.PURE)
def paddle_cast(ctx: Context, x: Tensor | Unknown, dtype: DType | None) -> Tensor | Unknown:
    return _cast_any(ctx, x, dtype)


_FLOAT8_OPTIONS = 'int saturate = 1, str round_mode = "up"'


@onnx(
    "Cast",
    f"(Tensor x, DataType to, {_FLOAT8_OPTIONS})",
    since=6,
    takes_unknown=True,
    traits=Trait.PURE,
)
def onnx_cast(ctx: Context, x: Tensor | Unknown, to: DType | None) -> Tensor | Unknown:
    return _cast_any(ctx, x, to)


@onnx(
    "CastLike",
    f"(Tensor x, Tensor like, {_FLOAT8_OPTIONS})",
    since=15,
    takes_unknown=True,
    traits=Trait.PURE,
)
def onnx_cast_like(ctx: Context, x: Tensor | Unknown, like: Tensor | Unknown) -> Tensor | Unknown:
    if isinstance(like, Unknown) and like.dtype is None:
        return like
    return _cast_any(ctx, x, like.dtype)


@onnx("BitCast", "(Tensor x, DataType to)", since=26)
def onnx_bit_cast(ctx: Context, x: Tensor, to: DType | None) -> Tensor:
    if to is None or to.bits != x.dtype.bits:
        raise ModelError(f"it cannot read the bits of {x.dtype} as {to}")
    ctx.preserves_contents()
    if x.data is None or not (x.dtype.is_integer and to.is_integer):
        return x if to is x.dtype else x.like(to)
    data = [wrapped(item, to) if isinstance(item, int | DimExpr) else None for item in x.data]
    return Tensor(x.shape, to, data)


_MAY_KEEP = Trait.PURE | Trait.MAY_RETURN_OPERAND
_COPY = "bool copy = false"


@aten("to.dtype", f"(Tensor self, DataType dtype, {_COPY})", takes_unknown=True, traits=_MAY_KEEP)
@aten(
    "to.device",
    f"(Tensor self, Place device, DataType dtype, {_COPY})",
    takes_unknown=True,
    traits=_MAY_KEEP,
)
@aten(
    "to.dtype_layout",
    f"(Tensor self, DataType dtype = none, {_COPY})",
    takes_unknown=True,
    traits=_MAY_KEEP,
)
@aten("_to_copy", "(Tensor self, DataType dtype = none)", takes_unknown=True, traits=Trait.PURE)
def aten_to(ctx: Context, self: Tensor | Unknown, dtype: DType | None) -> Tensor | Unknown:
    return (
        self
        if isinstance(self, Unknown) and not dtype
        else _cast_any(ctx, self, dtype or self.dtype)
    )


@aten("to.other", f"(Tensor self, Tensor other, {_COPY})", takes_unknown=True, traits=_MAY_KEEP)
@aten("type_as", "(Tensor self, Tensor other)", takes_unknown=True, traits=_MAY_KEEP)
def aten_type_as(ctx: Context, self: Tensor | Unknown, other: Tensor | Unknown) -> Tensor | Unknown:
    return onnx_cast_like(ctx, self, other)

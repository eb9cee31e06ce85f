"""Powers. Math libraries differ in the last bit, so of constants only exact powers are known."""

from __future__ import annotations

from math import isfinite, prod

from constraints import Dim, DimExpr
from infer_rules import (
    Computed,
    Context,
    DType,
    Item,
    Number,
    Ratio,
    Tensor,
    Trait,
    aten,
    broadcast_shapes,
    onnx,
    paddle,
)
from infer_rules.core.contents import is_small, stretched
from infer_rules.elementwise import estimates, ratios, reals, rounding
from infer_rules.elementwise.cast import scalar_as
from infer_rules.elementwise.floats import rounded
from infer_rules.elementwise.integers import fitted, within
from infer_rules.elementwise.operation import OPAQUE, applied
from infer_rules.elementwise.promotion import (
    as_type,
    aten_promoted,
    float_type,
    promoted,
    result_type,
)
from infer_rules.indexing.positions import require_not_negative

_MAX_EXPONENT = 64
_MAX_SYMBOLIC_EXPONENT = 4
_MAX_ROOT = 8
_MAX_EXACT = 2**53  # runtimes raise integers to a power in float64


def _constant_power(base: float, exponent: float) -> float | None:
    from fractions import Fraction

    if not (isfinite(base) and abs(exponent) <= _MAX_EXPONENT):
        return None
    top, root = exponent.as_integer_ratio()
    if root > _MAX_ROOT or (base < 0 and root > 1) or (base == 0 and top < 0):
        return None
    try:
        result = float(base**exponent)
    except OverflowError:
        return None
    return result if Fraction(result) ** root == Fraction(base) ** top else None


def _integer_power(ctx: Context, dtype: DType, base: Dim, exponent: float) -> Dim | None:
    if isinstance(base, int):
        exact = _constant_power(float(base), exponent) if abs(base) <= _MAX_EXACT else None
        most = min(_MAX_EXACT, dtype.limits[1])
        return int(exact) if exact is not None and exponent >= 0 and abs(exact) <= most else None
    if exponent == 0.5 and dtype.bits >= 32:
        root = reals.square_root(ctx, DType.FLOAT64, Ratio(base))
        return None if root is None else rounding.whole(ctx, DType.FLOAT64, root, rounding.TO_ZERO)
    if exponent not in range(_MAX_SYMBOLIC_EXPONENT + 1) or dtype.bits < 32:
        return None
    result = prod([base] * int(exponent))
    fits = ctx.assume_limit(
        within(result, -_MAX_EXACT, _MAX_EXACT), "float64 holds a power exactly"
    )
    return fitted(ctx, result, dtype) if fits else None


def _power(ctx: Context, dtype: DType, base: Item, exponent: Item) -> Item:
    if base is None or not isinstance(exponent, int | float):
        return None
    if not isinstance(base, reals.Real):
        return _integer_power(ctx, dtype, base, float(exponent))
    if isinstance(base, float):
        exact = _constant_power(base, float(exponent))
        return exact if exact is not None and rounded(exact, dtype) == exact else None
    if exponent == 0.5:
        return reals.square_root(ctx, dtype, base)
    if exponent not in range(2, _MAX_SYMBOLIC_EXPONENT + 1):
        return base if exponent == 1 else None
    if exponent == 2 and isinstance(base, Ratio):
        square = Ratio(base.numerator * base.numerator, base.denominator**2)
        if ratios.exact(ctx, dtype, square):
            return ratios.nearest(dtype, *square)
    estimate = estimates.estimated(base, dtype)
    return estimate and estimates.power(estimate, int(exponent), dtype)


def power(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    shape = broadcast_shapes(ctx, x.shape, y.shape)
    if x.data is None or y.data is None or not is_small(shape):
        return Tensor(shape, x.dtype)
    pairs = zip(stretched(x, shape), stretched(y, shape), strict=True)
    return Tensor(shape, x.dtype, [_power(ctx, x.dtype, *pair) for pair in pairs])


@onnx("Pow", "(Tensor x, Tensor y)", since=7, traits=Trait.PURE)
def onnx_pow(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return power(ctx, x, y)


@paddle("elementwise_pow", "(Tensor x, Tensor y)")
def paddle_elementwise_pow(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return power(ctx, *promoted(ctx, x, y))


@paddle("pow", "(Tensor x, Scalar y = 1.0)")
def paddle_pow(ctx: Context, x: Tensor, y: Item) -> Tensor:
    if x.data is None or isinstance(y, DimExpr | Computed):
        return x.like()
    return power(ctx, x, Tensor((), x.dtype, [scalar_as(ctx, y, x.dtype)]))


@aten("pow.Tensor_Tensor pow_.Tensor", "(Tensor self, Tensor exponent)", traits=Trait.PURE)
@aten("pow.Tensor_Scalar pow_.Scalar", "(Tensor self, Number exponent)", traits=Trait.PURE)
@aten("pow.Scalar", "(Number self, Tensor exponent)", traits=Trait.PURE)
def aten_pow(ctx: Context, self: Tensor, exponent: Tensor) -> Tensor:
    x, y = aten_promoted(ctx, self, exponent)
    if type(exponent) is Number and x.dtype.is_integer:
        require_not_negative(ctx, exponent, "an integer's exponent is not negative")
        y = exponent  # it is not narrowed to the type of x
    return power(ctx, x, y)


@aten(
    "float_power.Tensor_Tensor float_power_.Tensor",
    "(Tensor self, Tensor exponent)",
    traits=Trait.PURE,
)
@aten(
    "float_power.Tensor_Scalar float_power_.Scalar",
    "(Tensor self, Number exponent)",
    traits=Trait.PURE,
)
@aten("float_power.Scalar", "(Number self, Tensor exponent)", traits=Trait.PURE)
def aten_float_power(ctx: Context, self: Tensor, exponent: Tensor) -> Tensor:
    dtype = (
        DType.COMPLEX128 if self.dtype.is_complex or exponent.dtype.is_complex else DType.FLOAT64
    )
    return power(ctx, as_type(ctx, self, dtype), as_type(ctx, exponent, dtype))


@aten("ldexp.Tensor ldexp_", "(Tensor self, Tensor other)", traits=Trait.PURE)
def aten_ldexp(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, self, other, dtype=float_type(result_type(self, other)))

"""Building complex numbers and taking them apart."""

from constraints import UndecidedError
from infer_rules import Context, DType, Tensor, Trait, aten, paddle
from infer_rules.elementwise.operation import OPAQUE, applied
from infer_rules.elementwise.promotion import float_type
from infer_rules.linalg.element_types import complex_of, real_of


@paddle("real", "(Tensor x)")
@paddle("imag", "(Tensor x)")
@paddle("angle", "(Tensor x)")
def paddle_real_valued(ctx: Context, x: Tensor) -> Tensor:
    return x.like(real_of(x.dtype))


@paddle("conj", "(Tensor x)")
def paddle_conj(ctx: Context, x: Tensor) -> Tensor:
    return x.like() if x.dtype.is_complex else x


@paddle("complex", "(Tensor real, Tensor imag)")
def paddle_complex(ctx: Context, real: Tensor, imag: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, real, imag, dtype=complex_of(real.dtype))


@paddle("as_complex", "(Tensor x)")
def paddle_as_complex(ctx: Context, x: Tensor) -> Tensor:
    *shape, parts = x.ranked_at_least(1)
    ctx.require_equal(parts, 2, "the last axis holds a real and an imaginary part")
    return Tensor(shape, complex_of(x.dtype))


@paddle("as_real", "(Tensor x)")
def paddle_as_real(ctx: Context, x: Tensor) -> Tensor:
    return Tensor((*x.shape, 2), real_of(x.dtype))


_IS_COMPLEX = "the elements are complex"
_VIEW = Trait.PURE | Trait.VIEW


def _complex_type(dtype: DType) -> DType:
    if dtype.bits == 16:
        raise UndecidedError("it gives complex numbers of half precision")
    return complex_of(dtype)


@aten("real", "(Tensor self)", traits=_VIEW | Trait.MAY_RETURN_OPERAND)
def aten_real(ctx: Context, self: Tensor) -> Tensor:
    return self.like(real_of(self.dtype)) if self.dtype.is_complex else self


@aten("imag", "(Tensor self)", traits=_VIEW)
def aten_imag(ctx: Context, self: Tensor) -> Tensor:
    ctx.require(self.dtype.is_complex, _IS_COMPLEX)
    return self.like(real_of(self.dtype))


@aten("angle", "(Tensor self)", traits=Trait.PURE)
def aten_angle(ctx: Context, self: Tensor) -> Tensor:
    return self.like(float_type(real_of(self.dtype)))


@aten("conj _conj _conj_copy", "(Tensor self)", traits=_VIEW | Trait.MAY_RETURN_OPERAND)
@aten(
    "conj_physical conj_physical_ _conj_physical",
    "(Tensor self)",
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
)
def aten_conj(ctx: Context, self: Tensor) -> Tensor:
    return paddle_conj(ctx, self)


@aten("complex", "(Tensor real, Tensor imag)", traits=Trait.PURE)
def aten_complex(ctx: Context, real: Tensor, imag: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, real, imag, dtype=_complex_type(real.dtype))


@aten("polar", "(Tensor abs, Tensor angle)", traits=Trait.PURE)
def aten_polar(ctx: Context, abs: Tensor, angle: Tensor) -> Tensor:
    return aten_complex(ctx, abs, angle)


@aten("view_as_complex view_as_complex_copy", "(Tensor self)", traits=Trait.VIEW)
def aten_view_as_complex(ctx: Context, self: Tensor) -> Tensor:
    return paddle_as_complex(ctx, self).like(_complex_type(self.dtype))


@aten("view_as_real view_as_real_copy", "(Tensor self)", traits=_VIEW)
def aten_view_as_real(ctx: Context, self: Tensor) -> Tensor:
    ctx.require(self.dtype.is_complex, _IS_COMPLEX)
    return paddle_as_real(ctx, self)

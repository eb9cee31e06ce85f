"""PyTorch's functions of one element whose contents no size depends on."""

from __future__ import annotations

from infer_rules import Context, DType, Tensor, Trait, aten
from infer_rules.elementwise.overloads import and_in_place
from infer_rules.elementwise.promotion import float_type

_USUAL = """
    acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh cos cosh deg2rad
    digamma erf erfc erfinv exp exp2 expm1 frac i0 lgamma log log10 log1p log2 rad2deg rsqrt
    sigmoid sin sinc sinh tan tanh
"""
_SPECIAL = """
    bessel_j0 bessel_j1 bessel_y0 bessel_y1 digamma entr erf erfc erfcx erfinv exp2 expit expm1
    gammaln i0 i0e i1 i1e log1p log_ndtr modified_bessel_i0 modified_bessel_i1 modified_bessel_k0
    modified_bessel_k1 ndtr ndtri psi sinc
"""


@aten(and_in_place(_USUAL), "(Tensor self)", traits=Trait.PURE)
@aten(
    " ".join([f"special_{name}" for name in _SPECIAL.split()]), "(Tensor self)", traits=Trait.PURE
)
@aten("logit logit_ special_logit", "(Tensor self, float eps = none)", traits=Trait.PURE)
def aten_float_function(ctx: Context, self: Tensor) -> Tensor:
    return self.like(float_type(self.dtype))


@aten("polygamma special_polygamma", "(int n, Tensor self)", traits=Trait.PURE)
@aten("polygamma_", "(Tensor self, int n)")
def aten_polygamma(ctx: Context, self: Tensor, n: int) -> Tensor:
    ctx.require(n >= 0, "the order is not negative")
    return aten_float_function(ctx, self)


@aten("mvlgamma mvlgamma_ special_multigammaln", "(Tensor self, int p)")
def aten_multivariate_gamma(ctx: Context, self: Tensor, p: int) -> Tensor:
    ctx.require(p >= 1, "the dimension is at least 1")
    return aten_float_function(ctx, self)


@aten("frexp.Tensor", "(Tensor self) -> Tensor(mantissa), Tensor(exponent)", traits=Trait.PURE)
def aten_frexp(ctx: Context, self: Tensor) -> tuple[Tensor, Tensor]:
    return self.like(), self.like(DType.INT32)


@aten(
    "special_airy_ai special_scaled_modified_bessel_k0 special_scaled_modified_bessel_k1"
    " special_spherical_bessel_j0",
    "(Tensor x)",
    traits=Trait.PURE,
)
def aten_function_of_x(ctx: Context, x: Tensor) -> Tensor:
    return aten_float_function(ctx, x)

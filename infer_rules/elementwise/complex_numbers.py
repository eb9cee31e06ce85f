"""Building complex numbers and taking them apart."""

from infer_rules import Context, Tensor, paddle
from infer_rules.elementwise.operation import OPAQUE, applied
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

"""The one element of a tensor, as a Python number."""

from __future__ import annotations

from constraints import eq
from infer_rules import Context, DType, Tensor, Trait, aten
from infer_rules.elementwise.cast import cast


def _python_type(dtype: DType) -> DType:
    if dtype.is_complex:
        return DType.COMPLEX128
    return DType.FLOAT64 if dtype.is_float else DType.INT64 if dtype.is_integer else dtype


@aten("_local_scalar_dense", "(Tensor self)", traits=Trait.PURE)
def first_element(ctx: Context, self: Tensor) -> Tensor:
    ctx.require(self.numel >= 1, "the tensor holds a number")
    lo, hi = self.extremes or (None, None)
    item = self.data[0] if self.data else lo if lo == hi else None
    if item is None and lo is not None:
        item = ctx.fresh("item", "an element that is read at run time", lo, hi)
    return cast(ctx, Tensor((), self.dtype, [item]), _python_type(self.dtype))


@aten("item", "(Tensor self)", traits=Trait.PURE)
def only_element(ctx: Context, self: Tensor) -> Tensor:
    for size in self.shape:
        ctx.require(eq(size, 1), "the tensor holds just one number")
    data = self.data or (self.extremes and self.extremes[:1])
    return first_element(ctx, Tensor((), self.dtype, data))


@aten("is_nonzero", "(Tensor self)", traits=Trait.PURE)
def is_nonzero(ctx: Context, self: Tensor) -> Tensor:
    return cast(ctx, only_element(ctx, self), DType.BOOL)

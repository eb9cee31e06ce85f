"""PyTorch's sums, products, means and tests along axes, which first cast the elements."""

from __future__ import annotations

from constraints import negate, total
from infer_rules import Context, DType, Shape, Tensor, Trait, aten
from infer_rules.core.fitting import are_same, is_empty, require_stretches
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.cast import cast
from infer_rules.elementwise.promotion import float_type
from infer_rules.linalg.element_types import real_of
from infer_rules.reduction.reduce import Fold, every, keeps_numbers, product, reduction, some

_TYPE = "DataType dtype = none"
_KEEP = "bool keepdim = false"
_ALONG = f"(Tensor self, IntArray dim = none, {_KEEP}, {_TYPE})"


def accumulated_type(x: Tensor, dtype: DType | None) -> DType:
    """Integers and booleans add up in int64, unless the op names a type."""
    return dtype or (DType.INT64 if x.dtype.is_integer or x.dtype is DType.BOOL else x.dtype)


@aten("sum", f"(Tensor self, {_TYPE})", traits=Trait.PURE)
@aten("sum.dim_IntList nansum", _ALONG, traits=Trait.PURE)
def aten_sum(
    ctx: Context, self: Tensor, dtype: DType | None, dim: Shape | None = None, keepdim: bool = False
) -> Tensor:
    dtype = accumulated_type(self, dtype)
    fold = some if dtype is DType.BOOL else total
    if fold is total and keeps_numbers(self.dtype, dtype):
        ctx.derivation = Flow.SUMMED
    else:
        self = cast(ctx, self, dtype)
    return reduction(ctx, self, dim or (), keepdim, dtype, fold)


@aten("sum_to_size", "(Tensor self, IntArray size)", traits=Trait.PURE | Trait.MAY_RETURN_OPERAND)
def aten_sum_to_size(ctx: Context, self: Tensor, size: Shape) -> Tensor:
    """With nothing to sum, it gives its operand and so does not widen the type."""
    require_stretches(ctx, size, self.shape, "the size broadcasts to the tensor")
    if size and size == self.shape:
        return self
    if (dtype := accumulated_type(self, None)) is not self.dtype and size:
        ctx.assume(negate(are_same(size, self.shape)), "the size differs from the tensor's shape")
    return Tensor(size, dtype)


@aten("prod", f"(Tensor self, {_TYPE})", traits=Trait.PURE)
@aten("prod.dim_int", f"(Tensor self, int dim, {_KEEP}, {_TYPE})", traits=Trait.PURE)
def aten_prod(
    ctx: Context, self: Tensor, dtype: DType | None, dim: int | None = None, keepdim: bool = False
) -> Tensor:
    x = cast(ctx, self, accumulated_type(self, dtype))
    return reduction(ctx, x, () if dim is None else (dim,), keepdim, fold=product)


@aten("mean", f"(Tensor self, {_TYPE})", traits=Trait.PURE)
@aten("mean.dim nanmean", _ALONG, traits=Trait.PURE)
def aten_mean(
    ctx: Context, self: Tensor, dtype: DType | None, dim: Shape | None = None, keepdim: bool = False
) -> Tensor:
    return reduction(ctx, self, dim or (), keepdim, dtype)


@aten("logsumexp special_logsumexp", f"(Tensor self, IntArray dim, {_KEEP})", traits=Trait.PURE)
def aten_logsumexp(ctx: Context, self: Tensor, dim: Shape, keepdim: bool) -> Tensor:
    ctx.require(bool(dim or keepdim or not self.shape) or is_empty(self.shape), "it names an axis")
    return reduction(ctx, self, dim, keepdim, float_type(self.dtype))


def _bind_test(name: str, fold: Fold) -> None:
    @aten(f"{name} _is_{name}_true", "(Tensor self)", traits=Trait.PURE)
    @aten(f"{name}.dim", f"(Tensor self, int dim, {_KEEP})", traits=Trait.PURE)
    @aten(f"{name}.dims", f"(Tensor self, int[] dim = none, {_KEEP})", traits=Trait.PURE)
    def rule(
        ctx: Context, self: Tensor, dim: int | Shape | None = None, keepdim: bool = False
    ) -> Tensor:
        """An empty list of axes folds none. The result of bytes is bytes."""
        x = self if self.dtype.is_integer and dim != () else cast(ctx, self, DType.BOOL)
        if dim != ():
            axes = (dim,) if isinstance(dim, int) else dim or ()
            x = reduction(ctx, x, axes, keepdim, DType.BOOL, fold)
        return cast(ctx, x, DType.UINT8) if self.dtype is DType.UINT8 else x


_bind_test("all", every)
_bind_test("any", some)

# The overloads of the variance and the deviation, with the parameters after the operand.
_SPREADS = {
    "": "bool unbiased = true",
    ".dim": f"IntArray dim = none, bool unbiased = true, {_KEEP}",
    ".correction": f"IntArray dim = none, Number correction = none, {_KEEP}",
}


def aten_spread(
    ctx: Context, self: Tensor, dim: Shape | None = None, keepdim: bool = False
) -> Tensor:
    return reduction(ctx, self, dim or (), keepdim, real_of(self.dtype))


def aten_spread_and_mean(
    ctx: Context, self: Tensor, dim: Shape | None = None, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    spread = aten_spread(ctx, self, dim, keepdim)
    return spread, spread.like(self.dtype)


for _overload, _options in _SPREADS.items():
    _signature = f"(Tensor self, {_options})"
    aten(f"var{_overload} std{_overload}", _signature, traits=Trait.PURE)(aten_spread)
    aten(
        f"var_mean{_overload} std_mean{_overload}",
        f"{_signature} -> Tensor(spread), Tensor(mean)",
        traits=Trait.PURE,
    )(aten_spread_and_mean)

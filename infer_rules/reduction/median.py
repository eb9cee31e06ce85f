"""Median: the middle element along some axes, and where it stands."""

from constraints import negate
from infer_rules import Context, DType, Shape, Tensor, Trait, aten, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.reduction.arg_extreme import picked_along
from infer_rules.reduction.nanmedian import paddle_nanmedian
from infer_rules.reduction.reduce import reduction


@paddle(
    "median",
    '(Tensor x, int64_t[] axis = {}, bool keepdim = true, str mode = "avg")'
    " -> Tensor(out), Tensor(medians)",
)
def paddle_median(
    ctx: Context, x: Tensor, axis: Shape, keepdim: bool, mode: str
) -> tuple[Tensor, Tensor]:
    return paddle_nanmedian(ctx, x, axis, keepdim, mode)


@aten("median nanmedian", "(Tensor self)", traits=Trait.PURE)
def aten_median(ctx: Context, self: Tensor) -> Tensor:
    return Tensor((), self.dtype)


_BOTH = "bool keepdim = false) -> Tensor(values), Tensor(indices)"


@aten("median.dim nanmedian.dim", f"(Tensor self, int dim, {_BOTH}", traits=Trait.PURE)
@aten("mode", f"(Tensor self, int dim = -1, {_BOTH}", traits=Trait.PURE)
def aten_typical(ctx: Context, self: Tensor, dim: int, keepdim: bool) -> tuple[Tensor, Tensor]:
    values = picked_along(ctx, self, dim, keepdim)
    return values, values.like(DType.INT64)


_QUANTILE = 'int dim = none, bool keepdim = false, str interpolation = "linear"'


@aten("quantile nanquantile", f"(Tensor self, Tensor q, {_QUANTILE})", traits=Trait.CHECKS_CONTENTS)
@aten(
    "quantile.scalar nanquantile.scalar",
    f"(Tensor self, Number q, {_QUANTILE})",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_quantile(ctx: Context, self: Tensor, q: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    ctx.require(negate(is_empty(self.shape)), "the tensor is not empty")
    each = reduction(ctx, self, () if dim is None else (dim,), keepdim)
    return Tensor(q.ranked(0, 1) + each.shape, self.dtype)

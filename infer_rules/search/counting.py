"""Counting how many elements fall in each bin."""

from constraints import Dim, maximum, select
from infer_rules import Context, DType, Tensor, Trait, aten, paddle, same_shape
from infer_rules.core.fitting import is_empty, require_same
from infer_rules.core.operands import among
from infer_rules.indexing.positions import greatest, require_not_negative
from infer_rules.reduction.reduce import type_unless_empty

_WEIGHTED = "each element has a weight"


def _bins(ctx: Context, x: Tensor, minlength: Dim) -> Dim:
    empty = is_empty(x.ranked(1))
    ctx.require(minlength >= 0, "minlength is not negative")
    require_not_negative(ctx, x, "no element is negative")
    if (last := greatest(x)) is not None:
        return select(empty, minlength, maximum(minlength, last + 1))
    if empty is True:
        return minlength
    return ctx.fresh("bins", "the number of bins", maximum(minlength, select(empty, 0, 1)))


@paddle("bincount", "(Tensor x, Tensor weights = none, Scalar(int) minlength = 0)")
def paddle_bincount(ctx: Context, x: Tensor, weights: Tensor | None, minlength: Dim) -> Tensor:
    bins, dtype = _bins(ctx, x, minlength), DType.INT64
    if weights is not None:
        require_same(ctx, x.shape, weights.shape, _WEIGHTED, is_empty(x.shape))
        usual = DType.FLOAT32 if weights.dtype is DType.FLOAT32 else DType.FLOAT64
        dtype = type_unless_empty(ctx, x, usual, DType.INT64)
    return Tensor([bins], dtype)


@paddle(
    "histogram",
    "(Tensor input, Tensor weight = none, int64_t bins = 100, float min = 0.0, float max = 0.0,"
    " bool density = false)",
)
def paddle_histogram(
    ctx: Context, input: Tensor, weight: Tensor | None, bins: int, density: bool
) -> Tensor:
    ctx.require(bins >= 1, "there is at least one bin")
    if weight is not None:
        same_shape(ctx, input.shape, weight.shape, _WEIGHTED)
    usual = DType.FLOAT32 if density or weight is not None else DType.INT64
    return Tensor([bins], type_unless_empty(ctx, input, usual, input.dtype))


_COUNT_TYPES = {7: DType.INT32, 9: DType.INT64}  # by Paddle's numbers for them


@paddle("int_bincount", "(Tensor x, int64_t low, int64_t high, int64_t dtype)")
def paddle_int_bincount(ctx: Context, low: int, high: int, dtype: int) -> Tensor:
    ctx.require(low < high, "there is at least one bin")
    return Tensor([high - low], _COUNT_TYPES[among(dtype, [*_COUNT_TYPES], "dtype")])


@aten(
    "bincount",
    "(Tensor self, Tensor weights = none, Scalar(int) minlength = 0)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_bincount(ctx: Context, self: Tensor, weights: Tensor | None, minlength: Dim) -> Tensor:
    return paddle_bincount(ctx, self, weights, minlength)


@aten(
    "histc",
    "(Tensor self, int bins = 100, Number min = 0, Number max = 0)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_histc(ctx: Context, self: Tensor, bins: int) -> Tensor:
    ctx.require(bins >= 1, "there is at least one bin")
    return Tensor([bins], self.dtype)


_HISTOGRAM = "Tensor weight = none, bool density = false) -> Tensor(hist), Tensor(bin_edges)"


@aten(
    "histogram.bin_ct",
    f"(Tensor self, int bins = 100, float[] range = none, {_HISTOGRAM}",
    traits=Trait.CHECKS_CONTENTS,
)
@aten(
    "histogram.bins_tensor",
    f"(Tensor self, Tensor bins, {_HISTOGRAM}",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_histogram(
    ctx: Context, self: Tensor, bins: int | Tensor, weight: Tensor | None
) -> tuple[Tensor, Tensor]:
    count = bins if isinstance(bins, int) else bins.ranked(1)[0] - 1
    ctx.require(count >= 1, "there is at least one bin")
    if weight is not None:
        ctx.require_equal(weight.numel, self.numel, _WEIGHTED)
    return Tensor([count], self.dtype), Tensor([count + 1], self.dtype)

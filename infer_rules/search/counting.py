"""Counting how many elements fall in each bin."""

from constraints import Dim, maximum, select
from infer_rules import Context, DType, Tensor, paddle, same_shape
from infer_rules.core.fitting import is_empty, require_same
from infer_rules.core.operands import among
from infer_rules.indexing.positions import greatest, require_not_negative
from infer_rules.reduction.reduce import type_unless_empty

_WEIGHTED = "each element has a weight"


@paddle("bincount", "(Tensor x, Tensor weights = none, Scalar(int) minlength = 0)")
def paddle_bincount(ctx: Context, x: Tensor, weights: Tensor | None, minlength: Dim) -> Tensor:
    empty = is_empty(x.ranked(1))
    ctx.require(minlength >= 0, "minlength is not negative")
    require_not_negative(ctx, x, "no element is negative")
    if (last := greatest(x)) is not None:
        bins = select(empty, minlength, maximum(minlength, last + 1))
    elif empty is True:
        bins = minlength
    else:
        least = maximum(minlength, select(empty, 0, 1))
        bins = ctx.fresh("bins", "the number of bins", least)
    dtype = DType.INT64
    if weights is not None:
        require_same(ctx, x.shape, weights.shape, _WEIGHTED, empty)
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

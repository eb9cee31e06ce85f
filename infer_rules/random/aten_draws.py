"""PyTorch's tensors of independent draws."""

from functools import partial

from constraints import Dim
from infer_rules import Context, DType, Shape, Tensor, Trait, aten, broadcast_shapes
from infer_rules.core.fitting import is_empty, stretches
from infer_rules.creation.fill import requested

_drawn = partial(aten, random=True, traits=Trait.PURE)
_checked = partial(aten, random=True)  # it fails on a parameter that no distribution has
_TYPE = "DataType dtype = none"
_HIGH, _RANGE = "Scalar(int) high", "Scalar(int) low, Scalar(int) high"
_FILLED = "there is an integer to draw"

# Ops whose result is like their operand, each list with its attributes.
_LIKE_OPERAND = {
    "bernoulli poisson _standard_gamma _sample_dirichlet random random_": "",
    "bernoulli.p geometric geometric_": "float p",
    "bernoulli_.float": "float p = 0.5",
    "cauchy cauchy_": "float median = 0.0, float sigma = 1.0",
    "exponential exponential_": "float lambd = 1.0",
    "log_normal log_normal_": "float mean = 1.0, float std = 2.0",
    "normal_ normal_functional": "float mean = 0.0, float std = 1.0",
    "uniform uniform_": "float from = 0.0, float to = 1.0",
}


@_drawn("rand_like rand_like.generator randn_like randn_like.generator", f"(Tensor self, {_TYPE})")
def aten_like_operand(ctx: Context, self: Tensor, dtype: DType | None = None) -> Tensor:
    return self.like(dtype)


for _names, _attributes in _LIKE_OPERAND.items():
    _checked(_names, f"(Tensor self, {_attributes})")(aten_like_operand)


@_drawn("rand rand.generator randn randn.generator", f"(IntArray size, {_TYPE})")
@_checked("normal.float_float", f"(float mean, float std, IntArray size, {_TYPE})")
def aten_of_shape(ctx: Context, size: Shape, dtype: DType | None) -> Tensor:
    return requested(ctx, size, dtype)


@_drawn("randint randint.generator", f"({_HIGH}, IntArray size, DataType dtype = int64)")
@_drawn("randint.low randint.low_generator", f"({_RANGE}, IntArray size, DataType dtype = int64)")
def aten_randint(ctx: Context, high: Dim, size: Shape, dtype: DType | None, low: Dim = 0) -> Tensor:
    ctx.require(low < high, _FILLED)
    return requested(ctx, size, dtype)


@_drawn("randint_like randint_like.generator", f"(Tensor self, {_HIGH}, {_TYPE})")
@_drawn(
    "randint_like.low_dtype randint_like.low_generator_dtype", f"(Tensor self, {_RANGE}, {_TYPE})"
)
def aten_randint_like(
    ctx: Context, self: Tensor, high: Dim, dtype: DType | None, low: Dim = 0
) -> Tensor:
    return aten_randint(ctx, high, self.shape, dtype or self.dtype, low)


@_checked("random.to random_.to", "(Tensor self, Scalar(int) to)")
@_checked("random.from random_.from", "(Tensor self, Scalar(int) from, Scalar(int) to = none)")
def aten_random(ctx: Context, self: Tensor, to: Dim | None, from_: Dim = 0) -> Tensor:
    ctx.require(to is None or from_ < to, _FILLED)
    return self.like()


@_drawn("randperm randperm.generator", "(Scalar(int) n, DataType dtype = int64)")
def aten_randperm(ctx: Context, n: Dim, dtype: DType | None) -> Tensor:
    result = requested(ctx, (n,), dtype)
    holds_all = result.dtype is DType.INT64 and n != 0
    return Tensor(result.shape, result.dtype, extremes=(0, n - 1) if holds_all else None)


@_checked("bernoulli.Tensor bernoulli_.Tensor", "(Tensor self, Tensor p)")
def aten_bernoulli(ctx: Context, self: Tensor, p: Tensor) -> Tensor:
    fits = stretches(p.shape, self.shape) | is_empty(self.shape)
    ctx.require(fits, "the probabilities broadcast to the result")
    return self.like()


@_checked("normal.Tensor_Tensor", "(Tensor mean, Tensor std)")
@_checked("normal.Tensor_float", "(Tensor mean, float std = 1.0)")
@_checked("normal.float_Tensor", "(float mean, Tensor std)")
@_checked("binomial", "(Tensor count, Tensor prob)")
def aten_by_parameters(ctx: Context, **parameters: Tensor | float) -> Tensor:
    operands = [x for x in parameters.values() if isinstance(x, Tensor)]
    return Tensor(broadcast_shapes(ctx, *[x.shape for x in operands]), operands[0].dtype)

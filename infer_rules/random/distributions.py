"""Tensors of independent draws, in a given shape or in that of an operand."""

from __future__ import annotations

from infer_rules import Context, DType, ModelError, Shape, Tensor, axis_of, onnx, paddle, same_shape
from infer_rules.creation.fill import batch_sized, requested

_PLACE = "Place place = none"
_NORMAL = "float mean = 0.0, float scale = 1.0, float seed = none"
_UNIFORM = "float low = 0.0, float high = 1.0, float seed = none"
_DIAGONAL = "int diag_num = 0, int diag_step = 0, float diag_val = 1.0"

# Ops whose result is like their operand, each with its attributes.
_LIKE_OPERAND = {
    "bernoulli": "",
    "exponential": "float lam",
    "gaussian_inplace": "float mean = 0, float std = 1.0, int seed = 0",
    "poisson": "",
    "random": "int64_t from, int64_t to",
    "standard_gamma": "",
    "uniform_inplace": f"float min = -1.0, float max = 1.0, int seed = 0, {_DIAGONAL}",
}


def paddle_like_operand(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


for _name, _attributes in _LIKE_OPERAND.items():
    paddle(_name, f"(Tensor x, {_attributes})", random=True)(paddle_like_operand)


@onnx("RandomNormalLike", f"(Tensor x, DataType dtype = none, {_NORMAL})", random=True)
@onnx("RandomUniformLike", f"(Tensor x, DataType dtype = none, {_UNIFORM})", random=True)
@onnx("Bernoulli", "(Tensor x, DataType dtype = none, float seed = none)", since=15, random=True)
def onnx_like_operand(ctx: Context, x: Tensor, dtype: DType | None) -> Tensor:
    return x.like(dtype)


@onnx("RandomNormal", f"(int[] shape, DataType dtype = float32, {_NORMAL})", random=True)
@onnx("RandomUniform", f"(int[] shape, DataType dtype = float32, {_UNIFORM})", random=True)
@paddle(
    "uniform",
    f"(IntArray shape, DataType dtype, Scalar min, Scalar max, int seed, {_PLACE})",
    random=True,
)
@paddle(
    "gaussian",
    f"(IntArray shape, float mean, float std, int seed, DataType dtype, {_PLACE})",
    random=True,
)
@paddle(
    "truncated_gaussian_random",
    "(int[] shape, float mean, float std, int seed, float a, float b, DataType dtype = float32,"
    f" {_PLACE})",
    random=True,
)
def of_shape(ctx: Context, shape: Shape, dtype: DType | None) -> Tensor:
    return requested(ctx, shape, dtype)


@paddle(
    "randint", f"(int low, int high, IntArray shape, DataType dtype = int64, {_PLACE})", random=True
)
def paddle_randint(ctx: Context, low: int, high: int, shape: Shape, dtype: DType | None) -> Tensor:
    if low >= high:
        raise ModelError(f"there is no integer from {low} up to {high}")
    return requested(ctx, shape, dtype or DType.INT64)


_BATCH_SIZE_LIKE = (
    "(Tensor input, int[] shape, int input_dim_idx = 0, int output_dim_idx = 0, float min = -1.0,"
    f" float max = 1.0, int seed = 0, {_DIAGONAL}, DataType dtype = float32)"
)


@paddle("uniform_random_batch_size_like", _BATCH_SIZE_LIKE, random=True)
def paddle_uniform_batch_size_like(
    ctx: Context,
    input: Tensor,
    shape: Shape,
    input_dim_idx: int,
    output_dim_idx: int,
    dtype: DType | None,
) -> Tensor:
    return requested(ctx, batch_sized(input, shape, input_dim_idx, output_dim_idx), dtype)


@paddle("binomial", "(Tensor count, Tensor prob)", random=True)
def paddle_binomial(ctx: Context, count: Tensor, prob: Tensor) -> Tensor:
    shape = same_shape(ctx, count.shape, prob.shape, "each count has a probability")
    return Tensor(shape, DType.INT64)


@paddle("dirichlet", "(Tensor alpha)", random=True)
def paddle_dirichlet(ctx: Context, alpha: Tensor) -> Tensor:
    return Tensor(alpha.ranked_at_least(1), alpha.dtype)


@paddle(
    "gumbel_softmax",
    "(Tensor x, float temperature = 1.0, bool hard = false, int axis = -1)",
    random=True,
)
def paddle_gumbel_softmax(ctx: Context, x: Tensor, axis: int) -> Tensor:
    axis_of(axis, max(x.rank, 1))
    return x.like()


@paddle("seed", "(int seed, bool deterministic, str rng_name, bool force_cpu)", random=True)
def paddle_seed(ctx: Context) -> Tensor:
    return Tensor([1], DType.INT32)

"""Normalizations by a norm, by neighbouring channels, or by given factors."""

from math import prod

from infer_rules import Context, Tensor, axis_of, onnx, paddle, replaced
from infer_rules.core.operands import positive
from infer_rules.normalization.channels import per_channel


@paddle("norm", "(Tensor x, int axis, float epsilon, bool is_test) -> Tensor(out), Tensor(norm)")
def paddle_norm(ctx: Context, x: Tensor, axis: int, is_test: bool) -> tuple[Tensor, Tensor | None]:
    ctx.assume(-x.rank <= axis < x.rank, "the axis is in range")  # Paddle does not check it.
    norms = Tensor(replaced(x.shape, axis_of(axis, x.rank), 1), x.dtype)
    return x.like(), None if is_test else norms


@paddle("renorm", "(Tensor x, float p, int axis, float max_norm)")
def paddle_renorm(ctx: Context, x: Tensor, axis: int) -> Tensor:
    axis_of(axis, x.rank)
    return x.like()


@onnx("LpNormalization", "(Tensor input, int axis = -1, int p = 2)")
def onnx_lp_normalization(ctx: Context, input: Tensor, axis: int, p: int) -> Tensor:
    ctx.require(p in (1, 2), "p is 1 or 2")
    axis_of(axis, input.rank)
    return input.like()


@onnx("MeanVarianceNormalization", "(Tensor X, int[] axes = none, float epsilon = 1e-9)")
def onnx_mean_variance_normalization(ctx: Context, X: Tensor) -> Tensor:
    return X.like()


@paddle(
    "lrn",
    "(Tensor x, int n = 5, float k = 2.0, float alpha = 0.0001, float beta = 0.75,"
    ' str data_format = "AnyLayout") -> Tensor(out), Tensor(mid_out)',
)
def paddle_lrn(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    x.ranked(4)
    return x.like(), x.like()


@onnx("LRN", "(Tensor X, int size, float alpha = 0.0001, float beta = 0.75, float bias = 1.0)")
def onnx_lrn(ctx: Context, X: Tensor, size: int) -> Tensor:
    positive(size, "size")
    X.ranked_at_least(2)
    return X.like()


@paddle(
    "spectral_norm",
    "(Tensor weight, Tensor u, Tensor v, int dim = 0, int power_iters = 1, float eps = 1e-12)",
)
def paddle_spectral_norm(ctx: Context, weight: Tensor, u: Tensor, v: Tensor, dim: int) -> Tensor:
    shape = weight.ranked(2, 3, 4, 5)
    ctx.require(dim in (0, 1), "dim is 0 or 1")
    rows, columns = shape[dim], prod(replaced(shape, dim))
    ctx.require_equal(u.ranked_at_least(1)[0], rows, "u has an entry for each row")
    ctx.require_equal(v.ranked_at_least(1)[0], columns, "v has an entry for each column")
    return weight.like()


@paddle("affine_channel", '(Tensor x, Tensor scale, Tensor bias, str data_layout = "AnyLayout")')
def paddle_affine_channel(
    ctx: Context, x: Tensor, scale: Tensor, bias: Tensor, data_layout: str
) -> Tensor:
    channels = x.ranked_at_least(2)[1 if data_layout.upper() == "NCHW" else -1]
    per_channel(ctx, channels, scale=scale, bias=bias)
    return x.like()

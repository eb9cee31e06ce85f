"""Norms and other reductions of Paddle that name their axes in a way of their own."""

from constraints import all_of, broadcastable, negate
from infer_rules import Context, Shape, Tensor, axis_of, paddle
from infer_rules.core.fitting import are_same, is_empty, require_stretches
from infer_rules.reduction.reduce import chosen_axes, reduction, summed_type


@paddle(
    "p_norm",
    "(Tensor x, float porder = 2, int axis = -1, float epsilon = 1e-12, bool keepdim = false,"
    " bool asvector = false)",
)
def paddle_p_norm(ctx: Context, x: Tensor, axis: int, keepdim: bool, asvector: bool) -> Tensor:
    if not x.shape:  # Paddle does not check the axis of a scalar.
        return x.like()
    axis = axis_of(axis, x.rank)
    return reduction(ctx, x, () if asvector else (axis,), keepdim)


@paddle("frobenius_norm", "(Tensor x, IntArray axis, bool keep_dim, bool reduce_all)")
def paddle_frobenius_norm(
    ctx: Context, x: Tensor, axis: Shape, keep_dim: bool, reduce_all: bool
) -> Tensor:
    return reduction(ctx, x, chosen_axes(ctx, x, axis, reduce_all), keep_dim)


@paddle("l1_norm", "(Tensor x)")
@paddle("mean_all", "(Tensor x)")
def paddle_whole(ctx: Context, x: Tensor) -> Tensor:
    return Tensor((), x.dtype)


@paddle("squared_l2_norm", "(Tensor x)")
def paddle_squared_l2_norm(ctx: Context, x: Tensor) -> Tensor:
    return Tensor((1,), x.dtype)


@paddle("dist", "(Tensor x, Tensor y, float p = 2.0)")
def paddle_dist(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    fit = all_of(map(broadcastable, x.shape[::-1], y.shape[::-1]))
    ctx.require(fit | is_empty(x.shape + y.shape), "the operands broadcast")
    return Tensor((), x.dtype)


@paddle("reduce_as", "(Tensor x, Tensor target)")
def paddle_reduce_as(ctx: Context, x: Tensor, target: Tensor) -> Tensor:
    require_stretches(ctx, target.shape, x.shape, "the target broadcasts to x")
    # With nothing to sum, Paddle copies x and so does not widen its type.
    copies = are_same(x.shape, target.shape)
    dtype = x.dtype if copies is True else summed_type(x.dtype)
    if dtype is not x.dtype:
        ctx.assume(negate(copies), "x differs in shape from the target")
    return Tensor(target.shape, dtype)

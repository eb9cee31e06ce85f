"""Norms, and other reductions that name their axes in a way of their own."""

from math import inf

from constraints import all_of, broadcastable, negate
from infer_rules import (
    Context,
    DType,
    Item,
    Shape,
    Tensor,
    Trait,
    aten,
    axis_of,
    broadcast_shapes,
    paddle,
)
from infer_rules.core.fitting import are_same, is_empty, require_stretches
from infer_rules.elementwise.promotion import result_type
from infer_rules.linalg.element_types import real_of
from infer_rules.reduction.reduce import chosen_axes, reduction, require_filled, summed_type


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


_OPTIONS = "bool keepdim = false, DataType dtype = none"
_PLANE = "int[] dim = {-2, -1}"


@aten(
    "linalg_vector_norm",
    f"(Tensor self, Scalar ord = 2, IntArray dim = none, {_OPTIONS})",
    traits=Trait.PURE,
)
def aten_vector_norm(
    ctx: Context, self: Tensor, ord: Item, dim: Shape | None, keepdim: bool, dtype: DType | None
) -> Tensor:
    """An empty vector has no norm of an infinite or a negative order."""
    if isinstance(ord, int | float) and (ord < 0 or ord == inf):
        require_filled(ctx, self, dim or ())
    return reduction(ctx, self, dim or (), keepdim, real_of(dtype or self.dtype))


@aten("norm.Scalar", "(Tensor self, Scalar p = 2)", traits=Trait.PURE)
@aten("norm.ScalarOpt_dtype", "(Tensor self, Scalar p = none, DataType dtype)", traits=Trait.PURE)
@aten(
    "norm.ScalarOpt_dim",
    "(Tensor self, Scalar p = none, IntArray dim, bool keepdim = false)",
    traits=Trait.PURE,
)
@aten(
    "norm.ScalarOpt_dim_dtype",
    "(Tensor self, Scalar p = none, IntArray dim, bool keepdim, DataType dtype)",
    traits=Trait.PURE,
)
def aten_norm(
    ctx: Context,
    self: Tensor,
    p: Item,
    dim: Shape = (),
    keepdim: bool = False,
    dtype: DType | None = None,
) -> Tensor:
    return aten_vector_norm(ctx, self, p, dim, keepdim, dtype)


@aten("linalg_matrix_norm", f"(Tensor self, Scalar ord, {_PLANE}, {_OPTIONS})")
@aten("linalg_matrix_norm.str_ord", f'(Tensor self, str ord = "fro", {_PLANE}, {_OPTIONS})')
def aten_matrix_norm(
    ctx: Context, self: Tensor, ord: Item | str, dim: Shape, keepdim: bool, dtype: DType | None
) -> Tensor:
    """A negative order takes the least of some sums or singular values, so there must be one."""
    ctx.require_equal(len(dim), 2, "a matrix has two axes")
    rows, columns = dim
    self.ranked_at_least(2)
    if isinstance(ord, int | float):
        ctx.require(abs(ord) in (1, 2, inf), "the order is 1, 2 or infinite, of either sign")
        compared: dict[float, Shape] = {-1: (columns,), -2: (rows, columns), -inf: (rows,)}
        if ord < 0:
            require_filled(ctx, self, compared[ord])
    return aten_norm(ctx, self, 2, dim, keepdim, dtype)


@aten("linalg_norm", f"(Tensor self, Scalar ord = none, IntArray dim = none, {_OPTIONS})")
@aten("linalg_norm.ord_str", f"(Tensor self, str ord, IntArray dim = none, {_OPTIONS})")
def aten_any_norm(
    ctx: Context,
    self: Tensor,
    ord: Item | str,
    dim: Shape | None,
    keepdim: bool,
    dtype: DType | None,
) -> Tensor:
    """With an order, two axes give a norm of matrices."""
    count = self.rank if dim is None else len(dim)
    ctx.require(count in (1, 2) or (ord is None and dim is None), "it folds one axis or two")
    if isinstance(ord, str) or (ord is not None and count == 2):
        return aten_matrix_norm(ctx, self, ord, dim or (0, 1), keepdim, dtype)
    return aten_vector_norm(ctx, self, ord, dim, keepdim, dtype)


@aten("dist", "(Tensor self, Tensor other, Scalar p = 2)", traits=Trait.PURE)
def aten_dist(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    broadcast_shapes(ctx, self.shape, other.shape)
    return Tensor((), real_of(result_type(self, other)))

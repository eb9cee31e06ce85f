"""Sorting along an axis, and the ops that keep part of the order: top k, k-th value, mode."""

from constraints import Dim
from infer_rules import Context, DType, Shape, Tensor, axis_of, onnx, paddle, replaced
from infer_rules.indexing.positions import is_empty

_BOTH = " -> Tensor(out), Tensor(indices)"
_ENOUGH = "the axis has at least k elements"


def with_indices(x: Tensor, shape: Shape) -> tuple[Tensor, Tensor]:
    return Tensor(shape, x.dtype), Tensor(shape, DType.INT64)


@onnx(
    "TopK",
    "(Tensor X, IntArray k, int axis = -1, bool largest = true, bool sorted = true)"
    " -> Tensor(Values), Tensor(Indices)",
)
def onnx_topk(ctx: Context, X: Tensor, k: Shape, axis: int) -> tuple[Tensor, Tensor]:
    axis = axis_of(axis, X.rank)
    ctx.require(len(k) == 1, "k is one number")
    least = 1 if ctx.version < 10 else 0
    ctx.require(k[0] >= least, f"k is at least {least}")
    ctx.require(k[0] <= X.shape[axis], _ENOUGH)
    return with_indices(X, replaced(X.shape, axis, k[0]))


@paddle(
    "topk",
    "(Tensor x, Scalar(int) k = 1, int axis = -1, bool largest = true, bool sorted = true)" + _BOTH,
)
def paddle_topk(ctx: Context, x: Tensor, k: Dim, axis: int) -> tuple[Tensor, Tensor]:
    axis = axis_of(axis, max(x.rank, 1))
    if not x.shape:
        return with_indices(x, ())
    ctx.require(k >= 0, "k is not negative")
    ctx.require(is_empty(x.shape) | (k <= x.shape[axis]), _ENOUGH)
    return with_indices(x, replaced(x.shape, axis, k))


@paddle(
    "argsort", "(Tensor x, int axis = -1, bool descending = false, bool stable = false)" + _BOTH
)
def paddle_argsort(ctx: Context, x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    axis = axis_of(axis, max(x.rank, 1))
    last = x.shape[axis] - 1 if x.shape else 0
    return Tensor(x.shape, x.dtype, None, x.extremes), Tensor(x.shape, DType.INT64, None, (0, last))

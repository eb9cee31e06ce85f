"""Ops on the order along an axis: sorting, top k, k-th value, mode, and binary search."""

from constraints import Dim
from infer_rules import (
    Context,
    DType,
    Shape,
    Tensor,
    Trait,
    aten,
    axis_of,
    onnx,
    paddle,
    reduced,
    replaced,
    same_shape,
)
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import require_shape
from infer_rules.core.tallies import Flow
from infer_rules.layout.elements import any_order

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


def _one_of_axis(x: Tensor, axis: int, keepdim: bool) -> tuple[Tensor, Tensor]:
    return with_indices(x, reduced(x.shape, [axis], keepdim))


@paddle("kthvalue", "(Tensor x, int64_t k = 1, int axis = -1, bool keepdim = false)" + _BOTH)
def paddle_kthvalue(
    ctx: Context, x: Tensor, k: Dim, axis: int, keepdim: bool
) -> tuple[Tensor, Tensor]:
    axis = axis_of(axis, max(x.rank, 1))
    ctx.require(k >= 1, "k is at least 1")
    ctx.require(k <= (x.shape[axis] if x.shape else 1), _ENOUGH)
    return _one_of_axis(x, axis, keepdim)


@paddle("mode", "(Tensor x, int axis = -1, bool keepdim = false)" + _BOTH)
def paddle_mode(ctx: Context, x: Tensor, axis: int, keepdim: bool) -> tuple[Tensor, Tensor]:
    is_checked = keepdim and (x.rank > 0 or axis == 0)  # a scalar may pass with axis -1
    axis = axis_of(axis, max(x.rank, 1))
    if is_checked:
        ctx.require(x.ranked_at_least(1)[axis] >= 1, "the kept axis is not empty")
    return _one_of_axis(x, axis, keepdim)


@paddle(
    "searchsorted",
    "(Tensor sorted_sequence, Tensor values, bool out_int32 = false, bool right = false)",
)
def paddle_searchsorted(
    ctx: Context, sorted_sequence: Tensor, values: Tensor, out_int32: bool
) -> Tensor:
    rows, shape = sorted_sequence.ranked_at_least(1)[:-1], values.shape
    if rows:
        reason = "each sorted row has its row of values"
        shape = (*same_shape(ctx, rows, shape[:-1], reason), shape[-1])
    return Tensor(shape, DType.INT32 if out_int32 else DType.INT64)


_ORDER = "int dim = -1, bool descending = false"


@aten("sort", f"(Tensor self, {_ORDER})" + _BOTH, traits=Trait.PURE)
@aten("sort.stable", f"(Tensor self, bool stable = none, {_ORDER})" + _BOTH, traits=Trait.PURE)
def aten_sort(ctx: Context, self: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    ctx.derivation = Flow.MOVED
    return any_order(self, self.shape), paddle_argsort(ctx, self, dim)[1]


@aten("argsort", f"(Tensor self, {_ORDER})", traits=Trait.PURE)
@aten("argsort.stable", f"(Tensor self, bool stable, {_ORDER})", traits=Trait.PURE)
def aten_argsort(ctx: Context, self: Tensor, dim: int) -> Tensor:
    return paddle_argsort(ctx, self, dim)[1]


@aten("msort", "(Tensor self)", traits=Trait.PURE)
def aten_msort(ctx: Context, self: Tensor) -> Tensor:
    return aten_sort(ctx, self, 0)[0]


@aten(
    "topk",
    "(Tensor self, Scalar(int) k, int dim = -1, bool largest = true, bool sorted = true)" + _BOTH,
    traits=Trait.PURE,
)
def aten_topk(ctx: Context, self: Tensor, k: Dim, dim: int) -> tuple[Tensor, Tensor]:
    axis = axis_of(dim, max(self.rank, 1))
    ctx.require(k >= 0, "k is not negative")
    ctx.require(k <= (self.shape[axis] if self.shape else 1), _ENOUGH)
    return with_indices(self, self.shape and replaced(self.shape, axis, k))


@aten(
    "kthvalue",
    "(Tensor self, Scalar(int) k, int dim = -1, bool keepdim = false)" + _BOTH,
    traits=Trait.PURE,
)
def aten_kthvalue(
    ctx: Context, self: Tensor, k: Dim, dim: int, keepdim: bool
) -> tuple[Tensor, Tensor]:
    return paddle_kthvalue(ctx, self, k, dim, keepdim)


_SIDE = "bool out_int32 = false, bool right = false"
_SEARCH = f"{_SIDE}, str side = none, Tensor sorter = none"


@aten(
    "searchsorted.Tensor",
    f"(Tensor sorted_sequence, Tensor self, {_SEARCH})",
    traits=Trait.CHECKS_CONTENTS,
)
@aten(
    "searchsorted.Scalar",
    f"(Tensor sorted_sequence, Number self, {_SEARCH})",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_searchsorted(
    ctx: Context, sorted_sequence: Tensor, self: Tensor, out_int32: bool, sorter: Tensor | None
) -> Tensor:
    require_shape(ctx, sorter, sorted_sequence.shape, "the sorter has the shape of the sequence")
    return paddle_searchsorted(ctx, sorted_sequence, self, out_int32)


@aten("bucketize.Tensor", f"(Tensor self, Tensor boundaries, {_SIDE})", traits=Trait.PURE)
@aten("bucketize.Scalar", f"(Number self, Tensor boundaries, {_SIDE})", traits=Trait.PURE)
def aten_bucketize(ctx: Context, self: Tensor, boundaries: Tensor, out_int32: bool) -> Tensor:
    boundaries.ranked(1)
    return paddle_searchsorted(ctx, boundaries, self, out_int32)


_AMONG = "bool assume_unique = false, bool invert = false"


@aten("isin.Tensor_Tensor", f"(Tensor elements, Tensor test_elements, {_AMONG})", traits=Trait.PURE)
@aten("isin.Tensor_Scalar", f"(Tensor elements, Number test_element, {_AMONG})", traits=Trait.PURE)
@aten("isin.Scalar_Tensor", f"(Number element, Tensor test_elements, {_AMONG})", traits=Trait.PURE)
def aten_isin(ctx: Context, elements: Tensor | None = None) -> Tensor:
    return Tensor(elements.shape if elements else (), DType.BOOL)

"""Unique: the distinct elements or slices, where each first stands, and how often."""

from itertools import groupby

from constraints import Dim, minimum, negate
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
    replaced,
)
from infer_rules.core.contents import indices, is_small
from infer_rules.core.fitting import is_empty
from infer_rules.core.nouns import nouns
from infer_rules.core.tallies import Measure, Tally
from infer_rules.layout.elements import uniform_item


def _count(ctx: Context, x: Tensor, axis: int, consecutive: bool) -> Dim:
    size = x.shape[axis]
    if isinstance(uniform_item(x), int):
        return minimum(1, size)
    if x.data and is_small(x.shape) and all(isinstance(item, int) for item in x.data):
        slices: dict[int, list[object]] = {}
        for index, item in zip(indices(x.shape), x.data, strict=True):
            slices.setdefault(index[axis], []).append(item)
        found = [tuple(items) for items in slices.values()]
        return len(list(groupby(found)) if consecutive else set(found))
    tally = Tally(Measure.DISTINCT, when=not consecutive and size == x.numel)
    return ctx.tallied(tally, "distinct", "the number of distinct elements", minimum(1, size), size)


def distinct(
    ctx: Context, x: Tensor, axis: int | None, *, consecutive: bool = False
) -> tuple[Tensor, Shape, Shape]:
    """The values, the shape of a result with an item for each of them, and that of the inverse."""
    if axis is None:
        x, axis = x.reshaped([x.numel]), 0
    axis = axis_of(axis, x.rank)
    count = _count(ctx, x, axis, consecutive)
    values = Tensor(replaced(x.shape, axis, count), x.dtype, None, x.extremes)
    return values, (count,), (x.shape[axis],)


def _asked(wanted: bool, shape: Shape, dtype: DType | None) -> Tensor | None:
    return Tensor(shape, dtype or DType.INT64) if wanted else None


@onnx(
    "Unique",
    "(Tensor X, int axis = none, bool sorted = true)"
    " -> Tensor(Y), Tensor(indices), Tensor(inverse_indices), Tensor(counts)",
    since=11,
)
@nouns(distinct="distinct_count")
def onnx_unique(ctx: Context, X: Tensor, axis: int | None) -> tuple[Tensor, ...]:
    values, each, inverse = distinct(ctx, X, axis)
    return values, *[Tensor(shape, DType.INT64) for shape in (each, inverse, each)]


@paddle(
    "unique",
    "(Tensor x, bool return_index = false, bool return_inverse = false,"
    " bool return_counts = false, int[] axis = {}, DataType dtype = int64, bool is_sorted = false)"
    " -> Tensor(out), Tensor(indices), Tensor(inverse), Tensor(counts)",
)
@nouns(distinct="distinct_count")
def paddle_unique(
    ctx: Context,
    x: Tensor,
    return_index: bool,
    return_inverse: bool,
    return_counts: bool,
    axis: tuple[int, ...],
    dtype: DType | None,
) -> tuple[Tensor | None, ...]:
    values, each, inverse = distinct(ctx, x, axis[0] if axis else None)
    return (
        values,
        _asked(return_index, each, dtype),
        _asked(return_inverse, inverse, dtype),
        _asked(return_counts, each, dtype),
    )


@paddle(
    "unique_consecutive",
    "(Tensor x, bool return_inverse = false, bool return_counts = false, int[] axis = {},"
    " DataType dtype = float32) -> Tensor(out), Tensor(index), Tensor(counts)",
)
@nouns(distinct="distinct_count")
def paddle_unique_consecutive(
    ctx: Context,
    x: Tensor,
    return_inverse: bool,
    return_counts: bool,
    axis: tuple[int, ...],
    dtype: DType | None,
) -> tuple[Tensor | None, ...]:
    values, each, inverse = distinct(ctx, x, axis[0] if axis else None, consecutive=True)
    return values, _asked(return_inverse, inverse, dtype), _asked(return_counts, each, dtype)


_ASKED = "bool return_inverse = false, bool return_counts = false"
_THREE = " -> Tensor(values), Tensor(inverse), Tensor(counts)"


def _aten_unique(
    ctx: Context, x: Tensor, dim: int | None, inverse: bool, counts: bool, *, consecutive: bool
) -> tuple[Tensor, ...]:
    """A result that was not asked for is empty. Along an axis, PyTorch's CPU kernel gives all."""
    values, each, places = distinct(ctx, x, dim, consecutive=consecutive)
    if dim is None:
        places, each = x.shape if inverse else (0,), each if counts else (0,)
    else:
        axis = axis_of(dim, x.rank)
        others = replaced(x.shape, axis)
        ctx.require(negate(is_empty(others)), "the other axes are not empty")
    return values, Tensor(places, DType.INT64), Tensor(each, DType.INT64)


@aten("_unique2", f"(Tensor self, bool sorted = true, {_ASKED})" + _THREE, traits=Trait.PURE)
@aten(
    "unique_dim",
    f"(Tensor self, int dim, bool sorted = true, {_ASKED})" + _THREE,
    traits=Trait.PURE,
)
@aten(
    "_unique",
    "(Tensor self, bool sorted = true, bool return_inverse = false)"
    " -> Tensor(values), Tensor(inverse)",
    traits=Trait.PURE,
)
@nouns(distinct="distinct_count")
def aten_unique(
    ctx: Context,
    self: Tensor,
    return_inverse: bool,
    return_counts: bool = False,
    dim: int | None = None,
) -> tuple[Tensor, ...]:
    return _aten_unique(ctx, self, dim, return_inverse, return_counts, consecutive=False)


@aten("unique_dim_consecutive", f"(Tensor self, int dim, {_ASKED})" + _THREE, traits=Trait.PURE)
@nouns(distinct="distinct_count")
def aten_unique_runs(
    ctx: Context, self: Tensor, return_inverse: bool, return_counts: bool, dim: int | None
) -> tuple[Tensor, ...]:
    return _aten_unique(ctx, self, dim, return_inverse, return_counts, consecutive=True)


@aten("unique_consecutive", f"(Tensor self, {_ASKED}, int dim = none)" + _THREE, traits=Trait.PURE)
@nouns(distinct="distinct_count")
def aten_unique_consecutive(
    ctx: Context, self: Tensor, return_inverse: bool, return_counts: bool, dim: int | None
) -> tuple[Tensor, ...]:
    """Axis 0 of a vector counts as no axis."""
    along = None if dim == 0 and self.rank == 1 else dim
    return aten_unique_runs(ctx, self, return_inverse, return_counts, along)

"""Reading and writing single elements: an index of x's rank gives the position on one axis."""

from constraints import eq
from infer_rules import (
    Context,
    Item,
    Tensor,
    Trait,
    aten,
    axis_of,
    broadcast_shapes,
    onnx,
    paddle,
    replaced,
    same_shape,
)
from infer_rules.core.contents import indices, is_small
from infer_rules.core.fitting import is_empty
from infer_rules.elementwise.arithmetic import REMAINDER
from infer_rules.elementwise.operation import applied
from infer_rules.elementwise.promotion import as_type
from infer_rules.indexing.positions import element, require_indices
from infer_rules.indexing.writes import overwritten
from infer_rules.layout.elements import drawn_from
from infer_rules.layout.expand import expanded


def _places(index: Tensor, axis: int) -> list[tuple[Item, ...]] | None:
    """The full index of each element that is named."""
    if index.data is None or not is_small(index.shape):
        return None
    pairs = zip(indices(index.shape), index.data, strict=True)
    return [(*at[:axis], position, *at[axis + 1 :]) for at, position in pairs]


def taken(x: Tensor, index: Tensor, axis: int) -> Tensor:
    places = _places(index, axis) if x.data and x.rank == index.rank else None
    return drawn_from(x, index.shape, [element(x, at) for at in places] if places else None)


def _require_inside(ctx: Context, x: Tensor, index: Tensor, axis: int) -> None:
    others = replaced(index.ranked(x.rank), axis)
    for used, size in zip(others, replaced(x.shape, axis), strict=True):
        if used != size:
            ctx.require(used <= size, "the indices are no larger than the data on the other axes")
    require_indices(ctx, index, x.shape[axis])


@onnx(
    "GatherElements",
    "(Tensor data, Tensor indices, int axis = 0)",
    since=11,
    traits=Trait.CHECKS_CONTENTS,
)
def onnx_gather_elements(ctx: Context, data: Tensor, indices: Tensor, axis: int) -> Tensor:
    axis = axis_of(axis, data.rank)
    _require_inside(ctx, data, indices, axis)
    return taken(data, indices, axis)


@paddle("take_along_axis", "(Tensor arr, Tensor indices, int axis)")
def paddle_take_along_axis(ctx: Context, arr: Tensor, indices: Tensor, axis: int) -> Tensor:
    indices.ranked_at_least(1)
    if axis_of(axis, arr.rank) != axis:  # Paddle's kernel does not count an axis from the end.
        return indices.like(arr.dtype)
    require_indices(ctx, indices, arr.shape[axis], unless=is_empty(arr.shape))
    return taken(arr, indices, axis)


@paddle("index_sample", "(Tensor x, Tensor index)")
def paddle_index_sample(ctx: Context, x: Tensor, index: Tensor) -> Tensor:
    rows, size = x.ranked(2)
    index_rows = index.ranked(2)[0]
    ctx.require(eq(index_rows, rows) | eq(index_rows, 0), "each row has its indices")
    require_indices(ctx, index, size, least=0)
    return taken(x, index, 1)


@onnx("Scatter", "(Tensor data, Tensor indices, Tensor updates, int axis = 0)", since=9)
def onnx_scatter(ctx: Context, data: Tensor, indices: Tensor, updates: Tensor, axis: int) -> Tensor:
    return onnx_scatter_elements(ctx, data, indices, updates, axis, "none")


@onnx(
    "ScatterElements",
    '(Tensor data, Tensor indices, Tensor updates, int axis = 0, str reduction = "none")',
    since=11,
)
def onnx_scatter_elements(
    ctx: Context, data: Tensor, indices: Tensor, updates: Tensor, axis: int, reduction: str
) -> Tensor:
    axis = axis_of(axis, data.rank)
    same_shape(ctx, indices.shape, updates.shape, "each index has one update")
    _require_inside(ctx, data, indices, axis)
    return overwritten(data, _places(indices, axis), updates, plainly=reduction == "none")


@paddle(
    "put_along_axis",
    '(Tensor arr, Tensor indices, Tensor values, int axis, str reduce = "assign",'
    " bool include_self = true) inplace: (arr -> out)",
)
def paddle_put_along_axis(
    ctx: Context, arr: Tensor, indices: Tensor, values: Tensor, axis: int, reduce: str
) -> Tensor:
    if axis_of(axis, arr.rank) != axis:  # Paddle's kernel does not count an axis from the end.
        return arr.like()
    skipped = is_empty(arr.shape) | is_empty(values.shape)
    require_indices(ctx, indices, arr.shape[axis], unless=skipped)
    if indices.rank != arr.rank or indices.shape != values.shape:
        return arr.like()
    return overwritten(arr, _places(indices, axis), values, plainly=reduce == "assign")


def _with_axis(x: Tensor) -> Tensor:
    """PyTorch's gather and scatter take a scalar as a vector of one element."""
    return x if x.shape else x.reshaped((1,))


def _require_covered(ctx: Context, index: Tensor, x: Tensor, but: int | None, reason: str) -> None:
    """The index is no larger than x, but on one axis. Nothing is checked if it is empty."""
    idle = is_empty(index.shape)
    if index.rank != x.rank:
        ctx.require(idle, "the index has the rank of the tensor")
        return
    for axis, (used, size) in enumerate(zip(index.shape, x.shape, strict=True)):
        if axis != but and used != size:
            ctx.require(idle | (used <= size), reason)


def _checked_axis(ctx: Context, x: Tensor, dim: int, index: Tensor) -> int:
    axis = axis_of(dim, x.rank)
    _require_covered(
        ctx, index, x, axis, "the index is no larger than the tensor on the other axes"
    )
    require_indices(ctx, index, x.shape[axis], least=0)
    return axis


@aten(
    "gather",
    "(Tensor self, int dim, Tensor index, bool sparse_grad = false)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_gather(ctx: Context, self: Tensor, dim: int, index: Tensor) -> Tensor:
    x, positions = _with_axis(self), _with_axis(index)
    return taken(x, positions, _checked_axis(ctx, x, dim, positions)).reshaped(index.shape)


@aten(
    "take_along_dim", "(Tensor self, Tensor indices, int dim = none)", traits=Trait.CHECKS_CONTENTS
)
def aten_take_along_dim(ctx: Context, self: Tensor, indices: Tensor, dim: int | None) -> Tensor:
    if dim is None:
        return aten_gather(ctx, self.reshaped([self.numel]), 0, indices.reshaped([indices.numel]))
    axis = axis_of(dim, len(indices.ranked(self.rank)))
    shape = broadcast_shapes(ctx, replaced(self.shape, axis, 1), indices.shape)
    ctx.require((self.shape[axis] >= 1) | is_empty(shape), "the indices lie within the axis")
    x = expanded(self, replaced(shape, axis, self.shape[axis]))
    if x.data:  # PyTorch wraps every index around the axis
        indices = applied(ctx, REMAINDER, indices, Tensor((), indices.dtype, [x.shape[axis]]))
    return taken(x, expanded(indices, shape), axis)


_SCATTER = "Tensor self, int dim, Tensor index"
_CHECKS = Trait.CHECKS_CONTENTS


def _scattered(
    ctx: Context, x: Tensor, dim: int, index: Tensor, src: Tensor, *, plainly: bool
) -> Tensor:
    target, index, src = _with_axis(x), _with_axis(index), _with_axis(src)
    axis = _checked_axis(ctx, target, dim, index)
    _require_covered(ctx, index, src, None, "each index has an element of the source")
    places = _places(index, axis) if index.rank == target.rank else None
    updates = src if src.shape == index.shape else index.like(src.dtype)
    return overwritten(target, places, updates, plainly=plainly).reshaped(x.shape)


@aten("scatter.src scatter_.src", f"({_SCATTER}, Tensor src)", traits=_CHECKS)
def aten_scatter(ctx: Context, self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return _scattered(ctx, self, dim, index, src, plainly=True)


@aten("scatter_add scatter_add_", f"({_SCATTER}, Tensor src)", traits=_CHECKS)
@aten("scatter.reduce scatter_.reduce", f"({_SCATTER}, Tensor src, str reduce)", traits=_CHECKS)
@aten(
    "scatter_reduce.two scatter_reduce_.two",
    f"({_SCATTER}, Tensor src, str reduce, bool include_self = true)",
    traits=_CHECKS,
)
def aten_scatter_reduce(ctx: Context, self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return _scattered(ctx, self, dim, index, src, plainly=False)


@aten("scatter.value scatter_.value", f"({_SCATTER}, Number value)", traits=_CHECKS)
@aten(
    "scatter.value_reduce scatter_.value_reduce",
    f"({_SCATTER}, Number value, str reduce)",
    traits=_CHECKS,
)
def aten_scatter_value(
    ctx: Context, self: Tensor, dim: int, index: Tensor, value: Tensor, reduce: str = ""
) -> Tensor:
    src = expanded(as_type(ctx, value, self.dtype), index.shape)
    return _scattered(ctx, self, dim, index, src, plainly=not reduce)

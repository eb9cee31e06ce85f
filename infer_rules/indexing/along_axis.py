"""Reading and writing single elements: an index of x's rank gives the position on one axis."""

from constraints import eq
from infer_rules import Context, Item, Tensor, Trait, axis_of, onnx, paddle, replaced, same_shape
from infer_rules.core.contents import indices, is_small
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.positions import element, require_indices
from infer_rules.indexing.writes import overwritten
from infer_rules.layout.elements import drawn_from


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

"""Gather ND: the slices that the rows of an index tensor name, along several axes at once."""

from math import prod

from constraints import Cond, Dim, divisible, eq, maximum
from infer_rules import Context, ModelError, Shape, ShapeError, Tensor, known, onnx, paddle
from infer_rules.core.contents import indices, is_small
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.coordinates import Coordinates
from infer_rules.indexing.positions import element, require_indices
from infer_rules.layout.elements import drawn_from


def index_depth(index: Tensor, rank: int) -> int:
    """How many axes each row of the index names."""
    depth = known(index.ranked_at_least(1)[-1], "the last size of the index")
    if depth > rank:
        raise ShapeError(f"the index names {depth} axes, and only {rank} are there")
    return depth


def require_rows(ctx: Context, index: Tensor, sizes: Shape, unless: Cond = False) -> None:
    """Each column of the index lies within its axis."""
    depth = len(sizes)
    extremes = index.columns if isinstance(index, Coordinates) else (None,) * depth
    for axis, size in enumerate(sizes):
        column = index.data and index.data[axis::depth]
        known_column = Tensor(index.shape[:-1], index.dtype, column, extremes[axis])
        require_indices(ctx, known_column, size, unless=unless)
    if None in extremes and index.extremes is not None:
        require_indices(ctx, index, maximum(*sizes), unless=unless)


def gathered_rows(x: Tensor, index: Tensor, batch_rank: int, depth: int) -> Tensor:
    rows = index.shape[:-1]
    shape = (*rows, *x.shape[batch_rank + depth :])
    same_batch = rows[:batch_rank] == x.shape[:batch_rank]
    if not (x.data and index.data and same_batch and is_small(shape)):
        return drawn_from(x, shape)
    data = [
        element(x, (*row[:batch_rank], *index.data[number * depth : (number + 1) * depth], *rest))
        for number, row in enumerate(indices(shape[: len(rows)]))
        for rest in indices(shape[len(rows) :])
    ]
    return Tensor(shape, x.dtype, data)


@onnx("GatherND", "(Tensor data, Tensor indices, int batch_dims = 0)", since=11)
def onnx_gather_nd(ctx: Context, data: Tensor, indices: Tensor, batch_dims: int) -> Tensor:
    if not 0 <= batch_dims <= min(data.rank, indices.rank):
        raise ModelError(f"batch_dims is {batch_dims}, which the operands' ranks do not allow")
    depth = index_depth(indices, data.rank - batch_dims)
    if data.shape[:batch_dims] != indices.shape[:-1][:batch_dims]:
        # onnxruntime deals the rows out to the batches, whatever the shape that holds them.
        rows: Dim = prod(indices.shape[:-1])
        shared = eq(rows, 0) | divisible(rows, prod(data.shape[:batch_dims]))
        ctx.require(shared, "each batch has the same number of indices")
    skipped = is_empty(data.shape[batch_dims + depth :])
    require_rows(ctx, indices, data.shape[batch_dims : batch_dims + depth], skipped)
    return gathered_rows(data, indices, batch_dims, depth)


@paddle("gather_nd", "(Tensor x, Tensor index)")
def paddle_gather_nd(ctx: Context, x: Tensor, index: Tensor) -> Tensor:
    depth = index_depth(index, x.rank)
    require_rows(ctx, index, x.shape[:depth], is_empty(x.shape))
    return gathered_rows(x, index, 0, depth)

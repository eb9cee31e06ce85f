"""Advanced indexing: `x[i, j]` and `x[i, j] = value`, with tensors for i and j."""

from constraints import UndecidedError, broadcast, broadcastable, eq, negate
from infer_rules import Context, DType, Shape, Tensor, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.set_value import require_fit


@paddle(
    "index_put",
    "(Tensor x, Tensor[] indices, Tensor value, bool accumulate = false) inplace: (x -> out)",
)
def paddle_index_put(ctx: Context, x: Tensor, indices: tuple[Tensor, ...], value: Tensor) -> Tensor:
    skipped = is_empty(x.shape)
    masks = [index for index in indices if index.dtype is DType.BOOL]
    for mask in masks:
        ctx.require(
            skipped | negate(is_empty(mask.shape)), "a mask covers the axes that it indexes"
        )
    # How many elements a mask selects depends on its contents, so only positions are checked.
    if skipped is True or masks:
        return x.like()
    part = []
    for axis in range(-max([index.rank for index in indices], default=0), 0):
        sizes = [index.shape[axis] for index in indices if index.rank >= -axis]
        ctx.require(skipped | broadcastable(*sizes), "the indices broadcast")
        part.append(broadcast(*sizes))
    ctx.require(skipped | bool(part), "some index has rank 1 or more")
    target = (*part, *x.shape[len(indices) :])
    require_fit(ctx, value.shape, target, skipped | eq(value.numel, 1))
    return x.like()


# These ops address x's memory through strides, which the attributes spell out.
_STRIDES = "int64_t[] input_dims, int64_t[] input_strides, int64_t[] index_dims"
_PUT = f"{_STRIDES}, int64_t[] index_strides, int64_t slice_offset) inplace: (x -> out)"


def _require_positions(ctx: Context, x: Tensor, index: tuple[Tensor, ...], part: Shape) -> None:
    if 0 not in part and -1 not in part:
        for positions in index:
            filled = negate(is_empty(positions.shape))
            ctx.require(filled | is_empty(x.shape), "each indexed element has a position")


@paddle(
    "index_elementwise_get",
    f"(Tensor x, Tensor[] index, {_STRIDES}, int64_t[] index_stride, int64_t slice_offset = 0,"
    " bool accumulate = true, bool is_combined = false)",
)
def paddle_index_elementwise_get(
    ctx: Context, x: Tensor, index: tuple[Tensor, ...], input_dims: Shape
) -> Tensor:
    _require_positions(ctx, x, index, input_dims)
    if -1 in input_dims:
        raise UndecidedError("input_dims leaves a size open")
    return Tensor(input_dims, x.dtype)


@paddle("index_elementwise_put", f"(Tensor x, Tensor[] index, Scalar value, {_PUT}")
@paddle("index_elementwise_put_with_tensor", f"(Tensor x, Tensor[] index, Tensor value, {_PUT}")
def paddle_index_elementwise_put(
    ctx: Context, x: Tensor, index: tuple[Tensor, ...], input_dims: Shape
) -> Tensor:
    _require_positions(ctx, x, index, input_dims)
    return x.like()

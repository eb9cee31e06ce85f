"""Tensor scatter: write new steps into a cache of fixed length."""

from infer_rules import Context, ModelError, Tensor, axis_of, onnx, replaced, same_shape
from infer_rules.indexing.positions import require_indices, require_not_negative


@onnx(
    "TensorScatter",
    "(Tensor past_cache, Tensor update, Tensor write_indices = none, int axis = -2,"
    ' str mode = "linear") -> Tensor(present_cache)',
    since=24,
)
def onnx_tensor_scatter(
    ctx: Context,
    past_cache: Tensor,
    update: Tensor,
    write_indices: Tensor | None,
    axis: int,
    mode: str,
) -> Tensor:
    axis = axis_of(axis, past_cache.rank)
    if axis == 0:
        raise ModelError("the sequence axis cannot be the batch axis")
    room, steps = past_cache.shape[axis], update.ranked(past_cache.rank)[axis]
    reason = "the update matches the cache off the sequence axis"
    shape = same_shape(ctx, past_cache.shape, replaced(update.shape, axis, room), reason)
    ctx.require(steps <= room, "the update is no longer than the cache")
    if write_indices is not None:
        ctx.require_equal(write_indices.ranked(1)[0], shape[0], "each batch has one write index")
        if mode == "linear":
            reason = "the update ends within the cache"
            require_indices(ctx, write_indices, room - steps + 1, reason, least=0)
        else:
            require_not_negative(ctx, write_indices, "no write index is negative")
    return Tensor(shape, past_cache.dtype)

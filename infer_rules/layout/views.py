"""Views: Paddle's ways to read a tensor's memory in another shape or type."""

from constraints import eq, negate
from infer_rules import Context, DType, ModelError, Shape, Tensor, Trait, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.layout.elements import some_moved
from infer_rules.layout.reshape import Zero, reshaped


@paddle("view_shape", "(Tensor input, int64_t[] dims = {})", traits=Trait.WRITES_OPERAND)
def paddle_view_shape(ctx: Context, input: Tensor, dims: Shape) -> Tensor:
    ctx.require(0 not in dims, "no entry of the new shape is 0")
    ctx.preserves_contents()
    return input.reshaped(reshaped(ctx, input.shape, dims, Zero.IS_ZERO))


@paddle("view_dtype", "(Tensor input, DataType dtype)")
def paddle_view_dtype(ctx: Context, input: Tensor, dtype: DType | None) -> Tensor:
    if dtype is None:
        raise ModelError("it needs an element type")
    if dtype.bits == input.dtype.bits:
        return input if dtype is input.dtype else input.like(dtype)
    *rows, last = input.ranked_at_least(1)
    bits = last * input.dtype.bits
    ctx.require(eq(bits % dtype.bits, 0), f"the last axis holds whole {dtype} elements")
    return Tensor((*rows, bits // dtype.bits), dtype)


@paddle("view_slice", "(Tensor input, int64_t begin_idx, int64_t end_idx)")
def paddle_view_slice(ctx: Context, input: Tensor, begin_idx: int, end_idx: int) -> Tensor:
    rows, *rest = input.ranked_at_least(1)
    ctx.require(0 <= begin_idx < end_idx, "the range of rows is not empty")
    ctx.require(end_idx <= rows, "the range of rows lies inside")
    return some_moved(input, (end_idx - begin_idx, *rest), lambda at: (at[0] + begin_idx, *at[1:]))


@paddle(
    "as_strided", "(Tensor input, int64_t[] dims = {}, int64_t[] stride = {}, int64_t offset = 0)"
)
def paddle_as_strided(ctx: Context, input: Tensor, dims: Shape, offset: int) -> Tensor:
    """Paddle does not check that the view stays within the tensor's memory."""
    ctx.require(offset >= 0, "the offset is not negative")
    ctx.require(0 in dims or negate(is_empty(input.shape)), "there is an element to view")
    return Tensor(dims, input.dtype)


@paddle(
    "set",
    "(Tensor x, Tensor source, int64_t[] dims = {}, int64_t[] stride = {}, int64_t offset = 0)",
    traits=Trait.WRITES_OPERAND,
)
def paddle_set(ctx: Context, x: Tensor, dims: Shape) -> Tensor:
    """It makes x a view of the memory of `source`."""
    return Tensor(dims, x.dtype)

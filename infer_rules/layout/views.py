"""Views: ways to read a tensor's memory in another shape or type."""

from constraints import Dim, eq, negate
from infer_rules import (
    Context,
    DType,
    ModelError,
    Shape,
    Tensor,
    Trait,
    aten,
    axis_of,
    paddle,
    replaced,
    same_shape,
)
from infer_rules.core.fitting import is_empty
from infer_rules.creation.fill import requested
from infer_rules.layout.elements import drawn_from, some_moved
from infer_rules.layout.reshape import Zero, reshaped


@paddle(
    "view_shape", "(Tensor input, int64_t[] dims = {})", traits=Trait.WRITES_OPERAND | Trait.VIEW
)
def paddle_view_shape(ctx: Context, input: Tensor, dims: Shape) -> Tensor:
    ctx.require(0 not in dims, "no entry of the new shape is 0")
    ctx.preserves_contents()
    return input.reshaped(reshaped(ctx, input.shape, dims, Zero.IS_ZERO))


@paddle("view_dtype", "(Tensor input, DataType dtype)", traits=Trait.VIEW)
def paddle_view_dtype(ctx: Context, input: Tensor, dtype: DType | None) -> Tensor:
    if dtype is None:
        raise ModelError("it needs an element type")
    if dtype.bits == input.dtype.bits:
        return input if dtype is input.dtype else input.like(dtype)
    *rows, last = input.ranked_at_least(1)
    bits = last * input.dtype.bits
    ctx.require(eq(bits % dtype.bits, 0), f"the last axis holds whole {dtype} elements")
    return Tensor((*rows, bits // dtype.bits), dtype)


@paddle("view_slice", "(Tensor input, int64_t begin_idx, int64_t end_idx)", traits=Trait.VIEW)
def paddle_view_slice(ctx: Context, input: Tensor, begin_idx: int, end_idx: int) -> Tensor:
    rows, *rest = input.ranked_at_least(1)
    ctx.require(0 <= begin_idx < end_idx, "the range of rows is not empty")
    ctx.require(end_idx <= rows, "the range of rows lies inside")
    return some_moved(input, (end_idx - begin_idx, *rest), lambda at: (at[0] + begin_idx, *at[1:]))


@paddle(
    "as_strided",
    "(Tensor input, int64_t[] dims = {}, int64_t[] stride = {}, int64_t offset = 0)",
    traits=Trait.VIEW,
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


@aten("view.dtype view_copy.dtype", "(Tensor self, DataType dtype)", traits=Trait.VIEW)
def aten_view_dtype(ctx: Context, self: Tensor, dtype: DType | None) -> Tensor:
    return paddle_view_dtype(ctx, self, dtype)


_STRIDED = "IntArray size, IntArray stride, Scalar(int) storage_offset = none"


@aten("as_strided as_strided_ as_strided_copy", f"(Tensor self, {_STRIDED})", traits=Trait.VIEW)
def aten_as_strided(
    ctx: Context, self: Tensor, size: Shape, stride: Shape, storage_offset: Dim | None
) -> Tensor:
    """The view must stay within the memory, which may be larger than the shape shows."""
    ctx.require_equal(len(size), len(stride), "each axis has a stride")
    for step in *stride, 0 if storage_offset is None else storage_offset:
        ctx.require(step >= 0, "no stride or offset is negative")
    return requested(ctx, size, self.dtype)


@aten("as_strided_scatter", f"(Tensor self, Tensor src, {_STRIDED})")
def aten_as_strided_scatter(
    ctx: Context, self: Tensor, src: Tensor, size: Shape, stride: Shape, storage_offset: Dim | None
) -> Tensor:
    part = aten_as_strided(ctx, self, size, stride, storage_offset)
    same_shape(ctx, src.shape, part.shape, "the source has the shape of the view")
    return self.like()


@aten("resize resize_", "(Tensor self, IntArray size)")
def aten_resize(ctx: Context, self: Tensor, size: Shape) -> Tensor:
    return requested(ctx, size, self.dtype)


@aten("resize_as resize_as_", "(Tensor self, Tensor the_template)")
def aten_resize_as(ctx: Context, self: Tensor, the_template: Tensor) -> Tensor:
    return the_template.like(self.dtype)


@aten(
    "unfold unfold_copy",
    "(Tensor self, int dimension, Scalar(int) size, Scalar(int) step)",
    traits=Trait.PURE | Trait.VIEW,
)
def aten_unfold(ctx: Context, self: Tensor, dimension: int, size: Dim, step: Dim) -> Tensor:
    """Windows along one axis, with a new last axis for the elements of each."""
    axis = axis_of(dimension, max(self.rank, 1))
    length = self.shape[axis] if self.shape else 1
    ctx.require(step >= 1, "the step is positive")
    ctx.require((size >= 0) & (size <= length), "a window fits the axis")
    if not self.shape:
        return drawn_from(self, (size,))
    shape = (*replaced(self.shape, axis, (length - size) // step + 1), size)
    if not isinstance(step, int):
        return drawn_from(self, shape)
    return some_moved(
        self, shape, lambda at: (*at[:axis], at[axis] * step + at[-1], *at[axis + 1 : -1])
    )


@aten("set_.source_Tensor", "(Tensor self, Tensor source)")
def aten_set(ctx: Context, source: Tensor) -> Tensor:
    return source

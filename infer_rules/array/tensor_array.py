"""Paddle's tensor arrays. The reader gives each write a result of its own."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Dim, eq, maximum, minimum, select
from infer_rules import (
    Context,
    DType,
    ModelError,
    Shape,
    ShapeOrData,
    Tensor,
    TensorArray,
    TensorList,
    Trait,
    Unknown,
    paddle,
    same_shape,
)
from infer_rules.array.items import (
    MAX_ITEMS,
    array_of,
    either,
    element_of,
    erased,
    from_front,
    listed,
    moved,
    opened,
    outline,
    read,
    replaced_item,
)
from infer_rules.core.values import POSITION

_INSIDE = "the position lies in the array"
_UNWRITTEN = Unknown("a write past the end of an array left an item unwritten")


@paddle("create_array", "(DataType dtype) -> TensorArray")
def create_array(ctx: Context, dtype: DType | None) -> TensorArray:
    return TensorArray(dtype, ())


@paddle("create_array_like", "(TensorArray input, float val = 0.0) -> TensorArray")
def create_array_like(ctx: Context, input: TensorArray) -> TensorArray:
    if input.items is None:
        return input
    return TensorArray(input.dtype, [outline(item, lambda size: size) for item in input.items])


@paddle("assign_array", "(TensorArray x) -> TensorArray")
def assign_array(ctx: Context, x: TensorArray) -> TensorArray:
    return x


@paddle("array_length", "(TensorArray x)", takes_unknown=True)
def array_length(ctx: Context, x: TensorArray | Unknown) -> Tensor:
    return Tensor((1,), DType.INT64, [opened(ctx, x).length])


@paddle(
    "array_write",
    "(TensorArray array, Tensor x, Scalar(int) i) -> TensorArray(out) inplace: (array -> out)",
    takes_unknown=True,
)
def array_write(
    ctx: Context, array: TensorArray | Unknown, x: Tensor | Unknown, i: Dim
) -> TensorArray:
    ctx.require(i >= 0, "the position is not negative")
    array = opened(ctx, array)
    dtype = array.dtype or x.dtype
    if array.items is not None and isinstance(i, int) and i <= MAX_ITEMS:
        gap = [_UNWRITTEN] * (i - len(array.items))
        return listed(dtype, [*array.items[:i], *gap, x, *array.items[i + 1 :]])
    # An item in a gap cannot be read, so the element need not describe it.
    return TensorArray(dtype, None, maximum(array.length, i + 1), replaced_item(array, i, x))


@paddle("array_read", "(TensorArray array, Scalar(int) i)")
def array_read(ctx: Context, array: TensorArray, i: Dim) -> ShapeOrData:
    ctx.require((i >= 0) & (i < array.length), _INSIDE)
    return read(ctx, array, i)


@paddle(
    "array_pop",
    "(TensorArray array, int index = -1) -> TensorArray(array_out), Tensor(out)"
    " inplace: (array -> array_out)",
    traits=Trait.WRITES_OPERAND,
)
def array_pop(ctx: Context, array: TensorArray, index: int) -> tuple[TensorArray, ShapeOrData]:
    position = from_front(ctx, index, array.length, array.length - 1)
    return erased(array, position), read(ctx, array, position)


def _bound(bounds: Shape, length: Dim) -> Dim:
    if not bounds:
        raise ModelError("a slice of an array needs its bounds")
    return select(bounds[0] >= 0, bounds[0], maximum(bounds[0] + length, 0))


@paddle("slice_array_dense", "(TensorArray input, IntArray starts)")
def slice_array_dense(ctx: Context, input: TensorArray, starts: Shape) -> ShapeOrData:
    position = _bound(starts, input.length)
    ctx.require(position < input.length, _INSIDE)
    return read(ctx, input, position)


@paddle("slice_array", "(TensorArray input, IntArray starts, IntArray ends) -> TensorArray")
def slice_array(ctx: Context, input: TensorArray, starts: Shape, ends: Shape) -> TensorArray:
    start, end = _bound(starts, input.length), minimum(_bound(ends, input.length), input.length)
    end = select(eq(starts[0], -1) & eq(end, 0), start + 1, end)  # -1:0 is the last item
    ctx.require((end > start) & (start < input.length), "the slice has an item")
    if input.items is not None and isinstance(start, int) and isinstance(end, int):
        return TensorArray(input.dtype, input.items[start:end])
    return array_of(input.dtype, end - start, moved(element_of(input), POSITION + start))


@paddle("add_n_array", "(Value inputs) -> TensorArray")
def add_n_array(ctx: Context, inputs: ShapeOrData) -> TensorArray:
    """The sum item by item. An array that is too short for a position adds nothing to it."""
    parts = inputs.items if isinstance(inputs, TensorList) else ()
    arrays = [array for array in parts if isinstance(array, TensorArray)]
    if not arrays or len(arrays) < len(parts):
        raise ModelError(f"it adds a list of arrays, not {inputs!r}")
    dtype = arrays[0].dtype
    if all(array.items is not None for array in arrays):
        rows = [array.items or () for array in arrays]
        columns = [[row[i] for row in rows if i < len(row)] for i in range(max(map(len, rows)))]
        return TensorArray(dtype, [_sum(ctx, column) for column in columns])
    element = None
    for array in arrays:
        element = either(array.length > POSITION, element_of(array), element)
    return TensorArray(dtype, None, maximum(*[array.length for array in arrays]), element)


def _sum(ctx: Context, items: Sequence[ShapeOrData]) -> ShapeOrData:
    tensors = [item for item in items if isinstance(item, Tensor)]
    if len(tensors) < len(items):
        return next(item for item in items if not isinstance(item, Tensor))
    shape = tensors[0].shape
    for x in tensors:
        shape = same_shape(ctx, shape, x.shape, "the items that are added have one shape")
    return Tensor(shape, tensors[0].dtype)


@paddle(
    "tensor_to_array",
    "(TensorArray x, Tensor out_grad, int axis = 0, bool use_stack = false) -> TensorArray(x_grad)",
)
def tensor_to_array(ctx: Context, x: TensorArray) -> TensorArray:
    """The gradient of `array_to_tensor`: the joined tensor, cut into the shapes of x's items."""
    return create_array_like(ctx, x)

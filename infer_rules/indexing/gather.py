"""Gather: the slices of one axis that an index tensor names."""

from math import prod

from constraints import Cond, Dim, negate
from infer_rules import (
    Context,
    DType,
    Shape,
    Tensor,
    Trait,
    aten,
    axis_of,
    known,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.contents import is_small, stretched
from infer_rules.core.fitting import is_empty
from infer_rules.core.tallies import LastLayer
from infer_rules.indexing.positions import chosen, column_length, require_indices
from infer_rules.indexing.progression import Progression, as_progression, progression
from infer_rules.indexing.spans import from_front
from infer_rules.layout.elements import drawn_from, extremes_of


def _from_progression(x: Progression, index: Tensor, axis: int, shape: Shape) -> Tensor | None:
    size, step = x.shape[axis], x.steps[axis]
    if step == 0:
        steps = replaced(x.steps, axis, *[0] * index.rank)
        return progression(shape, x.dtype, x.first, steps, x.extremes)
    is_vector = all(other == 0 for other in replaced(x.steps, axis))
    if index.data and is_vector and is_small(shape) and len(index.data) == prod(shape):
        places = [from_front(size, i) if isinstance(i, Dim) else None for i in index.data]
        return Tensor(shape, x.dtype, [None if i is None else x.first + i * step for i in places])
    even = as_progression(index)
    if even and (index.numel == 1 or (even.extremes[0] >= 0) is True):
        start = from_front(size, even.first) if index.numel == 1 else even.first
        steps = replaced(x.steps, axis, *[own * step for own in even.steps])
        return progression(shape, x.dtype, x.first + start * step, steps)
    ends = extremes_of(index)
    if not (is_vector and ends and (ends[0] >= 0) is True and isinstance(step, int)):
        return None
    a, b = (x.first + end * step for end in ends)
    return Tensor(shape, x.dtype, None, (a, b) if step > 0 else (b, a))


def gathered(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """The index's shape takes the place of the axis."""
    shape = replaced(x.shape, axis, *index.shape)
    if not x.data or not is_small(shape) or not is_small(index.shape):
        even = as_progression(x) if index.data or index.extremes else None
        return (even and _from_progression(even, index, axis, shape)) or drawn_from(x, shape)
    positions = stretched(index, index.shape)
    if x.rank == 1:
        return Tensor(shape, x.dtype, [chosen(x.data, position) for position in positions])
    block, inner = prod(x.shape[axis:]), prod(x.shape[axis + 1 :])
    assert isinstance(block, int) and isinstance(inner, int)
    data = [
        chosen(x.data[first + i : first + block : inner], position)
        for first in range(0, len(x.data), block)
        for position in positions
        for i in range(inner)
    ]
    return Tensor(shape, x.dtype, data)


def _last_layer(x: Tensor, index: Tensor, axis: int, assumed: Cond = True) -> LastLayer | None:
    is_last = index.data in ((-1,), (x.shape[axis] - 1,))
    return LastLayer(axis, assumed) if is_last else None


@onnx("Gather", "(Tensor data, Tensor indices, int axis = 0)", traits=Trait.CHECKS_CONTENTS)
def onnx_gather(ctx: Context, data: Tensor, indices: Tensor, axis: int) -> Tensor:
    axis = axis_of(axis, data.rank)
    require_indices(ctx, indices, data.shape[axis])
    ctx.derivation = _last_layer(data, indices, axis)
    return gathered(data, indices, axis)


@paddle("gather", "(Tensor x, Tensor index, Scalar(int) axis = 0)", traits=Trait.CHECKS_CONTENTS)
def paddle_gather(ctx: Context, x: Tensor, index: Tensor, axis: Dim) -> Tensor:
    if index.rank != 1:  # Paddle then does not notice an axis before the first.
        ctx.assume(known(axis, "the axis") >= -x.rank, "the axis is in range")
    along = axis_of(axis, x.rank)
    if len(index.ranked(0, 1, 2)) == 2:
        count, width = index.shape
        ctx.require(width <= 1, "an index of rank 2 is one column")
        index = index.reshaped([count * width])
    require_indices(ctx, index, x.shape[along], unless=is_empty(x.shape))
    if along:
        # In a program the axis is an operand. Paddle shapes the result as for axis 0, and its
        # kernel corrects that only if it has elements to copy.
        has_elements = negate(is_empty((*x.shape, *index.shape)))
        ctx.assume(has_elements, "what is gathered along a later axis is not empty")
    # From an empty tensor, Paddle gathers elements that were never set.
    is_filled = x.shape[along] >= 1
    ctx.derivation = _last_layer(x, index, along, is_filled)
    result = gathered(x, index, along)
    if result.data or result.extremes:
        ctx.assume(is_filled | is_empty(result.shape), "what is gathered from is not empty")
    return result


@paddle("index_select", "(Tensor x, Tensor index, int axis = 0)", traits=Trait.CHECKS_CONTENTS)
def paddle_index_select(ctx: Context, x: Tensor, index: Tensor, axis: int) -> Tensor:
    axis = axis_of(axis, x.rank)
    count = column_length(ctx, index)
    require_indices(ctx, index, x.shape[axis], unless=is_empty(replaced(x.shape, axis)))
    ctx.derivation = _last_layer(x, index, axis)
    return gathered(x, index.reshaped([count]), axis)


@paddle("index_select_strided", "(Tensor x, int64_t index, int axis = 0)")
def paddle_index_select_strided(ctx: Context, x: Tensor, index: int, axis: int) -> Tensor:
    axis = axis_of(axis, x.rank)
    if index >= 0 and (x.shape[axis] > index) is True:
        return gathered(x, Tensor((), DType.INT64, [index]), axis)
    # Paddle neither checks this index nor counts it from the end, so it may read anything.
    return Tensor(replaced(x.shape, axis), x.dtype)


@aten(
    "select.int select_copy.int",
    "(Tensor self, int dim, Scalar(int) index)",
    traits=Trait.PURE | Trait.VIEW,
)
def aten_select(ctx: Context, self: Tensor, dim: int, index: Dim) -> Tensor:
    return onnx_gather(ctx, self, Tensor((), DType.INT64, [index]), dim)


@aten("index_select", "(Tensor self, int dim, Tensor index)", traits=Trait.CHECKS_CONTENTS)
def aten_index_select(ctx: Context, self: Tensor, dim: int, index: Tensor) -> Tensor:
    axis = axis_of(dim, max(self.rank, 1))
    index = index.reshaped([prod(index.ranked(0, 1))])
    if not self.shape:
        ctx.require_equal(index.numel, 1, "a scalar is selected once")
        require_indices(ctx, index, 1, least=0)
        return self
    require_indices(ctx, index, self.shape[axis], least=0)
    ctx.derivation = _last_layer(self, index, axis)
    return gathered(self, index, axis)


@aten("take", "(Tensor self, Tensor index)", traits=Trait.CHECKS_CONTENTS)
def aten_take(ctx: Context, self: Tensor, index: Tensor) -> Tensor:
    require_indices(ctx, index, self.numel)
    return gathered(self.reshaped([self.numel]), index, 0)

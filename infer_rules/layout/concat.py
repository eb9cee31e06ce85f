"""Concat and stack: join tensors along an old or a new axis."""

from collections.abc import Sequence
from math import prod

from constraints import Cond, Dim, all_of, eq, maximum, negate, select, total
from infer_rules import (
    Context,
    Item,
    ModelError,
    Shape,
    ShapeError,
    Tensor,
    Trait,
    aten,
    axis_of,
    onnx,
    paddle,
    replaced,
    same_shape,
)
from infer_rules.core.contents import is_small
from infer_rules.core.corners import is_often_zero
from infer_rules.core.fitting import are_same, is_empty, require_stretches
from infer_rules.core.tallies import Padded
from infer_rules.elementwise.promotion import aten_promoted
from infer_rules.indexing.coordinates import Coordinates
from infer_rules.layout.axes import marked
from infer_rules.layout.elements import extremes_of, joined_extremes, uniform_item
from infer_rules.layout.squeeze import at_least

_AGREE = "the joined tensors have the same size on every other axis"
_MAX_COMPARED = 4


def common_rank(parts: Sequence[Tensor]) -> int:
    if not parts:
        raise ModelError("it needs at least one tensor")
    first = parts[0].shape
    for part in parts:
        if len(part.shape) != len(first):
            raise ShapeError(f"it needs one rank, and has {list(first)} and {list(part.shape)}")
    return len(first)


def _joined_shape(ctx: Context, shapes: Sequence[Shape], axis: int) -> Shape:
    joined = list(shapes[0])
    for position, sizes in enumerate(zip(*shapes, strict=True)):
        if position == axis:
            joined[axis] = total(sizes)
        elif sizes.count(sizes[0]) < len(sizes):
            for size in dict.fromkeys(sizes):
                joined[position] = ctx.require_equal(joined[position], size, _AGREE)
    return tuple(joined)


def _joined(parts: Sequence[Tensor], shape: Shape, axis: int) -> Tensor:
    """The result, with what is known of its elements."""
    dtype = parts[0].dtype
    if any(part.dtype is not dtype for part in parts):
        return Tensor(shape, dtype)
    if not is_small(shape) or all(part.data is None for part in parts):
        extremes = _joined_extremes(parts, axis)
        if dtype.is_integer and 0 < axis == len(shape) - 1 and len(parts) <= _MAX_COMPARED:
            columns = tuple(map(extremes_of, parts))
            if any(columns) and all(part.shape[axis] == 1 for part in parts):
                return Coordinates(shape, dtype, extremes, columns)
        return Tensor(shape, dtype, None, extremes)
    rows, inner = prod(shape[:axis]), prod(shape[axis + 1 :])
    data: list[Item] = []
    for row in range(rows):
        for part in parts:
            length = part.shape[axis]
            if not isinstance(length, int):
                return Tensor(shape, dtype)
            run = length * inner
            data += part.data[row * run : (row + 1) * run] if part.data else [None] * run
    return Tensor(shape, dtype, data if len(data) == prod(shape) else None)


def _joined_extremes(parts: Sequence[Tensor], axis: int) -> tuple[Dim, Dim] | None:
    present: dict[tuple[Dim, Dim], Cond] = {}
    for part in parts:
        if part.shape[axis] != 0:
            if (extremes := extremes_of(part)) is None or len(present) > _MAX_COMPARED:
                return None
            present[extremes] = present.get(extremes, False) | (part.shape[axis] >= 1)
    return joined_extremes([(condition, extremes) for extremes, condition in present.items()])


def concatenated(ctx: Context, parts: Sequence[Tensor], axis: int) -> Tensor:
    """The parts have one rank, and the axis counts from the front."""
    if len(parts) == 1:
        return parts[0]
    return _joined(parts, _joined_shape(ctx, [part.shape for part in parts], axis), axis)


def _padding(parts: Sequence[Tensor], axis: int) -> Padded | None:
    """Joining an integer tensor or a mask with copies of one number pads it."""
    if parts[0].dtype.is_float or all(part.data for part in parts):
        return None
    values = [uniform_item(part) for part in parts]
    if values.count(None) != 1 or len(set(values)) != 2:
        return None
    place = values.index(None)
    return Padded(values[place - 1], place, axis if place == len(parts) - 1 else None)


def stacked(ctx: Context, parts: Sequence[Tensor], axis: int) -> Tensor:
    axis = axis_of(axis, common_rank(parts) + 1)
    shape = parts[0].shape
    for other in dict.fromkeys([part.shape for part in parts]):
        shape = same_shape(ctx, shape, other, "the stacked tensors have one shape")
    layer = (*shape[:axis], 1, *shape[axis:])
    layers = [part.reshaped(layer) for part in parts]
    return _joined(layers, replaced(layer, axis, len(parts)), axis)


@paddle("concat", "(Tensor[] x, Scalar(int) axis = 0)", traits=Trait.PURE)
def paddle_concat(ctx: Context, x: Sequence[Tensor], axis: Dim) -> Tensor:
    if isinstance(axis, int):
        axis = axis_of(axis, common_rank(x))
        ctx.derivation = _padding(x, axis)
        return concatenated(ctx, x, axis)
    shape = []
    for position, joins in enumerate(marked(ctx, (axis,), common_rank(x))):
        sizes = [part.shape[position] for part in x]
        ctx.require(joins | all_of(eq(size, sizes[0]) for size in sizes), _AGREE)
        shape.append(select(joins, total(sizes), sizes[0]))
    return Tensor(shape, x[0].dtype)


@paddle("stack", "(Tensor[] x, int axis = 0)", traits=Trait.PURE)
def paddle_stack(ctx: Context, x: Sequence[Tensor], axis: int) -> Tensor:
    return stacked(ctx, x, axis)


@onnx("Concat", "(Tensor[] inputs, int axis)", traits=Trait.PURE)
def onnx_concat(ctx: Context, inputs: Sequence[Tensor], axis: int) -> Tensor:
    axis = axis_of(axis, common_rank(inputs))
    rests = [part.shape[:axis] + part.shape[axis + 1 :] for part in inputs]
    if rests.count(rests[0]) == len(rests):
        if len(inputs) == 1:
            ctx.preserves_contents()
        ctx.derivation = _padding(inputs, axis)
        return concatenated(ctx, inputs, axis)
    # onnxruntime takes the other sizes from the first operand that has elements, and does not
    # look at those of an empty operand. The specification wants them all equal.
    filled = [part for part in inputs if 0 not in part.shape] or inputs[:1]
    # That an operand has elements is assumed only where usual inputs give it some.
    optional = [part for part in filled if any(map(is_often_zero, part.shape))]
    firm = [part for part in filled if not any(part is other for other in optional)]
    has_elements = all_of(negate(is_empty(part.shape)) for part in firm)
    try:
        shapes = [part.shape for part in firm] or [_first_filled(inputs)]
        shape = _joined_shape(ctx, shapes, axis)
    except ShapeError:
        ctx.assume(has_elements, f"{_AGREE}, even if one is empty")
        raise

    def fits(part: Tensor) -> Cond:
        return are_same(replaced(part.shape, axis), replaced(shape, axis))

    others_fit = all_of(is_empty(part.shape) | fits(part) for part in optional)
    ctx.require(others_fit, f"{_AGREE}, or one is empty")
    ctx.assume(
        all_of([*map(fits, firm), others_fit]) | has_elements, f"{_AGREE}, even if one is empty"
    )
    if firm and inputs[0] is not firm[0]:
        all_empty = all_of(is_empty(part.shape) for part in filled)
        ctx.assume(fits(inputs[0]) | negate(all_empty), f"{_AGREE}, if all are empty")
    length = total([part.shape[axis] for part in inputs])
    if optional or length != shape[axis]:
        return Tensor(replaced(shape, axis, length), inputs[0].dtype)
    return _joined(filled, shape, axis)


def _first_filled(parts: Sequence[Tensor]) -> Shape:
    """The shape of the first part that has elements, or of the first part if none has any."""
    shape = parts[0].shape
    for part in reversed(parts):
        empty = is_empty(part.shape)
        shape = tuple([select(empty, a, b) for a, b in zip(shape, part.shape, strict=True)])
    return shape


@aten("cat concat concatenate", "(Tensor[] tensors, int dim = 0)", traits=Trait.PURE)
def aten_cat(ctx: Context, tensors: Sequence[Tensor], dim: int) -> Tensor:
    """PyTorch passes over a tensor of shape [0], whatever the axis and the others' rank."""
    if not tensors:
        raise ModelError("it needs at least one tensor")
    rank = max(len(part.ranked_at_least(1)) for part in tensors)
    parts = aten_promoted(ctx, *tensors)
    if rank > 1 or dim not in (0, -1):
        for part in parts:
            if part.rank == 1:
                ctx.require(eq(part.shape[0], 0), "a vector that cannot be joined is empty")
        if rank == 1:
            return Tensor([0], parts[0].dtype)
        parts = [part for part in parts if part.rank > 1]
    axis = axis_of(dim, common_rank(parts))
    if parts == list(tensors):
        ctx.derivation = _padding(parts, axis)
    return concatenated(ctx, parts, axis)


@aten("stack _stack", "(Tensor[] tensors, int dim = 0)", traits=Trait.PURE)
def aten_stack(ctx: Context, tensors: Sequence[Tensor], dim: int) -> Tensor:
    common_rank(tensors)
    return stacked(ctx, aten_promoted(ctx, *tensors), dim)


def _cat_reshaped(ctx: Context, parts: Sequence[Tensor], axis: int) -> Tensor:
    joined = aten_cat(ctx, parts, axis)
    ctx.derivation = None  # it would speak of the parts, which are not the operands
    return joined


@aten("hstack", "(Tensor[] tensors)", traits=Trait.PURE)
def aten_hstack(ctx: Context, tensors: Sequence[Tensor]) -> Tensor:
    axis = int(any(x.rank > 1 for x in tensors[:1]))
    return _cat_reshaped(ctx, [at_least(1, x) for x in tensors], axis)


@aten("vstack row_stack", "(Tensor[] tensors)", traits=Trait.PURE)
def aten_vstack(ctx: Context, tensors: Sequence[Tensor]) -> Tensor:
    return _cat_reshaped(ctx, [at_least(2, x) for x in tensors], 0)


@aten("dstack", "(Tensor[] tensors)", traits=Trait.PURE)
def aten_dstack(ctx: Context, tensors: Sequence[Tensor]) -> Tensor:
    return _cat_reshaped(ctx, [at_least(3, x) for x in tensors], 2)


@aten("column_stack", "(Tensor[] tensors)", traits=Trait.PURE)
def aten_column_stack(ctx: Context, tensors: Sequence[Tensor]) -> Tensor:
    return _cat_reshaped(ctx, [x if x.rank > 1 else x.reshaped((x.numel, 1)) for x in tensors], 1)


@aten(
    "pad_sequence",
    "(Tensor[] sequences, bool batch_first = false, float padding_value = 0.0,"
    ' str padding_side = "right")',
    traits=Trait.PURE,
)
def aten_pad_sequence(ctx: Context, sequences: Sequence[Tensor], batch_first: bool) -> Tensor:
    """Each sequence is copied into a batch that is as long as the longest."""
    common_rank(sequences[:1])
    first = sequences[0]
    longest, step = maximum(*[x.ranked_at_least(1)[0] for x in sequences]), first.shape[1:]
    for x in sequences[1:]:
        require_stretches(
            ctx, x.shape, (x.shape[0], *step), "the sequences have steps of one shape"
        )
    count = len(sequences)
    return Tensor((count, longest, *step) if batch_first else (longest, count, *step), first.dtype)

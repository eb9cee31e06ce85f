"""Slice: evenly spaced elements along some axes."""

from collections.abc import Mapping, Sequence
from math import prod

from constraints import Dim, eq, ne, select
from infer_rules import (
    Context,
    Shape,
    ShapeError,
    Tensor,
    Trait,
    aten,
    axes_of,
    axis_of,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.contents import indices, is_small
from infer_rules.core.fitting import is_empty
from infer_rules.core.tallies import LastLayer
from infer_rules.elementwise.float_indices import FloatIndices
from infer_rules.indexing.positions import element, require_positions
from infer_rules.indexing.progression import as_progression, progression, shuffled
from infer_rules.indexing.spans import ENDLESS, INT32_MAX, Span, from_front
from infer_rules.layout.elements import drawn_from, uniform_item

INT64_MAX = 2**63 - 1


def sliced(ctx: Context, x: Tensor, spans: Mapping[int, Span], shape: Shape) -> Tensor:
    """The result of slicing, given its shape."""
    forward = all((span.step > 0) is True for span in spans.values())
    if forward:
        ctx.preserves_contents()
        if shape == x.shape:
            return x
    if x.data is None or not is_small(shape):
        return _unlisted(ctx, x, spans, shape)
    if len(shape) == 1 and spans and spans[0].step == 1 and isinstance(spans[0].start, int):
        run = x.data[spans[0].start :][: shape[0]]
        return Tensor(shape, x.dtype, run if len(run) == shape[0] else None)
    positions = [
        [spans[axis].position(i) if axis in spans else i for i in range(size)]
        for axis, size in enumerate(shape)
    ]
    data = [
        element(x, [along[i] for along, i in zip(positions, index, strict=True)])
        for index in indices(shape)
    ]
    return Tensor(shape, x.dtype, data)


def _unlisted(ctx: Context, x: Tensor, spans: Mapping[int, Span], shape: Shape) -> Tensor:
    """A slice whose elements cannot be listed. That of a progression is one too."""
    if isinstance(x, FloatIndices) and x.is_whole:
        return x.holding(sliced(ctx, x.known, spans, shape), shape)
    if (even := as_progression(x)) is None:
        return shuffled(x, shape) if shape == x.shape else drawn_from(x, shape)
    first, steps = even.first, list(even.steps)
    for axis, span in spans.items():
        if steps[axis] != 0:
            first += span.position(0) * steps[axis]
            steps[axis] *= span.step
    return progression(shape, x.dtype, first, steps, even.extremes if shape == x.shape else None)


def _last_layer(spans: Mapping[int, Span], dropped: Sequence[int] = ()) -> LastLayer | None:
    if len(spans) != 1:
        return None
    ((axis, (size, start, end, step, _)),) = spans.items()
    to_the_end = end == size or (isinstance(end, int) and end >= INT32_MAX) or axis in dropped
    return LastLayer(axis) if start in (-1, size - 1) and step == 1 and to_the_end else None


def _check_counts(axes: Sequence[Dim], *bounds: Sequence[Dim]) -> None:
    if any(len(given) != len(axes) for given in bounds):
        raise ShapeError(f"it requires a start, an end and a step for each of {len(axes)} axes")


def assume_from_front(ctx: Context, axes: Sequence[int]) -> None:
    """Paddle does not notice a negative axis, and then reads outside the shape."""
    ctx.assume(min(axes, default=0) >= 0, "the axes count from the front")


def paddle_spans(
    x: Tensor, axes: Sequence[int], starts: Shape, ends: Shape, steps: Shape
) -> dict[int, Span]:
    """If an axis stands twice, its last bounds count."""
    _check_counts(axes, starts, ends, steps)
    spans = {}
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        if not 0 <= axis < x.rank:
            raise ShapeError(f"axis {axis} is out of range for rank {x.rank}")
        spans[axis] = Span(x.shape[axis], start, end, step)
    return spans


def span_shape(ctx: Context, x: Tensor, spans: Mapping[int, Span]) -> Shape:
    shape = list(x.shape)
    for axis, span in spans.items():
        shape[axis] = span.length(ctx)
    return tuple(shape)


@paddle(
    "slice",
    "(Tensor input, int64_t[] axes, IntArray starts, IntArray ends, int64_t[] infer_flags = {},"
    " int64_t[] decrease_axis = {})",
    traits=Trait.PURE,
)
def paddle_slice(
    ctx: Context,
    input: Tensor,
    axes: tuple[int, ...],
    starts: Shape,
    ends: Shape,
    infer_flags: tuple[int, ...],
    decrease_axis: tuple[int, ...],
) -> Tensor:
    input.ranked_at_least(1)
    assume_from_front(ctx, axes)
    # It checks neither that a dropped axis exists nor, with a flag, that it is sliced.
    droppable = axes if -1 in infer_flags else range(input.rank)
    ctx.assume(all(axis in droppable for axis in decrease_axis), "each dropped axis is sliced")
    spans = paddle_spans(input, axes, starts, ends, (1,) * len(axes))
    ctx.derivation = _last_layer(spans, decrease_axis)
    if not decrease_axis:
        return sliced(ctx, input, spans, span_shape(ctx, input, spans))
    # `x[i]` with a run-time i is written `i:i + 1` and flagged, so that -1:0 is the last element.
    picks = {a for a, flag in zip(axes, infer_flags, strict=False) if flag == -1}
    picks &= set(decrease_axis)
    shape = list(span_shape(ctx, input, {a: s for a, s in spans.items() if a not in picks}))
    for axis in decrease_axis:
        if axis not in picks:
            ctx.require_equal(shape[axis], 1, "a dropped axis has size 1")
        shape[axis] = 1
    kept = tuple([dim for axis, dim in enumerate(shape) if axis not in decrease_axis])
    for axis in sorted(picks):
        span = spans[axis]
        if span.end - span.start == 1:
            # Out of range, the result has no memory, and its first reader fails.
            require_positions(ctx, [span.start], span.size, unless=is_empty(kept))
        elif prod(shape[:axis]) != 1:
            # Of a longer slice, Paddle keeps the first elements in memory, not the first layer.
            return Tensor(kept, input.dtype)
    return sliced(ctx, input, spans, tuple(shape)).reshaped(kept)


@paddle(
    "strided_slice",
    "(Tensor x, int[] axes, IntArray starts, IntArray ends, IntArray strides)",
    traits=Trait.PURE,
)
def paddle_strided_slice(
    ctx: Context, x: Tensor, axes: tuple[int, ...], starts: Shape, ends: Shape, strides: Shape
) -> Tensor:
    spans = paddle_spans(x, axes, starts, ends, strides)
    return sliced(ctx, x, spans, span_shape(ctx, x, spans))


def _onnx_span(ctx: Context, size: Dim, start: Dim, end: Dim, step: Dim) -> Span:
    """onnxruntime reads the greatest int32 or int64 as an open end, in either direction."""
    if end in (INT32_MAX, INT64_MAX):
        end = select(step > 0, INT64_MAX, -INT64_MAX)
    elif step != 1 and not isinstance(end, int):
        ctx.assume((step > 0) | (end < INT32_MAX), "the end of a backward slice fits in int32")
    return Span(size, start, end, step, sticky=True)


@onnx(
    "Slice",
    "(Tensor data, IntArray starts, IntArray ends, IntArray axes = none, IntArray steps = none)",
    traits=Trait.PURE,
)
def onnx_slice(
    ctx: Context, data: Tensor, starts: Shape, ends: Shape, axes: Shape | None, steps: Shape | None
) -> Tensor:
    sizes = data.ranked_at_least(1)
    axes = tuple(range(len(starts))) if axes is None else axes
    steps = (1,) * len(starts) if steps is None else steps
    _check_counts(axes, starts, ends, steps)
    bounds = list(zip(starts, ends, steps, strict=True))
    if not all(isinstance(axis, int) for axis in axes):
        return drawn_from(data, _along_any_axes(ctx, sizes, axes, bounds))
    spans = {
        axis: _onnx_span(ctx, sizes[axis], *bound)
        for axis, bound in zip(axes_of(axes, data.rank), bounds, strict=True)
    }
    ctx.derivation = _last_layer(spans)
    return sliced(ctx, data, spans, span_shape(ctx, data, spans))


def _along_any_axes(
    ctx: Context, sizes: Shape, axes: Shape, bounds: Sequence[tuple[Dim, Dim, Dim]]
) -> Shape:
    """The shape when the axes are known only at run time."""
    rank = len(sizes)
    ctx.require(len(axes) <= rank, "no axis stands twice")
    require_positions(ctx, axes, rank, "the axes are in range")
    shape = list(sizes)
    for number, (axis, bound) in enumerate(zip(axes, bounds, strict=True)):
        for earlier in axes[:number]:
            ctx.require(ne((axis - earlier) % rank, 0), "no axis stands twice")
        for i, size in enumerate(sizes):
            if (here := eq(axis, i) | eq(axis, i - rank)) is not False:
                shape[i] = select(here, _onnx_span(ctx, size, *bound).length(ctx), shape[i])
    return tuple(shape)


BOUNDS = "int dim = 0, Scalar(int) start = none, Scalar(int) end = none, Scalar(int) step = 1"


def aten_spans(
    ctx: Context, x: Tensor, dim: int, start: Dim | None, end: Dim | None, step: Dim
) -> dict[int, Span]:
    axis = axis_of(dim, x.rank)
    ctx.require(step >= 1, "the step is positive")
    bounds = 0 if start is None else start, ENDLESS if end is None else end
    return {axis: Span(x.shape[axis], *bounds, step)}


@aten("slice.Tensor slice_copy.Tensor", f"(Tensor self, {BOUNDS})", traits=Trait.PURE | Trait.VIEW)
def aten_slice(
    ctx: Context, self: Tensor, dim: int, start: Dim | None, end: Dim | None, step: Dim
) -> Tensor:
    spans = aten_spans(ctx, self, dim, start, end, step)
    ctx.derivation = _last_layer(spans)
    return sliced(ctx, self, spans, span_shape(ctx, self, spans))


@aten(
    "narrow narrow_copy",
    "(Tensor self, int dim, Scalar(int) start, Scalar(int) length)",
    traits=Trait.PURE | Trait.VIEW,
)
def aten_narrow(ctx: Context, self: Tensor, dim: int, start: Dim, length: Dim) -> Tensor:
    axis = axis_of(dim, self.rank)
    size = self.shape[axis]
    first = from_front(size, start)
    ctx.require(length >= 0, "the length is not negative")
    ctx.require((first >= 0) & (first + length <= size), "the part lies within the axis")
    spans = {axis: Span(size, first, first + length)}
    return sliced(ctx, self, spans, replaced(self.shape, axis, length))


@aten(
    "narrow.Tensor",
    "(Tensor self, int dim, Tensor start, Scalar(int) length)",
    traits=Trait.CHECKS_CONTENTS | Trait.VIEW,
)
def aten_narrow_at(ctx: Context, self: Tensor, dim: int, start: Tensor, length: Dim) -> Tensor:
    start.ranked(0)
    if isinstance(first := uniform_item(start), Dim):
        return aten_narrow(ctx, self, dim, first, length)
    return drawn_from(self, aten_narrow(ctx, self, dim, 0, length).shape)

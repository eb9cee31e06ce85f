"""Set value: `x[start:end:step] = values`."""

from collections.abc import Mapping, Sequence
from math import prod

from constraints import Cond, Dim, eq
from infer_rules import (
    Context,
    Item,
    Shape,
    Tensor,
    Trait,
    aten,
    axis_of,
    paddle,
    replaced,
    same_shape,
)
from infer_rules.core.contents import indices, is_small, stretched
from infer_rules.core.fitting import is_empty
from infer_rules.elementwise.cast import cast, scalar_as
from infer_rules.indexing.positions import offset_of, require_positions
from infer_rules.indexing.slice import (
    BOUNDS,
    assume_from_front,
    aten_spans,
    paddle_spans,
    span_shape,
)
from infer_rules.indexing.spans import Span, from_front

_BOUNDS = (
    "IntArray starts, IntArray ends, IntArray steps,"
    " int64_t[] axes, int64_t[] decrease_axes = {}, int64_t[] none_axes = {}"
)


def require_fit(ctx: Context, values: Shape, target: Shape, unless: Cond = False) -> None:
    """The values stretch to the target. They may have further leading axes of size 1."""
    padded = (1,) * (len(values) - len(target)) + target
    for size, room in zip(reversed(values), reversed(padded), strict=False):
        if size != 1 and size != room:
            ctx.require(unless | eq(size, 1) | eq(size, room), "the values fit the indexed part")


def _written(ctx: Context, x: Tensor, spans: Mapping[int, Span], values: Sequence[Item]) -> Tensor:
    part = span_shape(ctx, x, spans)
    if not is_small(x.shape) or not is_small(part) or prod(part) != len(values):
        return x.like()
    data = list(stretched(x, x.shape))
    for index, value in zip(indices(part), values, strict=True):
        place = [spans[axis].position(i) if axis in spans else i for axis, i in enumerate(index)]
        if (offset := offset_of(x.shape, place)) is None:
            return x.like()
        data[offset] = value
    return Tensor(x.shape, x.dtype, data)


@paddle("set_value_with_tensor", f"(Tensor x, Tensor values, {_BOUNDS}) inplace: (x -> out)")
def paddle_set_value_with_tensor(
    ctx: Context,
    x: Tensor,
    values: Tensor,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    axes: tuple[int, ...],
    decrease_axes: tuple[int, ...],
    none_axes: tuple[int, ...],
) -> Tensor:
    if (empty := is_empty(x.shape)) is True:
        return x.like()
    assume_from_front(ctx, axes)
    if max(axes, default=-1) >= x.rank or 0 in steps:
        ctx.require(empty, "the axes are in range, and no step is 0")
        return x.like()
    spans = paddle_spans(x, axes, starts, ends, steps)
    picks = [a for a in decrease_axes if a in spans and spans[a].end - spans[a].start == 1]
    part = span_shape(ctx, x, {a: s for a, s in spans.items() if a not in picks})
    target: list[Dim] = []
    for axis, size in enumerate(part):
        target += [1] * none_axes.count(axis)
        if axis not in decrease_axes:
            target.append(size)
        elif axis not in picks and (single := size <= 1) is not True:
            idle = is_empty(span_shape(ctx, x, spans))
            ctx.require(single | idle, "a dropped axis has size 1")
    target += [1 for axis in none_axes if axis >= x.rank]
    require_fit(ctx, values.shape, tuple(target), empty)
    shape = (1,) * values.rank + tuple(target)
    followed = (x.data or values.data) and values.dtype is x.dtype and len(spans) == len(axes)
    if not (followed and is_small(x.shape) and is_small(shape)):
        return x.like()
    return _written(ctx, x, spans, stretched(values, shape))


@paddle("set_value", f"(Tensor x, {_BOUNDS}, int64_t[] shape, Scalar[] values) inplace: (x -> out)")
def paddle_set_value(
    ctx: Context,
    x: Tensor,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    axes: tuple[int, ...],
    decrease_axes: tuple[int, ...],
    none_axes: tuple[int, ...],
    shape: tuple[int, ...],
    values: tuple[Item, ...],
) -> Tensor:
    given = Tensor(shape, x.dtype)
    if x.dtype.is_integer and given.numel == len(values):
        given = Tensor(shape, x.dtype, [scalar_as(ctx, value, x.dtype) for value in values])
    bounds = (starts, ends, steps, axes, decrease_axes, none_axes)
    return paddle_set_value_with_tensor(ctx, x, given, *bounds)


_FITS = "the source has the shape of the part that it replaces"


def _with_part(ctx: Context, x: Tensor, spans: Mapping[int, Span], src: Tensor) -> Tensor:
    if not ((x.data or src.data) and is_small(src.shape)):
        return x.like()
    return _written(ctx, x, spans, stretched(cast(ctx, src, x.dtype), src.shape))


@aten("slice_scatter", f"(Tensor self, Tensor src, {BOUNDS})", traits=Trait.PURE)
def aten_slice_scatter(
    ctx: Context, self: Tensor, src: Tensor, dim: int, start: Dim | None, end: Dim | None, step: Dim
) -> Tensor:
    spans = aten_spans(ctx, self, dim, start, end, step)
    part = span_shape(ctx, self, spans)
    same_shape(ctx, src.shape, part, _FITS)
    if src.shape == self.shape:  # every element is replaced
        return cast(ctx, src, self.dtype)
    return _with_part(ctx, self, spans, src)


@aten("select_scatter", "(Tensor self, Tensor src, int dim, Scalar(int) index)", traits=Trait.PURE)
def aten_select_scatter(ctx: Context, self: Tensor, src: Tensor, dim: int, index: Dim) -> Tensor:
    axis = axis_of(dim, self.rank)
    size = self.shape[axis]
    require_positions(ctx, [index], size)
    same_shape(ctx, src.shape, replaced(self.shape, axis), _FITS)
    at = from_front(size, index)
    return _with_part(ctx, self, {axis: Span(size, at, at + 1)}, src)

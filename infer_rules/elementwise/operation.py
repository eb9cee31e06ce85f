"""Applying a function to every element: the result's shape, contents and extremes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from constraints import Dim, maximum, minimum
from infer_rules import Context, DType, Item, Shape, Tensor, broadcast_shapes
from infer_rules.core.contents import is_small, stretched
from infer_rules.elementwise.float_indices import (
    FloatIndices,
    exact_where,
    from_integers,
    trial,
    whole_numbers,
)
from infer_rules.elementwise.integers import fitted, flag
from infer_rules.indexing.progression import Consecutive, spacing

Span: TypeAlias = tuple[Dim, Dim]


class Operation(NamedTuple):
    """What is known of a function of elements. A part that is left out gives unknown contents."""

    integers: Callable[..., Dim | None] | None = None  # of Dims, before they are fitted to a type
    floats: Callable[..., Item] | None = None  # of the context, the type and Reals
    spans: Callable[..., Span | None] | None = None  # of the operands' extremes
    pattern: Callable[..., Tensor | None] | None = None  # of the shape and the whole operands
    keeps_consecutive: bool = False  # operands without gaps give a result without gaps
    keeps_whole: bool = False  # on whole floats it gives what it gives on integers
    monotonic_in: int = 0  # it never changes direction in this many of its first operands


OPAQUE = Operation()


def applied(
    ctx: Context, operation: Operation, *operands: Tensor, dtype: DType | None = None
) -> Tensor:
    """The result over broadcast operands, by default of the first one's type."""
    first = operands[0]
    shape, followed, stretches = first.shape, operation is not OPAQUE, False
    for x in operands:
        followed = followed and x.dtype is first.dtype and is_followed(x)
        stretches = stretches or (x.shape != shape and x.shape != ())
    if stretches:
        shape = broadcast_shapes(ctx, *[x.shape for x in operands])
    if not followed:
        return first.like(dtype) if shape == first.shape else Tensor(shape, dtype or first.dtype)
    dtype = dtype or first.dtype
    data = _contents(ctx, operation, operands, shape, dtype)
    if data is not None:
        wanted = any(x.extremes for x in operands)
        return Tensor(shape, dtype, data, _extremes(ctx, operation, operands) if wanted else None)
    if first.dtype.is_float:
        found = _on_float_indices(ctx, operation, operands, shape) if dtype is first.dtype else None
        return found or Tensor(shape, dtype)
    return _on_integers(ctx, operation, operands, shape, dtype)


def is_followed(x: Tensor) -> bool:
    """Whether anything is known of the elements that arithmetic could use."""
    return bool(x.data or x.extremes) or type(x) is FloatIndices


def _on_integers(
    ctx: Context, operation: Operation, operands: Sequence[Tensor], shape: Shape, dtype: DType
) -> Tensor:
    """The result, where it has too many elements to list them."""
    patterned = any(type(x) is not Tensor for x in operands)
    if patterned and operation.pattern and (found := operation.pattern(shape, *operands)):
        fits = dtype is DType.BOOL or fitted_span(ctx, found.extremes, dtype)
        return found if fits else Tensor(shape, dtype)
    extremes = _extremes(ctx, operation, operands)
    gapless = patterned and extremes and operation.keeps_consecutive
    if gapless and all(x.numel == 1 or spacing(x) == 1 for x in operands):
        return Consecutive(shape, dtype, None, extremes)
    return Tensor(shape, dtype, None, extremes)


def _on_float_indices(
    ctx: Context, operation: Operation, operands: Sequence[Tensor], shape: Shape
) -> Tensor | None:
    large = [i for i, x in enumerate(operands) if type(x) is FloatIndices]
    if not large or any(len(x.data or ()) > 1 for x in operands):
        return None
    tried, dtype = trial(ctx), operands[0].dtype
    twins = [twin for x in operands if (twin := whole_numbers(tried, x))]
    if operation.keeps_whole and len(twins) == len(operands):
        result = applied(tried, operation, *twins)
        return from_integers(result, dtype, exact_where(tried, operands))
    if len(large) > 1 or large[0] >= operation.monotonic_in:
        return None
    pairs = [x.ends() if isinstance(x, FloatIndices) else x.reshaped(()) for x in operands]
    ends = applied(tried, operation, *pairs)
    exact = exact_where(tried, operands)
    if not ends.data or None in ends.data or exact is False:
        return None
    return FloatIndices(shape, dtype, ends, flag(exact))


def folded(ctx: Context, operation: Operation, operands: Sequence[Tensor]) -> Tensor:
    """The result of a binary operation over any number of operands."""
    if not all(map(is_followed, operands)):
        return applied(ctx, OPAQUE, *operands)
    result = operands[0]
    for x in operands[1:]:
        result = applied(ctx, operation, result, x)
    return result


def _contents(
    ctx: Context, operation: Operation, operands: Sequence[Tensor], shape: Shape, dtype: DType
) -> list[Item] | None:
    source = operands[0].dtype
    function = operation.floats if source.is_float else operation.integers
    if function is None or not is_small(shape) or not all(x.data for x in operands):
        return None
    rows = zip(*[stretched(x, shape) for x in operands], strict=True)
    if source.is_float:
        return [None if None in row else function(ctx, source, *row) for row in rows]
    results: list[Any] = [None if None in row else function(*row) for row in rows]
    return [None if result is None else fitted(ctx, result, dtype) for result in results]


def span_of(x: Tensor) -> Span | None:
    """The least and greatest element of an integer tensor."""
    if x.extremes or not x.dtype.is_integer or not x.data or None in x.data:
        return x.extremes
    items: list[Any] = list(dict.fromkeys(x.data))
    return (items[0], items[0]) if len(items) == 1 else (minimum(*items), maximum(*items))


def fitted_span(ctx: Context, span: Span | None, dtype: DType) -> Span | None:
    """Extremes that their type holds. Wrapping around would put other elements at the ends."""
    if span is None or not dtype.is_integer:
        return None
    return span if all(fitted(ctx, end, dtype) == end for end in span) else None


def _extremes(ctx: Context, operation: Operation, operands: Sequence[Tensor]) -> Span | None:
    if operation.spans is None:
        return None
    spans = [span_of(x) for x in operands]
    if None in spans:
        return None
    # The ends of two operands meet in one element only if they vary along different axes.
    varying = [
        axis
        for x, span in zip(operands, spans, strict=True)
        if span and span[0] != span[1]
        for axis, dim in enumerate(reversed(x.shape))
        if dim != 1
    ]
    if len(set(varying)) < len(varying):
        return None
    return fitted_span(ctx, operation.spans(*spans), operands[0].dtype)

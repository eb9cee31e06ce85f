"""Applying a function to every element: the result's shape, contents and extremes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from constraints import Dim, maximum, minimum
from infer_rules import Context, DType, Item, Shape, Tensor, broadcast_shapes
from infer_rules.core.contents import is_small, stretched
from infer_rules.elementwise.integers import fitted

Span: TypeAlias = tuple[Dim, Dim]


class Operation(NamedTuple):
    """What is known of a function of elements. A part that is left out gives unknown contents."""

    integers: Callable[..., Dim | None] | None = None  # of Dims, before they are fitted to a type
    floats: Callable[..., Item] | None = None  # of the context, the type and Reals
    spans: Callable[..., Span | None] | None = None  # of the operands' extremes


OPAQUE = Operation()


def applied(
    ctx: Context, operation: Operation, *operands: Tensor, dtype: DType | None = None
) -> Tensor:
    """The result over broadcast operands, by default of the first one's type."""
    first = operands[0]
    shape, followed, stretches = first.shape, operation is not OPAQUE, False
    for x in operands:
        followed = followed and x.dtype is first.dtype and bool(x.data or x.extremes)
        stretches = stretches or (x.shape != shape and x.shape != ())
    if stretches:
        shape = broadcast_shapes(ctx, *[x.shape for x in operands])
    if not followed:
        return first.like(dtype) if shape == first.shape else Tensor(shape, dtype or first.dtype)
    dtype = dtype or first.dtype
    data = _contents(ctx, operation, operands, shape, dtype)
    wanted = data is None or any(x.extremes for x in operands)
    return Tensor(shape, dtype, data, _extremes(ctx, operation, operands) if wanted else None)


def folded(ctx: Context, operation: Operation, operands: Sequence[Tensor]) -> Tensor:
    """The result of a binary operation over any number of operands."""
    if not all(x.data or x.extremes for x in operands):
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

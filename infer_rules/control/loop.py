"""Loops: Paddle's while, ONNX's Loop, and a plain one for other dialects."""

from __future__ import annotations

from constraints import Cond, Condition, Dim, eq, select
from infer_rules import DType, ModelError, Shape, ShapeOrData, Tensor, Trait, Unknown, onnx, paddle
from infer_rules.control.escaping import Escape
from infer_rules.control.flags import condition_in, number_in
from infer_rules.control.protocol import RegionContext, Results, over_regions
from infer_rules.control.repetition import Repetition
from infer_rules.core.contents import is_small
from infer_rules.core.context import Statement


@paddle(
    "while",
    "(Tensor cond, Tensor[] inputs = none) -> Tensor[](outputs)",
    takes_unknown=True,
    traits=Trait.WRITES_OPERAND,
)
@over_regions("body", kept_operands=1, kept_results=1)
def paddle_while(ctx: RegionContext) -> Results:
    enters = condition_in(ctx, ctx.operands[0] if ctx.operands else None)
    initial = ctx.given(1)
    ctx.check_result_count(ctx.regions[0].result_count - 1)
    ctx.check_result_count(len(initial))
    loop = Repetition(ctx, initial, enters, None, lambda trip, values: values)
    yield from loop.solve()
    return loop.finals


def _operands(ctx: RegionContext) -> tuple[list[ShapeOrData], Cond | None, Dim | None]:
    """The carried values, the condition to start and the most trips, of a loop that counts."""
    count, condition = [*ctx.operands, None, None][:2]
    initial = ctx.given(2) if len(ctx.operands) > 2 else []
    ctx.check_result_count(ctx.regions[0].result_count - 1)
    limit = None if count is None else number_in(ctx, count, "the trip count")
    enters = condition is None or condition_in(ctx, condition)
    if count is not None and limit is None and enters is not False:
        limit = ctx.fresh("limit", "the trip count that a loop is given", None)
    return initial, enters, limit


@over_regions("body", kept_operands=1, kept_results=1)
def plain_loop(ctx: RegionContext) -> Results:
    """The rule behind `define_loop`."""
    initial, enters, limit = _operands(ctx)
    ctx.check_result_count(len(initial))
    loop = Repetition(
        ctx, initial, enters, limit, lambda trip, values: [Tensor((), DType.INT64, [trip]), *values]
    )
    yield from loop.solve()
    return loop.finals


@onnx(
    "Loop",
    "(Tensor M = none, Tensor cond = none, Tensor[] v_initial = none) -> Tensor[](outputs)",
    takes_unknown=True,
)
@over_regions("body", kept_results=1)
def onnx_loop(ctx: RegionContext) -> Results:
    """onnxruntime heeds the body's condition even if the op has none."""
    initial, enters, limit = _operands(ctx)
    body = ctx.regions[0]
    if ctx.result_count < len(initial):
        raise ModelError(f"it carries {len(initial)} values, and has {ctx.result_count} results")
    # The body chooses between a scalar and a vector of one element.
    trip_shape, flag_shape = [
        (1,) if isinstance(x, Tensor) and x.rank else () for x in [*body.declared, None, None][:2]
    ]

    def arguments(trip: Dim, values: list[ShapeOrData]) -> list[ShapeOrData]:
        goes_on = Tensor(flag_shape, DType.BOOL, [1])
        return [Tensor(trip_shape, DType.INT64, [trip]), goes_on, *values]

    loop = Repetition(ctx, initial, enters, limit, arguments)
    yield from loop.solve()
    if loop.emitted is None:
        never = Unknown("a loop that makes no trip stacks a value that its body cannot compute")
        return [*loop.finals, *[never] * (ctx.result_count - len(initial))]
    escape = loop.escape("a size of the values that a loop stacks")
    stacked = enumerate(loop.emitted, len(initial))
    return [*loop.finals, *[_stacked(ctx, loop, index, x, escape) for index, x in stacked]]


def _stacked(
    ctx: RegionContext, loop: Repetition, index: int, x: ShapeOrData, escape: Escape
) -> ShapeOrData:
    """onnxruntime takes the first trip's shape, and compares only the numbers of elements."""
    if isinstance(x, Unknown):
        return x
    if not isinstance(x, Tensor):
        raise ModelError(f"it can only stack tensors, not {x!r}")
    first = escape(x.like().mapped(loop.on_trip(0)))
    assert isinstance(first, Tensor)
    if isinstance(same := eq(x.numel, first.numel), Condition):
        loop.on_every_trip(Statement(same, "the values that a loop stacks have one size"))
    if (layer := _layer_shape(ctx, index, first.shape, loop.trips)) is None:
        return Unknown("a loop that makes no trip stacks values of undeclared rank", x.dtype)
    shape = (loop.trips, *layer)
    if x.data is None or not is_small(shape):
        return Tensor(shape, x.dtype)
    rows = [x.mapped(loop.on_trip(trip)).data or () for trip in range(shape[0])]
    return escape(Tensor(shape, x.dtype, [item for row in rows for item in row]))


def _layer_shape(ctx: RegionContext, index: int, shape: Shape, trips: Dim) -> Shape | None:
    """With no trip, onnxruntime writes 0 for each size that it did not know before the run."""
    if (entered := trips >= 1) is True:
        return shape
    # A loop that was built is in no file, so its constant sizes are taken as declared.
    constants = tuple([size if isinstance(size, int) else None for size in shape])
    static = ctx.static_layers.get(index, constants)
    if static == shape or (static is None and not shape):
        return shape
    if static is not None and len(static) == len(shape) and (entered is False or ctx.exact):
        reason = "a size of what a loop stacks when it makes no trip"
        empty = [ctx.fresh("size", reason) if size is None else size for size in static]
        return tuple([select(entered, *pair) for pair in zip(shape, empty, strict=True)])
    if entered is False:
        return None
    ctx.assume(entered, "a loop that stacks values of undeclared size makes a trip")
    return shape

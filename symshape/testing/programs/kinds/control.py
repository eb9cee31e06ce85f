"""Branches, loops and scans, and Paddle's writes in place."""

from __future__ import annotations

from symshape.testing.programs.kinds.flags import flag
from symshape.testing.programs.recipes import Type, Value
from symshape.testing.programs.scope import SIZE, TENSOR, Scope, kind

COUNTER, GOING = Type("int64", 0), Type("bool", 0)


def changed_alike(s: Scope, x: Value) -> Value:
    """x after a few steps, at the rank that it had."""
    changed = s.changed(x, s.pick(1, 1, 2, 0))
    return changed if x.dtype == "sequence" else s.with_rank(changed, x.rank)


def trip_count(s: Scope) -> Value:
    given = [size for size in s.pools[SIZE] if size.name == "n"]
    if given and s.nesting > 1 and s.chance(0.6):
        return given[0]
    return s.length(3) if s.chance(0.6) else s.constant(s.pick(2, 1, 0, 3))


def _passed_through(s: Scope, x: Value) -> list[Value]:
    """The values that a region changes: x, and sometimes another."""
    pools = [pool for pool in s.pools.values() if pool]
    return [x, s.pick(*s.pick(*pools))] if s.chance(0.4) else [x]


def _first(s: Scope, results: list[Value]) -> Value:
    for result in results[1:]:
        s.kept(result)
    return results[0]


@kind(TENSOR, 4, has_regions=True)
@kind(SIZE, 0.5, has_regions=True)
def branch(s: Scope, x: Value) -> Value:
    condition, values = flag(s), _passed_through(s, x)
    first, second = (
        arm.body([changed_alike(arm, value) for value in values]) for arm in (s.inner(), s.inner())
    )
    types = [value.type for value in values]
    return _first(s, s.several("If cond", types, condition, then_branch=first, else_branch=second))


@kind(TENSOR, 4, has_regions=True)
@kind(SIZE, 0.5, has_regions=True)
def loop(s: Scope, x: Value) -> Value:
    """Its operands and its body are those of ONNX's Loop, in both formats."""
    values, limit = _passed_through(s, x), trip_count(s)
    enters = flag(s) if s.chance(0.2) else None
    inner = s.inner()
    trip, going = inner.argument(COUNTER), inner.argument(GOING)
    carried = [inner.argument(value.type) for value in values]
    results = [changed_alike(inner, value) for value in carried]
    if s.chance(0.25):
        going = flag(inner)
    elif s.onnx and s.chance(0.15):
        going = inner.op("Less", inner.op("Add", trip, 1), limit, type="bool")
        limit, enters = None, s.constant(True, "bool")  # type: ignore[assignment]
    stacked = [inner.any(s.pick(TENSOR, SIZE))] if s.onnx and s.chance(0.35) else []
    types = [value.type for value in values] + [Type(y.dtype, y.rank + 1) for y in stacked]
    body = inner.body([going, *results, *stacked])
    made = s.several("Loop while_loop", types, limit, enters, *values, body=body)
    if stacked and x.rank and s.chance(0.7):
        return s.cast(made[-1], "float32")
    return _first(s, made[: len(values)])


@kind(TENSOR, 0.5, only="onnx", has_regions=True)
def built_from_nothing(s: Scope, x: Value) -> Value:
    """Pieces joined to an empty placeholder, whose other sizes onnxruntime does not check."""
    axis = s.random.randrange(x.rank)
    start = s.ones([0 if place == axis else s.pick(1, 0, 2) for place in range(x.rank)])
    limit, inner = trip_count(s), s.inner()
    _, going, built = (inner.argument(each) for each in (COUNTER, GOING, x.type))
    parts = [built, x] if s.chance(0.7) else [x, built]
    body = inner.body([going, inner.concat(parts, axis)])
    return s.several("Loop", [x.type], limit, None, start, body=body)[0]


@kind(TENSOR, 1, only="onnx", has_regions=True)
def scan(s: Scope, x: Value) -> Value:
    x, state, inner = s.with_rank(x, max(x.rank, 2)), s.any(TENSOR), s.inner()
    carried, row = inner.argument(state.type), inner.argument(Type(x.dtype, x.rank - 1))
    stacked = inner.changed(row)
    made = s.several(
        "Scan",
        [state.type, Type(x.dtype, stacked.rank + 1)],
        state,
        x,
        body=inner.body([inner.op("Relu", carried), stacked]),
        num_scan_inputs=1,
        scan_input_axes=[s.random.randint(-x.rank, x.rank - 1)],
        scan_output_axes=[s.random.randint(-stacked.rank - 1, stacked.rank)],
        scan_input_directions=[s.pick(0, 1)],
    )
    return made[1]


@kind(SIZE, 0.7, only="paddle")
def written_in_place(s: Scope, n: Value) -> Value:
    """The result of the write is not read, so only the order of the ops tells of it."""
    cell = s.op("assign", n)
    writer = s.inner() if s.nesting and s.chance(0.5) else s
    match s.pick("increment", "assign", "add"):
        case "increment":
            writer.op("increment", cell)
        case "assign":
            writer.op("assign", writer.plain_size(), cell)
        case _:
            writer.op("_C_ops.add_", cell, writer.plain_size())
    if writer is not s:
        s.several("cond", [], flag(s), then_branch=writer.body([]), else_branch=s.inner().body([]))
    return cell

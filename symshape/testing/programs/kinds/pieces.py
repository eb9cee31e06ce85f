"""Loops that build a tensor piece by piece."""

from __future__ import annotations

from symshape.testing.programs.kinds.control import COUNTER, GOING
from symshape.testing.programs.recipes import Type, Value
from symshape.testing.programs.scope import END, TENSOR, Scope, kind


@kind(TENSOR, 1.5, has_regions=True)
def joined_from_chunks(s: Scope, x: Value) -> Value:
    """The last chunk may be shorter, and chunks may overlap or leave gaps."""
    axis = s.axis(x)
    stride = s.length(3) if s.chance(0.3) else s.constant(s.pick(2, 3, 1))
    width = s.constant(s.pick(1, 2, 3)) if s.chance(0.3) else stride
    raised = s.op("Add add", s.size_of(x, axis), s.op("Sub subtract", stride, s.constant(1)))
    trips = s.length(4) if s.chance(0.3) else s.op("Div floor_divide", raised, stride)
    inner = s.inner()
    trip, going, done = map(inner.argument, (COUNTER, GOING, x.type))
    start = inner.op("Mul multiply", trip, stride)
    chunk = inner.sliced(x, axis, start, inner.op("Add add", start, width))
    if s.chance(0.3):
        chunk = inner.sliced(chunk, axis, s.pick(0, 1), END, s.pick(1, 2))
    body = inner.body([going, inner.concat([done, chunk], axis)])
    first = s.sliced(x, axis, 0, s.pick(0, 1) if s.onnx else 1)
    return s.several("Loop while_loop", [x.type], trips, None, first, body=body)[0]


@kind(TENSOR, 1, only="onnx", has_regions=True)
def rows_repeated(s: Scope, x: Value) -> Value:
    """`repeat_interleave`, as PyTorch exports it."""
    if s.chance(0.3):
        counts = [s.size_or(1, 2, 0) for _ in range(s.pick(1, 2, 3))]
        repeats = s.op("Identity", counts, rank=1, type="int64")
    else:
        repeats = s.op("Expand", [s.length(3)], [s.size_of(x, 0)], rank=1)
    length = s.size_of(repeats, 0)
    ones = s.op("Expand", [1], [length], rank=1) if s.chance(0.7) else None
    counted, rows = (s.op("SplitToSequence", each, ones, type="sequence") for each in (repeats, x))
    inner, blocks = s.inner(), Type("sequence", x.rank)
    trip, going, done = map(inner.argument, (COUNTER, GOING, blocks))
    count = inner.op("SequenceAt", counted, trip, type="int64")
    row = inner.op("SequenceAt", rows, trip, type="float32")
    target = inner.op("Concat", count, [1] * (x.rank - 1), axis=0) if x.rank > 1 else count
    body = inner.body([going, inner.op("SequenceInsert", done, inner.op("Expand", row, target))])
    nothing = s.op("SequenceEmpty", rank=x.rank, type="sequence")
    (every,) = s.several("Loop", [blocks], length, None, nothing, body=body)
    return s.op("ConcatFromSequence", every, axis=0, type="float32")

"""ONNX's sequences, and Paddle's tensor arrays."""

from __future__ import annotations

from symshape.testing.programs.kinds.control import COUNTER, GOING, changed_alike, trip_count
from symshape.testing.programs.recipes import Type, Value
from symshape.testing.programs.scope import SEQUENCE, SIZE, TENSOR, Scope, kind

# A sequence has the rank of its items.


def _item(s: Scope, rank: int) -> Value:
    return s.with_rank(s.any(TENSOR), rank)


@kind(TENSOR, 2.5, only="onnx")
def through_a_sequence(s: Scope, x: Value) -> Value:
    axis = s.axis(x)
    if s.chance(0.5):
        chunk = s.pick(None, 2, s.length(3))
        items = s.op("SplitToSequence", x, chunk, axis=axis, type="sequence")
    else:
        items = s.op("SequenceConstruct", *[x] * s.pick(1, 2), type="sequence")
    items = s.changed(s.kept(items), s.pick(1, 0, 2))
    if s.chance(0.4):
        return s.op("SequenceAt", items, s.size_or(0, -1), type="float32")
    stacks = s.pick(0, 0, 1)
    rank = x.rank + stacks
    return s.op("ConcatFromSequence", items, axis=axis, new_axis=stacks, rank=rank, type="float32")


@kind(SEQUENCE, 2)
def inserted(s: Scope, items: Value) -> Value:
    return s.op("SequenceInsert", items, _item(s, items.rank), s.pick(None, None, 0, -1, 1))


@kind(SEQUENCE)
def erased(s: Scope, items: Value) -> Value:
    return s.op("SequenceErase", items, s.pick(None, 0, -1))


@kind(SEQUENCE, has_regions=True)
def mapped(s: Scope, items: Value) -> Value:
    inner = s.inner()
    item = inner.argument(Type("float32", items.rank))
    return s.op("SequenceMap", items, body=inner.body([changed_alike(inner, item)]))


@kind(SEQUENCE, 2, has_regions=True)
def appended_in_a_loop(s: Scope, items: Value) -> Value:
    limit, inner = trip_count(s), s.inner()
    if s.chance(0.5):
        items = s.op("SequenceEmpty", rank=items.rank, type="sequence")
    _, going, carried = map(inner.argument, (COUNTER, GOING, items.type))
    longer = inner.op("SequenceInsert", carried, changed_alike(inner, _item(inner, items.rank)))
    return s.several("Loop", [items.type], limit, None, items, body=inner.body([going, longer]))[0]


@kind(SIZE, 2, only="onnx")
def sequence_length(s: Scope, n: Value) -> Value | None:
    if not s.pools[SEQUENCE]:
        return None
    return s.op("SequenceLength", s.any(SEQUENCE), rank=0, type="int64")


@kind(TENSOR, 1.5, only="paddle", has_regions=True)
def through_an_array(s: Scope, x: Value) -> Value:
    array = s.op("tensor.create_array", "float32", [x], type="sequence")
    limit, inner = trip_count(s), s.inner()
    inner.argument(COUNTER)
    going, item = inner.argument(GOING), changed_alike(inner, x)
    inner.op(
        "tensor.array_write", item, inner.op("tensor.array_length", array, type="int64"), array
    )
    s.several("while_loop", [], limit, None, body=inner.body([going]))
    if s.chance(0.5):
        position = s.op("full", [1], s.pick(0, 1), "int64", rank=1)
        return s.op("tensor.array_read", array, position, type="float32")
    stacks = s.chance(0.5)
    types = [Type("float32", x.rank + stacks), Type("int32", 1)]
    return s.several("_C_ops.array_to_tensor", types, array, 0, stacks)[0]

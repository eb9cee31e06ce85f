"""Squeezes whose rank depends on a size, and the ops that settle it or do without it."""

from __future__ import annotations

from symshape.testing.programs.kinds.flags import flag
from symshape.testing.programs.recipes import Type, Value
from symshape.testing.programs.scope import TENSOR, Scope, kind

# A value of either rank is never offered to other kinds. Its recipe gives it the lower rank.


def _perhaps_squeezed(s: Scope, x: Value, axis: int) -> Value:
    if not s.onnx:
        return s.op("squeeze", x, [axis], rank=x.rank - 1)
    if not s.nesting or s.chance(0.2):
        return s.op("Squeeze", x, rank=x.rank - 1)
    drop, keep = s.inner(), s.inner()
    if s.chance(0.2):
        condition, lower = flag(s), drop.reduced("ReduceSum", x, [axis])
    else:
        condition = s.op("Equal", s.size_of(x, axis), 1, type="bool")
        lower = drop.op("Squeeze", x, [axis], rank=x.rank - 1)
    arms = {"then_branch": drop.body([lower]), "else_branch": keep.body([x])}
    return s.several("If", [Type(x.dtype, x.rank - 1)], condition, **arms)[0]


def _at_any_rank(s: Scope, x: Value, source: Value) -> Value:
    match s.pick("relu", "add", "unsqueeze", "sum", "slice", "join"):
        case "add":
            return s.op("Add add", x, _perhaps_squeezed(s, source, s.axis(source)))
        case "unsqueeze":
            return s.unsqueezed(x, s.pick(0, -1))
        case "sum":
            return s.reduced("ReduceSum sum", x, [s.pick(0, -1)], keep=True)
        case "slice":
            return s.sliced(x, 0, 0, s.size_or(1, 2))
        case "join":
            return s.concat([x, x], s.pick(0, -1))
    return s.op("Relu nn.functional.relu", x)


@kind(TENSOR, 3)
def through_either_rank(s: Scope, x: Value) -> Value:
    source = s.with_rank(x, max(x.rank, 2))
    axis = s.axis(source)
    if s.chance(0.5):  # so that usual inputs meet both ranks
        source = s.sliced(source, axis, 0, s.length(2))
    x = _perhaps_squeezed(s, source, axis)
    for _ in range(s.pick(0, 1, 2)):
        x = _at_any_rank(s, x, source)
    match s.pick("flatten", "rows", "count", "size", "transpose", "mask"):
        case "flatten":
            return s.op("Reshape reshape", x, [-1], rank=1)
        case "rows":
            return s.op("Reshape reshape", x, [0, -1], rank=2)
        case "count":
            return s.ones([s.op("Size numel", x, rank=0, type="int64")])
        case "size":
            return s.ones([s.size_of(x, s.pick(0, -1))])
        case "mask":
            return s.cast(s.op("NonZero nonzero", x, rank=2, type="int64"), "float32")
    rank = x.rank + (s.pick(0, 1) if s.onnx else 0)  # Paddle builds only for the lower rank.
    return s.op("Transpose transpose", x, rank=rank, perm=s.random.sample(range(rank), rank))

"""The shortest spelling of the shape that an ONNX Reshape or Expand is given."""

from __future__ import annotations

from collections.abc import Sequence

from symshape import Dim, Op
from symshape.passes.knowledge import Knowledge
from symshape.passes.ops import WITH_TARGET


def shortest_target(op: Op, target: Sequence[Dim], known: Knowledge) -> Sequence[Dim]:
    """A target with more constants, that the op reads in the same way on every input."""
    x = known.tensor(op.operands[0])
    if x is None or op.name not in WITH_TARGET:
        return target
    entries = list(target)
    if op.name == "onnx.Expand":
        for axis in range(-min(x.rank, len(target)), 0):
            if known.is_same(x.shape[axis], target[axis], op):
                entries[axis] = 1
        return entries
    copies_at_zero = not op.attributes.get("allowzero")
    for axis, (size, entry) in enumerate(zip(x.shape, target, strict=False)):
        if copies_at_zero and not isinstance(entry, int) and known.is_same(size, entry, op):
            entries[axis] = 0
    computed = [axis for axis, entry in enumerate(entries) if not isinstance(entry, int)]
    # A -1 would make any count of elements fit, so the op must be sure to succeed.
    is_sure = len(computed) == 1 and known.is_removable(op)
    if is_sure and all(known.proves(entry >= 1, op) for entry in target):
        entries[computed[0]] = -1
    return entries

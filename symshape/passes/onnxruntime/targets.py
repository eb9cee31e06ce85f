"""Replace computed sizes in the target shape of a Reshape or an Expand by constants.

For an operand of shape `[batch, seq, 64]`, the target `[batch, seq, 8, 8]` can be `[0, 0, 8, 8]`,
which takes no op to compute.
"""

from __future__ import annotations

from collections.abc import Sequence

from symshape import Dim, Op
from symshape.passes.facts import Facts


def shortest_target(op: Op, target: Sequence[Dim], facts: Facts) -> Sequence[Dim]:
    """A target with more constants, which gives the same result on every input."""
    x = facts.tensor(op.operands[0])
    if x is None or op.name not in ("onnx.Reshape", "onnx.Expand"):
        return target
    entries = list(target)
    if op.name == "onnx.Expand":
        for axis in range(-min(x.rank, len(target)), 0):
            if facts.is_same(x.shape[axis], target[axis], op):
                entries[axis] = 1
        return entries
    copies_at_zero = not op.attributes.get("allowzero")
    for axis, (size, entry) in enumerate(zip(x.shape, target, strict=False)):
        if copies_at_zero and not isinstance(entry, int) and facts.is_same(size, entry, op):
            entries[axis] = 0
    computed = [axis for axis, entry in enumerate(entries) if not isinstance(entry, int)]
    # A -1 would make any count of elements fit, so the op must be sure to succeed.
    is_sure = len(computed) == 1 and facts.is_removable(op)
    if is_sure and all(facts.proves(entry >= 1, op) for entry in target):
        entries[computed[0]] = -1
    return entries

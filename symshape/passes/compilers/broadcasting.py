"""Give an op's operands the sizes of its result, where the two are different formulas.

A compiler cannot tell that `(h + 3)//4` equals `2*((h + 7)//8)` on every valid input. Nor does it
broadcast a size that turns out to be 1 only at run time.
"""

from __future__ import annotations

from collections.abc import Iterator

from symshape import Dim, DType, Op, Tensor, Value, eq
from symshape.passes.compilers.size_builder import CompilerSizeBuilder, with_size
from symshape.passes.compilers.weaknesses import Remedy
from symshape.passes.facts import Facts

BROADCASTING = (
    "Add Sub Mul Div Mod Pow Min Max Sum Mean PRelu Where And Or Xor Equal Less LessOrEqual Greater"
    " GreaterOrEqual BitShift BitwiseAnd BitwiseOr BitwiseXor MatMul Expand"
)


def _mismatches(op: Op, facts: Facts) -> Iterator[tuple[int, int, Dim, Dim]]:
    """Each operand and axis whose size is not the result's formula, with both sizes."""
    y = facts.tensor(op.results[0])
    operands = [
        facts.tensor(value) for value in op.operands[: 1 if op.name == "onnx.Expand" else None]
    ]
    is_product, is_joined = op.name == "onnx.MatMul", op.name == "onnx.Concat"
    if y is None or (is_product and not all(x and x.rank > 1 for x in operands)):
        return
    for index, x in enumerate(operands):
        if x is None or x.shape == y.shape or (is_joined and x.rank != y.rank):
            continue
        for axis, (size, wanted) in enumerate(zip(x.shape, y.shape[-x.rank :], strict=False)):
            if is_joined:
                is_free = axis == op.attributes.get("axis", 1) % y.rank
            else:
                is_free = size == 1 or (is_product and axis >= x.rank - 2)
            if size != wanted and not is_free:
                yield index, axis, size, wanted


def has_mismatch(op: Op, facts: Facts) -> bool:
    return any(_mismatches(op, facts))


def may_broadcast_late(op: Op, facts: Facts) -> bool:
    """Whether only the run tells if an axis is broadcast."""
    return not all(
        facts.proves(eq(size, wanted), op) for *_, size, wanted in _mismatches(op, facts)
    )


def _aligned(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    operands = [value for value in op.operands if value]
    changed: dict[int, Tensor] = {}
    for index, axis, size, wanted in _mismatches(op, facts):
        x = changed.get(index) or facts.tensor(operands[index])
        if x is None or not sizes.can_compute([*x.shape, wanted], op):
            return None
        changed[index] = Tensor(with_size(x.shape, axis, wanted), x.dtype)
        if op.name != "onnx.Concat" and not facts.proves(eq(size, wanted), op):
            step = sizes.ops.cast(sizes.op("Greater", *map(sizes.tensor, (size, 1))), DType.INT64)
            indices = sizes.op("Mul", sizes.positions(wanted), step)
            operands[index] = sizes.op("Gather", operands[index], indices, axis=axis)
    for index, x in changed.items():
        operands[index] = sizes.pinned(operands[index], x.shape)
        facts.describe(operands[index], x)
    return [sizes.copy_of(op, operands)]


ALIGN = Remedy(_aligned, "operands aligned")

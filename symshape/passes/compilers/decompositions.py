"""Ops written out in simpler ones, as their specifications define them."""

from __future__ import annotations

from typing import Any

from symshape import DType, Op, Value
from symshape.passes.compilers.size_builder import CompilerSizeBuilder
from symshape.passes.compilers.weaknesses import Remedy
from symshape.passes.facts import Facts


def _instance_norm(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    if (x := facts.tensor(op.operands[0])) is None:
        return None
    make, cast = sizes.op, sizes.ops.cast
    wide = DType.FLOAT64 if x.dtype is DType.FLOAT64 else DType.FLOAT32  # Halves would overflow.
    data, *affine = [v if x.dtype is wide else cast(v, wide) for v in op.operands if v]
    scale, bias = [sizes.ops.unsqueezed(value, range(1, x.rank - 1)) for value in affine]
    axes = tuple(range(2, x.rank))
    centred = make("Sub", data, make("ReduceMean", data, axes=axes))
    variance = make("ReduceMean", make("Mul", centred, centred), axes=axes)
    epsilon = sizes.ops.constant([op.attributes.get("epsilon", 1e-5)], [], wide)
    normal = make("Div", centred, make("Sqrt", make("Add", variance, epsilon)))
    result = make("Add", make("Mul", normal, scale), bias)
    return [result if x.dtype is wide else cast(result, x.dtype)]


def _moved_blocks(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    """DepthToSpace or SpaceToDepth: split into six axes, reorder them, and merge them again."""
    data, y = op.operands[0], facts.tensor(op.results[0])
    x = facts.tensor(data)
    if not (data and x and y):
        return None
    is_to_space = op.name == "onnx.DepthToSpace"
    deep, wide = (x, y) if is_to_space else (y, x)
    block: Any = op.attributes["blocksize"]
    lengths = dict(zip("nchwij", (*wide.shape[:2], *deep.shape[2:], block, block), strict=True))
    if not sizes.can_compute([*lengths.values(), *y.shape], op):
        return None
    in_depth = "ncijhw" if op.attributes.get("mode") == "CRD" else "nijchw"
    old, new = (in_depth, "nchiwj") if is_to_space else ("nchiwj", in_depth)
    split = sizes.reshaped(data, x.shape, [lengths[axis] for axis in old])
    moved = sizes.op("Transpose", split, perm=tuple(map(old.index, new)))
    return [sizes.reshaped(moved, [lengths[axis] for axis in new], y.shape)]


def has_lone_vector(op: Op, facts: Facts) -> bool:
    """Whether a MatMul takes a vector and a stack of matrices."""
    ranks = [x.rank for x in map(facts.tensor, op.operands) if x]
    return len(ranks) == 2 and min(ranks) == 1 and max(ranks) > 2


def _matrix_product(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    a, b = filter(None, op.operands)
    is_row = getattr(facts.tensor(a), "rank", None) == 1
    matrices = (sizes.ops.unsqueezed(a), b) if is_row else (a, sizes.ops.unsqueezed(b, [1]))
    return [sizes.op("Squeeze", sizes.op("MatMul", *matrices), axes=(-2 if is_row else -1,))]


VECTOR_AS_MATRIX = Remedy(_matrix_product, "vectors made matrices")
SPELL_INSTANCE_NORM = Remedy(_instance_norm, "norms written out")
SPELL_BLOCK_MOVE = Remedy(_moved_blocks, "block moves written out")

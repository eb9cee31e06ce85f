"""The target for IREE 3.14, whose importer reads ranks and constant sizes from annotations."""

from __future__ import annotations

from collections.abc import Sequence

from symshape import Dim, Op, Value, decompose
from symshape.passes.compilers import (
    broadcasting,
    decompositions,
    padding,
    resizing,
    sampling,
    slicing,
    windows,
)
from symshape.passes.compilers.compiler import Compiler
from symshape.passes.compilers.size_builder import CompilerSizeBuilder
from symshape.passes.compilers.weaknesses import (
    Weakness,
    always,
    gives_indices,
    has_computed_operand,
    has_varying_shape,
)
from symshape.passes.facts import Facts
from symshape.passes.size_builder import Number


def _outline(shape: Sequence[Dim]) -> list[Dim]:
    """The sizes that vary, with the product of the constants before, between and after them."""
    outline: list[Dim] = [1]
    for size in shape:
        outline[-1:] = [outline[-1] * size] if isinstance(size, int) else [outline[-1], size, 1]
    return outline


class IreeSizeBuilder(CompilerSizeBuilder):
    def excess(self, a: Number, b: Number) -> Value:
        difference, zero = self.ops.arithmetic("sub", a, b), self.scalar(0)
        return self.op("Where", self.op("Less", difference, zero), zero, difference)

    def needs_flattening(self, old: Sequence[Dim], new: Sequence[Dim]) -> bool:
        """IREE guesses which axes a reshape merges, and may miss if they are not constant."""
        return _outline(old) != _outline(new)

    def pinned(self, value: Value, shape: Sequence[Dim]) -> Value:
        return value  # The annotations say it.


def _is_hard_pad(op: Op, facts: Facts) -> bool:
    mode = op.attributes.get("mode", "constant")
    repeats_badly = mode != "edge" or has_computed_operand(op, facts)
    return (mode != "constant" and repeats_badly) or padding.may_crop(op, facts)


def _is_hard_transposed(op: Op, facts: Facts) -> bool:
    return op.attributes.get("group", 1) != 1 or windows.pads_to_same_size(op, facts)


def _has_computed_batch(op: Op, facts: Facts) -> bool:
    x, axis = facts.tensor(op.operands[0]), 0 if op.attributes.get("layout") else 1
    return x is not None and decompose(x.shape[axis])[0] not in ("constant", "symbol")


IREE = Compiler(
    "IREE",
    IreeSizeBuilder,
    [
        Weakness(
            broadcasting.BROADCASTING,
            broadcasting.may_broadcast_late,
            "a size that is 1 only at run time is not broadcast",
            broadcasting.ALIGN,
        ),
        Weakness("Pad", _is_hard_pad, "it crops, or repeats elements", padding.UNROLL_PAD),
        Weakness(
            "MaxPool AveragePool LpPool",
            windows.pads_to_same_size,
            "auto_pad gives wrong numbers unless the sizes are constant",
            windows.PAD_FIRST,
        ),
        Weakness(
            "Resize",
            lambda op, facts: has_varying_shape(op, facts) or resizing.is_unusual(op, facts),
            "its sizes vary, or its settings are unusual",
            resizing.UNROLL_RESIZE,
        ),
        Weakness(
            "InstanceNormalization",
            has_varying_shape,
            "it gives wrong numbers unless the sizes are constant",
            decompositions.SPELL_INSTANCE_NORM,
        ),
        Weakness(
            "DepthToSpace SpaceToDepth",
            always,
            "it mixes up channels, or does not compile",
            decompositions.SPELL_BLOCK_MOVE,
        ),
        Weakness(
            "MatMul",
            decompositions.has_lone_vector,
            "it multiplies a stack by a vector",
            decompositions.VECTOR_AS_MATRIX,
        ),
        Weakness(
            "AveragePool",
            windows.counts_overhang,
            "the last window's divisor is wrong",
            windows.PAD_AVERAGE,
        ),
        Weakness(
            "ConvTranspose",
            _is_hard_transposed,
            "it has groups, or auto_pad on sizes that vary",
            windows.AS_CONVOLUTION,
        ),
        Weakness("GridSample", always, "it may give wrong numbers", sampling.GATHER_SAMPLES),
        Weakness(
            "SequenceAt",
            lambda op, facts: bool(slicing.split_behind(op)),
            "the split before it does not compile",
            slicing.SLICE_PIECE,
        ),
        Weakness("MaxPool", gives_indices, "its indices are wrong"),
        Weakness("LSTM", _has_computed_batch, "it gives wrong numbers if its batch is computed"),
        Weakness("GRU", has_varying_shape, "it needs constant sizes"),
        Weakness("Attention RMSNormalization", always, "the importer does not have this op"),
    ],
    reads_annotations=True,
)

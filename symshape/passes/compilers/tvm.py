"""The target for TVM 0.27, whose importer reads no annotation and infers every shape itself."""

from __future__ import annotations

from symshape import Op
from symshape.passes.compilers import broadcasting, padding, resizing, slicing, windows
from symshape.passes.compilers.compiler import Compiler
from symshape.passes.compilers.size_builder import varies
from symshape.passes.compilers.tvm_sizes import TvmSizeBuilder, cast_sizes, pin_shapes
from symshape.passes.compilers.weaknesses import (
    Weakness,
    always,
    gives_indices,
    has_computed_operand,
    is_computed,
)
from symshape.passes.dead_code import erase_dead_except_sizes
from symshape.passes.facts import Facts

_MISSING = (
    "Loop Scan SequenceMap RNN GRU LSTM ReverseSequence DFT STFT Col2Im DeformConv LpNormalization"
    " Attention Celu Det ConvInteger QLinearConv QLinearMatMul RotaryEmbedding Bernoulli"
    " Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike"
)


def _has_computed_depth(op: Op, facts: Facts) -> bool:
    return is_computed(op.operands[1], facts)


def _reads_computed_split(op: Op, facts: Facts) -> bool:
    split = slicing.split_behind(op)
    return split is not None and has_computed_operand(split, facts)


def _lacks_bias(op: Op, facts: Facts) -> bool:
    """The importer makes up a bias of zeros, as a constant of the scale's shape."""
    scale = facts.tensor(op.operands[1])
    return not any(op.operands[2:]) and scale is not None and varies(scale.shape)


TVM = Compiler(
    "TVM",
    TvmSizeBuilder,
    [
        Weakness(
            f"{broadcasting.BROADCASTING} Concat",
            broadcasting.has_mismatch,
            "its operands' sizes are different formulas",
            broadcasting.ALIGN,
        ),
        Weakness("Pad", has_computed_operand, "its amounts are computed", padding.UNROLL_PAD),
        Weakness(
            "Conv MaxPool AveragePool LpPool",
            windows.pads_to_same_size,
            "auto_pad needs constant sizes",
            windows.PAD_FIRST,
        ),
        Weakness(
            "Resize",
            resizing.is_unusual,
            "only constant sizes and exact scales of an image come out right",
            resizing.UNROLL_RESIZE,
        ),
        Weakness(
            "Slice",
            slicing.is_irregular_slice,
            "bounds that are computed or run backward are not kept within the axis",
            slicing.BOUND_SLICE,
        ),
        Weakness("Split", has_computed_operand, "its sizes are computed", slicing.SLICE_SPLIT),
        Weakness("TopK", has_computed_operand, "its k is computed", slicing.BOUND_TOP_K),
        Weakness(
            "SequenceAt",
            _reads_computed_split,
            "it needs a split by constants",
            slicing.SLICE_PIECE,
        ),
        Weakness("MaxPool", gives_indices, "the importer gives no indices"),
        Weakness("OneHot", _has_computed_depth, "its depth is computed"),
        Weakness("LayerNormalization", _lacks_bias, "it has no bias, and its sizes vary"),
        Weakness(_MISSING, always, "the importer does not have this op"),
    ],
    last_passes=[
        # Only a value that is still read needs a pin.
        (erase_dead_except_sizes, None),
        (pin_shapes, "shapes pinned"),
        # Every pass before makes sizes, so their readers are known only now.
        (cast_sizes, None),
    ],
)

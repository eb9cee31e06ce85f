"""Property tests for shape rules, against the real runtimes. They need the extra `testing`."""

from symshape.runtimes.comparing import RuleError
from symshape.testing.checks import check_rule
from symshape.testing.fuzzing import fuzz_rule
from symshape.testing.oracles import REFERENCE, RUNTIME
from symshape.testing.programs.checking import check_program
from symshape.testing.programs.drawing import onnx_programs, paddle_programs
from symshape.testing.strategies import (
    axes,
    broadcastable_shapes,
    default_arguments,
    dtypes,
    shapes,
    tensors,
)
from symshape.testing.symbolic_inputs import EVERYTHING, NOTHING, Hiding, hidings

__all__ = [
    "EVERYTHING",
    "NOTHING",
    "REFERENCE",
    "RUNTIME",
    "Hiding",
    "RuleError",
    "axes",
    "broadcastable_shapes",
    "check_program",
    "check_rule",
    "default_arguments",
    "dtypes",
    "fuzz_rule",
    "hidings",
    "onnx_programs",
    "paddle_programs",
    "shapes",
    "tensors",
]

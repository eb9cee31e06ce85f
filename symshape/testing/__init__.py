"""Property tests for shape rules, against the real runtimes. Install `symshape[testing]`."""

from symshape.testing.checks import Verdict, check_rule
from symshape.testing.comparing import RuleError
from symshape.testing.fuzzing import Summary, fuzz_rule
from symshape.testing.hiding import EVERYTHING, NOTHING, Hiding, hidings
from symshape.testing.oracles import REFERENCE, RUNTIME
from symshape.testing.strategies import (
    axes,
    broadcastable_shapes,
    default_arguments,
    dtypes,
    shapes,
    tensors,
)

__all__ = [
    "EVERYTHING",
    "NOTHING",
    "REFERENCE",
    "RUNTIME",
    "Hiding",
    "RuleError",
    "Summary",
    "Verdict",
    "axes",
    "broadcastable_shapes",
    "check_rule",
    "default_arguments",
    "dtypes",
    "fuzz_rule",
    "hidings",
    "shapes",
    "tensors",
]

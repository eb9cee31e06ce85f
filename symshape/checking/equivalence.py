"""Whether a rewritten model gives the outputs of the original."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from infer_rules import ModelError
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.checking.agreement import Formulas
from symshape.checking.runs import Runner
from symshape.runtimes.results import Refusal

_RUNS = 4
_TOLERANCE = 1e-5  # the same kernels get the same operands, but may sum in another order


class OutputRunner(Runner):
    """Its `run` gives the outputs alone, with all their elements."""

    function = "outputs"


class Trial:
    """Make it before the model is rewritten in place, and compare afterwards."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        formulas = Formulas(analysis)
        self._program, self._original = analysis.program, OutputRunner(analysis.program)
        self._inputs, self._sizes = formulas.inputs, list(islice(formulas.valid_sizes(), _RUNS))

    def compare(self) -> tuple[int, str]:
        """The number of runs that agree, and the first difference if there is one."""
        cause = "no small input meets the constraints"
        runs = [(sizes, self._original.run(self._inputs, sizes)) for sizes in self._sizes]
        rewritten, agreed = OutputRunner(self._program), 0
        for sizes, wanted in runs:
            if isinstance(wanted, Refusal):
                cause = f"{rewritten.name} refuses the original: {wanted.brief}"
            elif found := difference(wanted, rewritten.run(self._inputs, sizes)):
                spelled = ", ".join(f"{name}={size}" for name, size in sizes.items())
                return agreed, f"at {spelled or 'its fixed sizes'}, {found}"
            else:
                agreed += 1
        if not agreed:
            raise ModelError(f"nothing was checked: {cause}; give sizes with --shape or --assume")
        return agreed, ""


def difference(wanted: Mapping[str, Any], got: Mapping[str, Any] | Refusal) -> str:
    if isinstance(got, Refusal):
        return f"the rewritten model fails: {got.brief}"
    names = [name for name in wanted if name not in got or not _is_equal(wanted[name], got[name])]
    return f"output {names[0]} differs" if names else ""


def _is_equal(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_is_equal, a, b))
    if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
        return type(a) is type(b) and bool(a == b)
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return False
    if a.dtype.kind in "fc":
        return np.allclose(a, b, _TOLERANCE, _TOLERANCE, equal_nan=True)
    return np.array_equal(a, b)

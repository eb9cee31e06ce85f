"""Whether a rewritten model gives the outputs of the original."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import islice, repeat
from typing import Any

import numpy as np

from infer_rules import ModelError
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.checking.agreement import Formulas
from symshape.checking.runs import Runner
from symshape.runtimes.results import Refusal
from symshape.runtimes.runtime import Runtime

_RUNS = 4
_TOLERANCE = 1e-5  # the same kernels get the same operands, but may sum in another order
_COMPILED_TOLERANCE = 1e-3  # a compiler has kernels of its own


class OutputRunner(Runner):
    """Its `run` gives the outputs alone, with all their elements."""

    function = "outputs"

    def run_on(self, feeds: Mapping[str, Any]) -> dict[str, Any] | Refusal:
        reply: dict[str, Any] | Refusal = self._call(self.function, feeds)
        return reply


class Trial:
    """Make it before the model is rewritten in place, and compare afterwards."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        formulas = Formulas(analysis)
        self._program, self._original = analysis.program, OutputRunner(analysis.program)
        self._inputs, self._sizes = formulas.inputs, list(islice(formulas.valid_sizes(), _RUNS))

    @cached_property
    def _runs(self) -> list[tuple[dict[str, int], Mapping[str, Any], Mapping[str, Any]]]:
        """The sizes, the inputs and the outputs of each run of the original that succeeds."""
        cause, original, runs = "no small input meets the constraints", self._original, []
        for sizes in self._sizes:
            if isinstance(wanted := original.run(self._inputs, sizes), Refusal):
                cause = f"{original.name} refuses the original: {wanted.brief}"
            else:
                runs.append((sizes, original.feeds, wanted))
        if not runs:
            raise ModelError(f"nothing was checked: {cause}; give sizes with --shape or --assume")
        return [*runs]

    def compare(self, compiler: Runtime | None = None) -> tuple[int, str]:
        """The number of runs that agree, and the first difference if there is one.

        The rewritten model runs in the compiler if one is given, and else where the original does.
        """
        rewritten = OutputRunner(self._program, runtime=compiler)
        tolerance = _COMPILED_TOLERANCE if compiler else _TOLERANCE
        for agreed, (sizes, feeds, wanted) in enumerate(self._runs):
            if found := difference(wanted, rewritten.run_on(feeds), tolerance):
                spelled = ", ".join(f"{name}={size}" for name, size in sizes.items())
                return agreed, f"at {spelled or 'its fixed sizes'}, {found}"
        return len(self._runs), ""


def difference(
    wanted: Mapping[str, Any], got: Mapping[str, Any] | Refusal, tolerance: float = _TOLERANCE
) -> str:
    if isinstance(got, Refusal):
        return f"the rewritten model fails: {got.brief}"
    names = [n for n in wanted if n not in got or not _is_equal(wanted[n], got[n], tolerance)]
    return f"output {names[0]} differs" if names else ""


def _is_equal(a: Any, b: Any, tolerance: float) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_is_equal, a, b, repeat(tolerance)))
    if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
        return type(a) is type(b) and bool(a == b)
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return False
    if a.dtype.kind in "fc":
        return np.allclose(a, b, tolerance, tolerance, equal_nan=True)
    return np.array_equal(a, b)

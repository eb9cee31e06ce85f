"""A model in its runtime, fed with inputs of given sizes."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from constraints import Dim, evaluate
from infer_rules import DType, ModelError, ShapeOrData, Tensor, Unknown
from symshape.formats.registry import format_of
from symshape.ir.program import Program
from symshape.runtimes.results import Observed, Refusal, is_in_numpy
from symshape.runtimes.runtime import Runtime

MAX_INPUT_ITEMS = 1 << 27

_INDEX_FILLS = (1, 0)  # a mask of ones is the usual input, but 0 is an index into any table


class Runner:
    """Runs a model as its file has it. `seconds` and `memory` limit each run, unless they are 0."""

    function = "run"  # what `run` calls in the runtime's module

    def __init__(
        self, program: Program, seconds: int = 0, memory: int = 0, runtime: Runtime | None = None
    ) -> None:
        if program.source is None and program.path is None:
            raise ModelError("only a model that was loaded can be run, and this one was built")
        self._runtime = runtime or format_of(program).runtime()
        self._runtime.check_installed()
        self.name, self._model = self._runtime.name, self._runtime.packed(program)
        self._limits = {"seconds": seconds, "memory": memory}
        self.feeds: dict[str, NDArray[Any]] = {}  # those of the latest run

    def load(self) -> Refusal | None:
        refusal: Refusal | None = self._call("prepare")
        return refusal

    def run(
        self, inputs: Mapping[str, Tensor], sizes: Mapping[str, int]
    ) -> dict[str, Observed] | Refusal:
        """Every top-level value by name."""
        has_indices = any(x.dtype.is_integer and x.data is None for x in inputs.values())
        for fill in _INDEX_FILLS[: 1 + has_indices]:
            try:
                self.feeds = {name: _feed(x, sizes, fill) for name, x in inputs.items()}
            except ValueError as error:
                return Refusal(str(error))
            reply: dict[str, Observed] | Refusal = self._call(self.function, self.feeds)
            if not isinstance(reply, Refusal):
                break
        return reply

    def _call(self, function: str, *more: object) -> Any:
        return self._runtime.call(
            f"{self._runtime.models}:{function}", *self._model, *more, **self._limits
        )


def feedable(name: str, declared: ShapeOrData) -> Tensor:
    if isinstance(declared, Unknown):
        raise ModelError(f"input {name} has no known rank: give it one with --shape")
    if not (isinstance(declared, Tensor) and is_in_numpy(declared.dtype)):
        raise ModelError(f"input {name} is {declared}, and only NumPy's tensors can be made up")
    return declared


def _number(formula: Dim, sizes: Mapping[str, int]) -> int:
    number = evaluate(formula, sizes)
    if number is None:
        raise ValueError(f"{formula} is undefined at these sizes")
    return number


def _feed(x: Tensor, sizes: Mapping[str, int], fill: int) -> NDArray[Any]:
    shape = [_number(dim, sizes) for dim in x.shape]
    if prod(shape) > MAX_INPUT_ITEMS:
        raise ValueError(f"an input of shape {shape} is too large to make up")
    if x.data is not None:
        items = [i if isinstance(i, float) else _number(i, sizes) for i in x.data]  # type: ignore[arg-type]
        return np.array(items).astype(x.dtype.value).reshape(shape)
    if x.dtype.is_float or x.dtype.is_complex:
        return np.asarray(np.random.default_rng(0).random(shape)).astype(x.dtype.value)
    return np.full(shape, "a" if x.dtype is DType.STRING else fill, x.dtype.value)

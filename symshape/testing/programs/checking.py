"""Checking the analysis of a whole program."""

from __future__ import annotations

from itertools import chain, islice
from random import Random
from typing import Any

from infer_rules import ShapeError
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.checking.agreement import Formulas
from symshape.checking.runs import Runner, feedable
from symshape.formats.loading import load
from symshape.formats.registry import format_of
from symshape.ir.program import Program
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from symshape.runtimes.comparing import RuleError
from symshape.runtimes.results import Observed, Refusal, RuntimeTensor

_VALID_RUNS = 2
_ANY_RUNS = 2
_ANY_SIZES = (0, 1, 1, 2, 2, 3, 4, 4, 5, 6)
_ONNXRUNTIME_OF_THE_RULES = (1, 32)


def check_program(model: Any, seed: int = 0) -> int:
    """Run a small model at sizes that meet its constraints, and at some that the seed picks.

    It raises RuleError where a formula or a requirement differs from a run that succeeds, and
    otherwise gives the number of values that it compared. A difference is let pass in a run in
    which a Paddle branch or loop yields an empty tensor, or an older onnxruntime meets one.
    """
    program = load(model)
    runner, random = Runner(program, OP_SECONDS, OP_BYTES), Random(seed)
    symbols = program.symbols.by_name
    any_sizes = [
        {name: int(min(random.choice(_ANY_SIZES), x.hi)) for name, x in symbols.items()}
        for _ in range(_ANY_RUNS)
    ]
    try:
        formulas = Formulas(ShapeConstraintIRAnalysis(program))
    except ShapeError as error:
        _check_that_none_runs(program, runner, any_sizes, error)
        return 0
    compared = 0
    for sizes in chain(islice(formulas.valid_sizes(), _VALID_RUNS), any_sizes):
        seen = runner.run(formulas.inputs, sizes)
        if isinstance(seen, Refusal):
            continue
        try:
            compared += formulas.compare(sizes, seen).compared
        except RuleError as error:
            if program.dialect == "paddle":
                is_excused = _yields_empty(program, formulas, sizes)
            else:
                has_empty = 0 in sizes.values() or any(map(_is_empty, seen.values()))
                is_excused = has_empty and _is_older_onnxruntime(program)
            if not is_excused:
                raise RuleError(f"at {sizes}: {error}") from None
    return compared


class _GuardedRunner(Runner):
    function = "outputs_unless_empty_yield"


def _yields_empty(program: Program, formulas: Formulas, sizes: dict[str, int]) -> bool:
    """Paddle's executor drops an empty tensor that a region yields, and keeps an older value."""
    reply = _GuardedRunner(program, OP_SECONDS, OP_BYTES).run(formulas.inputs, sizes)
    return isinstance(reply, Refusal) and "AssertOp" in reply.message


def _is_older_onnxruntime(program: Program) -> bool:
    """One that, unlike the specification, reduces no negative axis of an empty tensor."""
    if program.dialect != "onnx":
        return False
    version = format_of(program).runtime().call("onnxruntime:get_version_string")
    return tuple(map(int, version.split(".")[:2])) < _ONNXRUNTIME_OF_THE_RULES


def _check_that_none_runs(
    program: Program, runner: Runner, choices: list[dict[str, int]], error: ShapeError
) -> None:
    inputs = {name: feedable(name, x.declared) for name, x in program.inputs.items() if x.declared}
    for sizes in choices:
        seen = runner.run(inputs, sizes)
        # Kernels skip their checks for an empty operand. A clash of constants stands all the same.
        if not isinstance(seen, Refusal) and not any(map(_is_empty, seen.values())):
            raise RuleError(f"at {sizes}: {runner.name} runs it, but: {error}") from None


def _is_empty(value: Observed) -> bool:
    return isinstance(value, RuntimeTensor) and 0 in value.shape

"""Oracles: who says what an op really does."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeAlias

from symshape.formats.base import Format
from symshape.formats.registry import format_named
from symshape.runtimes.oracle import Example, with_named_results
from symshape.runtimes.results import Answer, Refusal, RefusalError, observed


class Runtime(Enum):
    RUNTIME = auto()  # Paddle, or onnxruntime, or the reference evaluator if that has no kernel
    REFERENCE = auto()  # ONNX's reference evaluator

    def __repr__(self) -> str:
        return self.name


RUNTIME, REFERENCE = Runtime
Oracle: TypeAlias = Runtime | Callable[..., Any]


def _format(example: Example) -> Format:
    return format_named(example.rule.format)


def fitted(example: Example, oracle: Oracle) -> Example:
    """The example in the form that the op has at its version."""
    if isinstance(oracle, Runtime):
        return _format(example).oracle().fitted(example)
    return with_named_results(example)


def ask(oracle: Oracle, example: Example) -> Answer | Refusal:
    if not isinstance(oracle, Runtime):
        return _ask_function(oracle, example)
    real = _format(example).oracle()
    return (real.ask_reference or real.ask)(example) if oracle is REFERENCE else real.ask(example)


def signature_faults(example: Example) -> list[str] | None:
    """How the rule's signature differs from the real op's. None if the example does not show it."""
    return _format(example).oracle().signature_faults(example)


def restarted(oracle: Oracle, example: Example, *, anew: bool = False) -> bool:
    """Give the oracle a new process, if it has one."""
    if isinstance(oracle, Runtime):
        _format(example).runtime().restart(anew=anew)
    return isinstance(oracle, Runtime)


def _ask_function(function: Callable[..., Any], example: Example) -> Answer | Refusal:
    try:
        made = function(**example.arguments)
    except RefusalError as error:
        return error.refusal
    except (ArithmeticError, AssertionError, LookupError, RuntimeError, ValueError) as error:
        return Refusal(f"{type(error).__name__}: {error}")
    several = isinstance(made, tuple) or (
        isinstance(made, list)
        and example.rule.info.variadic
        and example.rule.info.results[0].type == "Tensor[]"
    )
    results = [observed(result) for result in (made if several else [made])]
    return Answer("the oracle", results)

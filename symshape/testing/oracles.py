"""Oracles: who says what an op really does."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeAlias

from symshape.runtimes.child import child
from symshape.runtimes.results import Answer, Refusal, observed
from symshape.testing import onnx_oracle, paddle_oracle
from symshape.testing.examples import Example


class Runtime(Enum):
    RUNTIME = auto()  # Paddle, or onnxruntime, or the reference evaluator if that has no kernel
    REFERENCE = auto()  # ONNX's reference evaluator

    def __repr__(self) -> str:
        return self.name


RUNTIME, REFERENCE = Runtime
Oracle: TypeAlias = Runtime | Callable[..., Any]


def fitted(example: Example, oracle: Oracle) -> Example:
    """The example in the form that the op has at its version."""
    if example.rule.info.variadic and isinstance(oracle, Runtime):
        return onnx_oracle.fitted(example)
    return example._replace(result_count=example.result_count or len(example.rule.info.results))


def ask(oracle: Oracle, example: Example) -> Answer | Refusal:
    if not isinstance(oracle, Runtime):
        return _ask_function(oracle, example)
    if example.rule.info.variadic:
        return onnx_oracle.ask(example, reference=oracle is REFERENCE)
    return paddle_oracle.ask(example)


def restarted(oracle: Oracle, example: Example) -> bool:
    """Give the oracle a new process, if it has one."""
    if isinstance(oracle, Runtime):
        child("onnxruntime" if example.rule.info.variadic else "paddle").restart()
    return isinstance(oracle, Runtime)


def _ask_function(function: Callable[..., Any], example: Example) -> Answer | Refusal:
    try:
        made = function(**example.arguments)
    except (ArithmeticError, AssertionError, LookupError, RuntimeError, ValueError) as error:
        return Refusal(f"{type(error).__name__}: {error}")
    several = isinstance(made, tuple) or (
        isinstance(made, list)
        and example.rule.info.variadic
        and example.rule.info.results[0].type == "Tensor[]"
    )
    results = [observed(result) for result in (made if several else [made])]
    return Answer("the oracle", results)

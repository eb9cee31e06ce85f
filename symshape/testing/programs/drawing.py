"""Strategies for whole programs."""

from __future__ import annotations

from typing import Any

from hypothesis import strategies as st

from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes.results import Refusal
from symshape.testing.programs.onnx_spelling import as_onnx
from symshape.testing.programs.recipes import Recipe, recipes


def _as_paddle(recipe: Recipe) -> bytes | Refusal:
    function = "symshape.testing.programs.paddle_spelling:as_paddle"
    reply: bytes | Refusal = PADDLE.call(function, recipe)
    return reply


def onnx_programs(*, control_flow: bool = True) -> st.SearchStrategy[Any]:
    """Models with slices and reshapes computed from sizes, and with nested If and Loop."""
    return recipes(control_flow).map(as_onnx)


def paddle_programs(*, control_flow: bool = True) -> st.SearchStrategy[Any]:
    """The same programs as the bytes of a PIR file. Paddle builds them, and may refuse some."""
    return recipes(control_flow).map(_as_paddle).filter(lambda made: isinstance(made, bytes))

"""Keeping the garbage collector out of bulk work."""

from __future__ import annotations

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")


def collector_paused(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Decorate a public entry point, so that the garbage collector does not run during a call.

    A growing graph holds no garbage, and scanning it again and again doubles the time.
    """

    @wraps(function)
    def paused(*args: _P.args, **keywords: _P.kwargs) -> _T:
        if not gc.isenabled():  # Whoever paused it, perhaps another thread, will resume it.
            return function(*args, **keywords)
        gc.disable()
        try:
            return function(*args, **keywords)
        finally:
            gc.enable()

    return paused

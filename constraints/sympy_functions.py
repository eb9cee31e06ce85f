"""The integer operations that sympy lacks or gets wrong. Importing this module imports sympy."""

from __future__ import annotations

import math
import operator
from typing import Any

import sympy


class broadcast(sympy.Function):  # type: ignore[misc]
    """The size that is not 1, or 1."""

    is_integer = True
    is_number = False  # where it has no value, sympy must not try to compare it

    @classmethod
    def eval(cls, *sizes: Any) -> Any:
        stretched = set(sizes) - {sympy.S.One}
        return None if len(stretched) > 1 else stretched.pop() if stretched else sympy.S.One


class isqrt(sympy.Function):  # type: ignore[misc]
    """The integer square root, which stays as it is until its argument is a number."""

    is_integer = is_nonnegative = True
    _imp_ = staticmethod(math.isqrt)  # for sympy.lambdify

    @classmethod
    def eval(cls, x: Any) -> Any:
        return sympy.Integer(math.isqrt(max(int(x), 0))) if x.is_Integer else None

    def _eval_rewrite_as_floor(self, x: Any, **hints: Any) -> Any:
        return sympy.floor(sympy.sqrt(x))


class floordiv(sympy.Function):  # type: ignore[misc]
    """`x // d`, which stays as it is until both are numbers and d is not 0.

    sympy's own `floor(x/d)` drops the floor from any even factor over 6, and makes a division by
    zero an error even where a guard or another arm of a choice makes it irrelevant.
    """

    is_integer = True
    is_number = False  # where it has no value, sympy must not try to compare it
    _imp_ = staticmethod(operator.floordiv)  # for sympy.lambdify

    @classmethod
    def eval(cls, x: Any, d: Any) -> Any:
        return x // d if x.is_Integer and d.is_Integer and d != 0 else None

    def _eval_rewrite_as_floor(self, x: Any, d: Any, **hints: Any) -> Any:
        return sympy.floor(x / d)

"""Python's operators on formulas, so that `(h + 1)//2 >= 4` builds a condition.

The node classes lie in a lower layer than the constructors, so importing this module attaches the
methods to them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from constraints.algebra.arithmetic import add, multiply, subtract
from constraints.algebra.conditions import ge, gt, ne
from constraints.algebra.division import floordiv, mod
from constraints.algebra.extrema import maximum
from constraints.algebra.logic import all_of, any_of
from constraints.terms.nodes import Condition, Dim, DimExpr, Node
from constraints.terms.printing import show

_DIMS = (int, DimExpr)
_Binary = Callable[[Dim, Dim], Any]


def _forward(build: _Binary) -> _Binary:
    return lambda self, other: build(self, other) if isinstance(other, _DIMS) else NotImplemented


def _reflected(build: _Binary) -> _Binary:
    return lambda self, other: build(other, self) if isinstance(other, _DIMS) else NotImplemented


def _attach(to: type, **methods: Callable[..., Any]) -> None:
    for name, method in methods.items():
        setattr(to, name, method)


_attach(Node, __repr__=show)
_attach(
    DimExpr,
    __add__=_forward(add),
    __radd__=_forward(add),
    __sub__=_forward(subtract),
    __rsub__=_reflected(subtract),
    __mul__=_forward(multiply),
    __rmul__=_forward(multiply),
    __floordiv__=_forward(floordiv),
    __rfloordiv__=_reflected(floordiv),
    __mod__=_forward(mod),
    __rmod__=_reflected(mod),
    __ge__=_forward(ge),
    __le__=_reflected(ge),
    __gt__=_forward(gt),
    __lt__=_reflected(gt),
    __neg__=lambda self: subtract(0, self),
    __abs__=lambda self: maximum(self, -self),
    __bool__=lambda self: bool(ne(self, 0)),
)
_attach(
    Condition,
    __and__=lambda self, other: all_of((self, other)),
    __rand__=lambda self, other: all_of((self, other)),
    __or__=lambda self, other: any_of((self, other)),
    __ror__=lambda self, other: any_of((self, other)),
)

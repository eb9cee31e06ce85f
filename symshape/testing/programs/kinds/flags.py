"""Conditions, on sizes and on contents."""

from __future__ import annotations

from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import FLAG, SIZE, TENSOR, Scope, kind

_COMPARISONS = (
    "Less less_than",
    "Greater greater_than",
    "Equal equal",
    "LessOrEqual less_equal",
    "GreaterOrEqual greater_equal",
)


def _compared(s: Scope) -> Value:
    limit = s.plain_size() if s.chance(0.4) else s.constant(s.pick(2, 1, 0, 3, 4))
    return s.kept(s.op(s.pick(*_COMPARISONS), s.size(), limit, type="bool"))


def flag(s: Scope) -> Value:
    found = s.any(FLAG) if s.pools[FLAG] and s.chance(0.4) else _compared(s)
    return s.changed(found) if s.chance(0.3) else found


@kind(FLAG)
def negated(s: Scope, known: Value) -> Value:
    return s.op("Not logical_not", known)


@kind(FLAG, 2)
def combined(s: Scope, known: Value) -> Value:
    return s.op(s.pick("And logical_and", "Or logical_or", "Xor logical_xor"), known, _compared(s))


@kind(FLAG, 2)
def from_contents(s: Scope, known: Value) -> Value:
    total = s.with_rank(s.any(TENSOR), 0)
    return s.op("Greater __gt__", s.op("Sin sin", total), 0.3, type="bool")


@kind(SIZE, 0.5)
def plus_a_flag(s: Scope, n: Value) -> Value:
    return s.op("Add add", n, s.cast(flag(s), "int64"))

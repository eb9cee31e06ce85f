"""A short estimate of a long formula: its largest terms at sizes of an ordinary order."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import product
from math import isqrt, prod
from operator import eq, ge, ne
from typing import Any, NamedTuple

from constraints import Dim, fold

ORDINARY_SIZE = 256
_MAX_SHOWN = 4  # terms
_MAX_KEPT = 32  # terms of a partial result, so that a product of sums stays small
_TOLERANCE = Fraction(1, 20)  # the share of the whole that the terms left out may have
_TESTS = {"eq": eq, "ne": ne, "ge": ge}

_Terms = dict[tuple[str, ...], Fraction]  # a coefficient for each product of symbols


class _Part(NamedTuple):
    value: int  # exact, at the ordinary sizes
    terms: _Terms


def _number(value: int) -> _Part:
    return _Part(value, {(): Fraction(value)})


class Estimator:
    """`size_of` gives the ordinary value of a symbol."""

    def __init__(self, size_of: Callable[[str], int]) -> None:
        self._size_of = size_of

    def value(self, formula: Dim) -> int:
        return fold(formula, self._part).value

    def text(self, formula: Dim) -> str:
        """Divisions are not rounded, and each choice is made as at the ordinary sizes."""
        terms = fold(formula, self._part).terms
        ordered = self._largest_first(terms)
        shares = [terms[names] * self._at(names) for names in ordered]
        allowed = _TOLERANCE * abs(sum(shares, Fraction(0)))
        missing = [abs(sum(shares[count:], Fraction(0))) for count in range(_MAX_SHOWN + 1)]
        count = next((n for n in range(1, _MAX_SHOWN) if missing[n] <= allowed), _MAX_SHOWN)
        text = " + ".join(_term(terms[names], names) for names in ordered[:count])
        return text.replace("+ -", "- ") + (" + ..." if missing[count] > allowed else "")

    def _at(self, names: tuple[str, ...]) -> int:
        return prod(map(self._size_of, names))

    def _largest_first(self, terms: _Terms) -> list[tuple[str, ...]]:
        return sorted(terms, key=lambda names: (-abs(terms[names] * self._at(names)), names))

    def _summed(self, pairs: Iterable[tuple[tuple[str, ...], Fraction]]) -> _Terms:
        terms: _Terms = {}
        for names, k in pairs:
            terms[names] = terms.get(names, 0) + k
        return {names: terms[names] for names in self._largest_first(terms)[:_MAX_KEPT]}

    def _part(self, kind: str, operands: list[Any]) -> _Part:
        if kind == "constant":
            return _number(operands[0])
        if kind == "symbol":
            return _Part(self._size_of(operands[0]), {(operands[0],): Fraction(1)})
        parts: list[_Part] = operands
        values = [part.value for part in parts]
        if kind == "add":
            return _Part(sum(values), self._summed(t for part in parts for t in part.terms.items()))
        if kind == "mul":
            terms = parts[0].terms
            for part in parts[1:]:
                pairs = product(terms.items(), part.terms.items())
                terms = self._summed((tuple(sorted(a + b)), j * k) for (a, j), (b, k) in pairs)
            return _Part(prod(values), terms)
        if kind == "floordiv":
            divisor = values[1] or 1
            return _Part(values[0] // divisor, {n: k / divisor for n, k in parts[0].terms.items()})
        if kind in ("max", "broadcast", "min"):
            return parts[values.index(min(values) if kind == "min" else max(values))]
        if kind == "select":
            return parts[1 if values[0] else 2]
        if kind in _TESTS:
            return _number(_TESTS[kind](*values))
        if kind in ("and", "or"):
            return _number(all(values) if kind == "and" else any(values))
        return _number(isqrt(max(values[0], 0)))


def _term(k: Fraction, names: tuple[str, ...]) -> str:
    number = str(round(k)) if abs(k) >= 100 else f"{float(k):.3g}"
    return "*".join([number] * (number != "1" or not names) + list(names))

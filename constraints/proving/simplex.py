"""Whether linear inequalities have a rational solution, by the dual simplex method.

A proof offers hundreds of rows and uses a few. So only the variables are kept in solved form, and a
row enters the computation when the current point violates it. All arithmetic is on integers.
sympy's `linprog` pivots on a dense matrix of all the rows, which is far too slow for that.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from math import gcd, lcm
from typing import TypeAlias

from constraints.proving.budget import Budget

# A linear form that is at least 0: the coefficient of each variable. Variables are numbered from 2
# up, since the key ONE holds the constant. The key ~i stands for the value of row i, its slack.
Row: TypeAlias = dict[int, int]
ONE = 1
_COST = 0  # the sum of the non-negative variables, which the method keeps least

_TERMS_PER_WORK = 100


class Simplex:
    """A growing set of rows, and a point that `refutes` moves until it meets them all."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        # Each solved variable is a form over a denominator. The form's keys are slacks and unsolved
        # variables, which are all 0 at the current point.
        self._solved: dict[int, tuple[Row, int]] = {_COST: ({}, 1)}
        self._tight: set[int] = set()  # the keys of the slacks that those forms hold

    def add(self, row: Row) -> None:
        self.rows.append(row)

    def add_nonnegative(self, variable: int) -> None:
        """Add a variable that no row has held so far, and start it at its bound of 0."""
        self._solved[variable] = {~len(self.rows): 1}, 1
        costs, denominator = self._solved[_COST]
        costs[~len(self.rows)] = denominator
        self._tight.add(~len(self.rows))
        self.rows.append({variable: 1})

    def value(self, variable: int) -> Fraction:
        form, denominator = self._solved.get(variable, ({}, 1))
        return Fraction(form.get(ONE, 0), denominator)

    def tight_rows(self) -> list[Row]:
        """The rows that hold the current point where it is."""
        return [self.rows[~key] for key in sorted(self._tight, reverse=True)]

    def refutes(self, budget: Budget, most_pivots: int) -> bool:
        """True if a sum of rows, which is checked, is a negative number."""
        for _ in range(most_pivots):
            if budget.left <= 0 or (place := self._first_violated(budget)) is None:
                break
            form, denominator = self._in_unsolved(self.rows[place])
            rising = [key for key, k in form.items() if key > ONE or (key < 0 and k > 0)]
            if not rising:
                weights = [(~key, -k) for key, k in form.items() if key < 0]
                return self._is_certificate([(place, denominator), *weights])
            form[~place] = -denominator
            self._tight.add(~place)
            self._pivot(self._cheapest(rising, form), form, budget)
        return False

    def _cheapest(self, keys: list[int], form: Row) -> int:
        """The ratio test: the key that raises the form at the least cost, or else the first."""
        costs = self._solved[_COST][0]
        best, *others = sorted(keys, reverse=True)
        for key in others:
            if costs.get(key, 0) * abs(form[best]) < costs.get(best, 0) * abs(form[key]):
                best = key
        return best

    def _first_violated(self, budget: Budget) -> int | None:
        moved = [(key, form[ONE], d) for key, (form, d) in self._solved.items() if ONE in form]
        scale = lcm(*[d for _, _, d in moved])
        point = {key: top * (scale // d) for key, top, d in moved} | {ONE: scale}
        found, terms = None, len(self._solved)
        for place, row in enumerate(self.rows):
            value = 0
            for key, k in row.items():
                if key in point:
                    value += k * point[key]
            terms += len(row)
            if value < 0:
                found = place
                break
        budget.left -= 1 + terms // _TERMS_PER_WORK * (1 + scale.bit_length() // 256)
        return found

    def _in_unsolved(self, row: Row) -> tuple[Row, int]:
        parts = [(self._solved.get(key) or ({key: 1}, 1), k) for key, k in row.items()]
        scale = lcm(*[d for (_, d), _ in parts])
        return _sum((form, k * (scale // d)) for (form, d), k in parts), scale

    def _pivot(self, key: int, zero: Row, budget: Budget) -> None:
        """Solve `zero == 0` for the key, and put the result into all the solved forms."""
        k = zero.pop(key)
        value, denominator = _lowest_terms(_sum([(zero, -1 if k > 0 else 1)]), abs(k))
        terms = 0
        for variable, (form, d) in self._solved.items():
            if key in form:
                factor = form.pop(key)
                form = _sum([(form, denominator), (value, factor)])
                self._solved[variable] = _lowest_terms(form, d * denominator)
                terms += 10 + 3 * len(form)
        if key > ONE:
            self._solved[key] = value, denominator
        self._tight.discard(key)
        budget.left -= terms // _TERMS_PER_WORK

    def _is_certificate(self, weights: list[tuple[int, int]]) -> bool:
        mix = _sum((self.rows[place], k) for place, k in weights if k > 0)
        return mix.keys() == {ONE} and mix[ONE] < 0


def _sum(parts: Iterable[tuple[Row, int]]) -> Row:
    total: Row = {}
    for form, factor in parts:
        for key, k in form.items():
            total[key] = total.get(key, 0) + factor * k
    return {key: k for key, k in total.items() if k}


def _lowest_terms(form: Row, denominator: int) -> tuple[Row, int]:
    g = gcd(denominator, *form.values())
    return ({key: k // g for key, k in form.items()} if g > 1 else form), denominator // g

"""Proofs by linear relaxation: each monomial counts as a rational variable of its own.

That forgets how monomials are related, so true rows are added which restore some of it: what
defines each atom, products of rows, and squares. From `i < h` and `j < w`, the product
`(h - i - 1)*w >= 0` plus the row `w - j - 1 >= 0` is `i*w + j < h*w`.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import combinations, count
from math import floor, gcd, isqrt, prod

from constraints.algebra.conditions import ge
from constraints.proving.budget import Budget
from constraints.proving.linear import inequalities
from constraints.proving.simplex import ONE, Row, Simplex
from constraints.terms.nodes import (
    FLOOR,
    MAX,
    MIN,
    NAMED,
    Atom,
    Cond,
    Condition,
    Dim,
    walk,
)
from constraints.terms.polynomial import all_terms, combined, product, scaled, shifted

_ROUNDS = 2  # of products; the second is for the monomials that the first brought in
_PIVOTS = 50  # beyond two for each atom; a proof that needs more is found sooner by splitting
_MAX_DEGREE = 6
_MAX_CHOICES = 400  # of rows to multiply, for one monomial
_MAX_PRODUCT_TERMS = 48
_MAX_ROWS = 1500
_MAX_FACTOR_TERMS = 12
_SQUARE_ROUNDS = 6


class Relaxation:
    """The rows for some facts.

    Each atom is numbered by a prime, and a monomial by the product of its atoms' primes. So
    monomials multiply and divide as plain integers do, and the constant is the monomial 1.
    """

    def __init__(self, facts: list[Condition], budget: Budget) -> None:
        self._budget, self._simplex = budget, Simplex()
        self.atoms = [node for node in walk(facts) if isinstance(node, Atom)]
        self._primes = dict(zip(self.atoms, _primes(), strict=False))
        self._monomials: dict[int, list[Atom]] = {ONE: []}
        self._seen: set[frozenset[tuple[int, int]]] = set()
        stated = set(facts)
        formulas = [
            *[bound for atom in self.atoms for bound in _range(atom)],
            *inequalities(facts),
            *[bound for atom in self.atoms for bound in _definition(atom, stated)],
        ]
        self._given = [row for formula in formulas if (row := self._row(formula))]
        for row in self._given:
            self._add(row)

    def refutes(self) -> bool:
        if self._rows_refute():
            return True
        expanded: set[int] = set()
        rows = self._given
        for _ in range(_ROUNDS):
            fresh = sorted({key for row in rows for key in row if self._degree(key) > 1} - expanded)
            if not fresh or self._is_exact() or self._budget.left <= 0:
                break
            expanded.update(fresh)
            self._add_products(fresh)
            if self._rows_refute() or self._squares_refute():
                return True
            rows = self._simplex.tight_rows()
        return False

    def _rows_refute(self) -> bool:
        return self._simplex.refutes(self._budget, _PIVOTS + 2 * len(self.atoms))

    def value(self, dim: Dim) -> Fraction:
        """The value at the simplex method's point, where a monomial need not be its product."""
        terms = self._row(dim).items()
        return sum((k * self._value(key) for key, k in terms), Fraction())

    def _value(self, key: int) -> Fraction:
        return Fraction(1) if key == ONE else self._simplex.value(key)

    def _degree(self, key: int) -> int:
        return len(self._monomials[key])

    def _is_exact(self) -> bool:
        """Whether each monomial of the facts is its atoms' product. No product can then help."""
        return all(
            self._value(key) == prod(self._value(self._primes[a]) for a in self._monomials[key])
            for key in {key for row in self._given for key in row if self._degree(key) > 1}
        )

    def _row(self, dim: Dim) -> Row:
        return {prod([self._primes[atom] for atom in atoms]): k for atoms, k in all_terms(dim)}

    def _add(self, row: Row) -> bool:
        """Add a row, rounded as integers allow. False if it is there already."""
        if (g := gcd(*[k for key, k in row.items() if key != ONE])) > 1:
            row = {key: k // g for key, k in row.items() if k // g}
        if (identity := frozenset(row.items())) in self._seen:
            return False
        self._seen.add(identity)
        for key in row:
            if key not in self._monomials:
                atoms = self._monomials[key] = self._factored(key)
                if all(atom.lo >= 0 or not atoms.count(atom) % 2 for atom in atoms):
                    self._simplex.add_nonnegative(key)
        self._simplex.add(row)
        return True

    def _factored(self, key: int) -> list[Atom]:
        atoms = []
        for atom, prime in self._primes.items():
            while not key % prime:
                atoms.append(atom)
                key //= prime
            if key == ONE:
                break
        return atoms

    def _add_products(self, monomials: list[int]) -> None:
        factors = [row for row in self._given if len(row) <= _MAX_FACTOR_TERMS]
        factors.sort(key=len)
        found: list[Row] = []
        for key in monomials:
            if self._degree(key) <= _MAX_DEGREE and len(found) < _MAX_ROWS:
                found += _products_holding(key, factors)
        for row in sorted(found, key=len):
            self._add(row)
        self._budget.left -= len(found) // 2 + len(monomials) * len(factors) // 20

    def _squares_refute(self) -> bool:
        """Add `(x - c)*(x - c - 1) >= 0`, true of all integers, where the point violates it."""
        forms = list(self._squared_forms())
        for _ in range(_SQUARE_ROUNDS if forms else 0):
            added = False
            for form in forms:
                c = floor(sum(k * self._value(key) for key, k in form.items()))
                row = _times(form | {ONE: -c}, form | {ONE: -c - 1})
                if sum(k * self._value(key) for key, k in row.items()) < 0:
                    added |= self._add(row)
            self._budget.left -= 3 * len(forms)
            if not added:
                break
            if self._rows_refute():
                return True
        return False

    def _squared_forms(self) -> Iterator[Row]:
        """Each squared atom; and for a product x*y, the sums and differences that may bound it."""
        keys = sorted({key for row in self._given for key in row if self._degree(key) == 2})
        for key in keys:
            x, y = [self._primes[atom] for atom in self._monomials[key]]
            if x == y:
                yield {x: 1}
                continue
            slopes = set()
            for row in self._given:
                if x in row and y in row and row[x] * row[y] > 0:
                    slopes.add((abs(row[x]), abs(row[y])))
                if x * x in row and y * y in row:
                    slopes.add((isqrt(abs(row[x * x])), isqrt(abs(row[y * y]))))
            for j, k in sorted(slopes):
                yield from ({x: j // gcd(j, k), y: sign * k // gcd(j, k)} for sign in (-1, 1))
        squared = [isqrt(key) for key in keys if isqrt(key) ** 2 == key]
        yield from ({x: 1, y: -1} for x, y in combinations(squared[:4], 2) if x * y not in keys)


def _primes() -> Iterator[int]:
    return (n for n in count(2) if all(n % d for d in range(2, isqrt(n) + 1)))


def _range(atom: Atom) -> Iterator[Dim]:
    if isinstance(atom.lo, int):
        yield shifted(atom.expr, -atom.lo)
    if isinstance(atom.hi, int):
        yield combined(atom.hi, atom.expr, -1)


def _definition(atom: Atom, facts: set[Condition]) -> list[Dim]:
    """Formulas that the atom's meaning makes non-negative, in every case."""

    def holds(condition: Cond) -> bool:
        return condition is True or condition in facts

    if atom.kind is FLOOR:
        x, d = atom.args
        remainder = combined(x, product(d, atom.expr), -1)
        for sign in 1, -1:
            if holds(ge(scaled(d, sign), 1)):
                room = scaled(combined(d, remainder, -1), sign)
                return [scaled(remainder, sign), shifted(room, -1)]
    signs = {MAX: (1,), MIN: (-1,), NAMED: (1, -1)}.get(atom.kind, ())
    return [scaled(combined(atom.expr, arg, -1), sign) for sign in signs for arg in atom.args]


def _times(a: Row, b: Row) -> Row:
    found: Row = {}
    for first, j in a.items():
        for second, k in b.items():
            found[first * second] = found.get(first * second, 0) + j * k
    return {key: k for key, k in found.items() if k}


def _products_holding(monomial: int, rows: list[Row]) -> Iterator[Row]:
    """The products of two or more rows in which one term of each makes up the monomial."""
    choices = [
        (key, row)
        for row in rows
        for key in row
        if key not in (ONE, monomial) and not monomial % key
    ]
    choices.sort(key=lambda choice: choice[0])
    stack: list[tuple[int, int, tuple[Row, ...]]] = [(0, monomial, ())]
    for _ in range(_MAX_CHOICES):
        if not stack:
            break
        start, left, chosen = stack.pop()
        if left == ONE and prod(map(len, chosen)) <= _MAX_PRODUCT_TERMS:
            yield reduce(_times, chosen)
        for place in reversed(range(start, len(choices))) if left != ONE else ():
            key, row = choices[place]
            if not left % key and (left == key or left >= key * key):
                stack.append((place, left // key, (*chosen, row)))

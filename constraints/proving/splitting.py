"""The steps of the search. Each turns a problem into cases that cover all its solutions.

A step gives None where it does not apply, and no cases at all if it refutes the problem. Steps
that can only be taken a finite number of times come first, and branching on a value comes last.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, product
from math import floor, gcd, inf, prod
from typing import TypeAlias

from constraints.algebra.conditions import eq, ge, gt, le, lt, ne, within
from constraints.algebra.logic import all_of, any_of, negate
from constraints.algebra.rewriting import Rewriter, evaluate
from constraints.proving import linear, polynomials
from constraints.proving.budget import SEARCH_WORK, SYMPY_WORK, Budget
from constraints.proving.relaxation import Relaxation
from constraints.terms.interning import make_expr, symbol
from constraints.terms.nodes import (
    AND,
    BROADCAST,
    EQ,
    FLOOR,
    GE,
    ISQRT,
    MAX,
    MIN,
    NAMED,
    NE,
    OR,
    SELECT,
    SYMBOL,
    Atom,
    Bound,
    Cond,
    Condition,
    Dim,
    DimExpr,
    walk,
)
from constraints.terms.polynomial import degree, is_constant_floor, scaled, shifted

Problem: TypeAlias = list[Cond]
Cases: TypeAlias = list[Problem] | None

_MAX_ARMS = 16
_MAX_ENUMERATED = 8
_MAX_RESIDUE_CASES = 130


class Splitter:
    """Splits one problem. `names` gives the names of new symbols."""

    def __init__(
        self, facts: list[Condition], relaxation: Relaxation, names: Iterator[str], budget: Budget
    ) -> None:
        self._facts, self._names, self._budget = facts, names, budget
        self._atoms, self._value = relaxation.atoms, relaxation.value

    def cases(self) -> Cases:
        for step in (
            self._by_violated_options,
            self._by_choice,
            self._by_equal_products,
            self._by_disequality,
            self._by_roots,
            self._by_factors,
            self._by_division,
            self._by_linear_system,
            self._by_options,
            self._by_value,
        ):
            if (cases := step()) is not None:
                return cases
        return None

    def _instead(self, fact: Condition, *options: Cond) -> list[Problem]:
        others: Problem = [other for other in self._facts if other is not fact]
        return [[*others, option] for option in options]

    def _replaced(self, atom: Atom, value: Dim, *extra: Cond) -> Problem:
        replace = Rewriter({}, atoms={atom: value})
        return [*map(replace, self._facts), *extra]

    def _new_symbol(self, lo: Bound, hi: Bound) -> DimExpr:
        return symbol(next(self._names), lo, hi)

    # ---- logic

    def _is_met(self, root: Condition) -> bool:
        """Whether the condition holds at the relaxation's solution."""
        met: dict[Condition, bool] = {}
        for node in walk([root]):
            if isinstance(node, Condition) and node.kind in (AND, OR):
                met[node] = (all if node.kind is AND else any)(met[part] for part in node.args)
            elif isinstance(node, Condition):
                value = self._value(node.args[0])
                met[node] = {GE: value >= 0, EQ: value == 0, NE: abs(value) >= 1}[node.kind]
        return met[root]

    def _split(self, facts: list[Condition]) -> Cases:
        if not facts:
            return None
        fact = min(facts, key=lambda fact: (len(fact.args), fact.weight, fact.key))
        if fact.kind is OR:
            return self._instead(fact, *fact.args)
        return self._instead(fact, ge(fact.args[0], 1), le(fact.args[0], -1))

    def _by_violated_options(self) -> Cases:
        return self._split([f for f in self._facts if f.kind is OR and not self._is_met(f)])

    def _by_disequality(self) -> Cases:
        """Linear systems go first, since one of their solved forms may settle both sides."""
        if linear.linear_equalities(self._facts):
            return None
        return self._split([f for f in self._facts if f.kind is NE and not self._is_met(f)])

    def _by_options(self) -> Cases:
        return self._split([fact for fact in self._facts if fact.kind in (OR, NE)])

    # ---- atoms

    def _by_choice(self) -> Cases:
        """Replace a min, max, select or broadcast by each arm, and a name by its formula.

        A root becomes a new symbol whose square is near the radicand.
        """
        for atom in self._atoms:
            args = atom.args
            if len(args) > _MAX_ARMS:
                continue
            if atom.kind is NAMED and args[0].weight < SEARCH_WORK // 8:
                return [self._replaced(atom, args[0])]
            if atom.kind is ISQRT:
                r = self._new_symbol(atom.lo, atom.hi)
                return [self._replaced(atom, r, le(r * r, args[0]), le(args[0], r * r + 2 * r))]
            if atom.kind is SELECT:
                arms = (args[1], args[0]), (args[2], negate(args[0]))
                return [self._replaced(atom, *arm) for arm in arms]
            if atom.kind is BROADCAST:
                # Where the arms do not broadcast, any arm that is not 1 may stand for the atom.
                ones = self._replaced(atom, 1, *[eq(arm, 1) for arm in args])
                return [ones, *[self._replaced(atom, arm, ne(arm, 1)) for arm in args]]
            if atom.kind in (MIN, MAX):
                # A tie goes to the earlier arm, so that the cases do not overlap.
                wins, beats = (ge, gt) if atom.kind is MAX else (le, lt)
                return [
                    self._replaced(
                        atom, a, *[beats(a, b) for b in args[:i]], *[wins(a, b) for b in args[i:]]
                    )
                    for i, a in enumerate(args)
                ]
        return None

    def _by_division(self) -> Cases:
        """Replace a division by a new symbol for its quotient. Those in equalities go first.

        So `a % b == 0` gives `a == b*q`, which simplifies the other divisions of a.
        """
        inner = [a for a in self._atoms if a.kind is FLOOR and a.depth == 1]
        if not inner:
            return None
        stated = {a for fact in self._facts if fact.kind is EQ for a in fact.args[0].children}
        atom = min(inner, key=lambda atom: (atom not in stated, degree(atom.args[0])))
        if is_constant_floor(atom) and (cases := self._by_residue(atom)):
            return cases
        x, d = atom.args
        q = self._new_symbol(atom.lo, atom.hi)
        if isinstance(d, int):
            return [self._replaced(atom, q, eq(x, d * q + self._new_symbol(0, d - 1)))]
        r = x - d * q
        # The relaxation cannot round, so it misses that two quotients are equal or differ by 1.
        rival = next((a.expr for a in inner if a is not atom and a.args[1] is d), 0)
        positive = self._replaced(atom, q, ge(r, 0), le(r, d - 1))
        cases = [[*positive, order(q, rival)] for order in (lt, eq, gt)]
        cases += [self._replaced(atom, q, le(r, 0), ge(r, d + 1))] if d.lo < 0 else []
        return cases + ([self._replaced(atom, q, eq(d, 0))] if d.lo <= 0 <= d.hi else [])

    def _by_residue(self, atom: Atom) -> Cases:
        """Try each residue of a symbol in a product: `(n*n + n)//2` is exact for even and odd n."""
        x, c = atom.args
        products = [(monomial, k) for monomial, k in x.terms if len(monomial) > 1]
        factors = {factor for monomial, _ in products for factor in monomial}
        if not products or c ** len(factors) > _MAX_RESIDUE_CASES:
            return None
        (n, *_), k = products[0]
        period = c // gcd(c, k)
        p = next((p for p in range(2, period + 1) if not period % p), None)
        if p is None:
            return None
        ends = [end // p if isinstance(end, int) else end for end in (n.lo, n.hi)]
        turns = self._new_symbol(*ends)
        values = [p * turns + residue for residue in range(p)]
        return [self._replaced(n, value, *within(value, n.lo, n.hi)) for value in values]

    # ---- with sympy

    def _by_linear_system(self) -> Cases:
        """Put in the general solution of the linear equalities."""
        if not (zeros := linear.linear_equalities(self._facts)):
            return None
        self._budget.left -= SYMPY_WORK
        solved = linear.integer_solutions(zeros, next(self._names))
        if isinstance(solved, bool):
            return None if solved else []
        replace = Rewriter({atom.name: value for atom, value in solved.items()})
        ranges = [limit for atom, v in solved.items() for limit in within(v, atom.lo, atom.hi)]
        return [[*map(replace, self._facts), *ranges]]

    def _by_equal_products(self) -> Cases:
        """Refute `x != 0` where x follows from the equalities, perhaps after cancelling factors."""
        zeros = [fact.args[0] for fact in self._facts if fact.kind is EQ]
        if all(degree(zero) < 2 for zero in zeros):
            return None
        nonzero = {atom for zero in zeros for atom in zero.children if atom.lo > 0 or atom.hi < 0}
        for fact in self._facts:
            if fact.kind is NE:
                self._budget.left -= SYMPY_WORK
                if polynomials.vanishes(fact.args[0], zeros, nonzero):
                    return []
        return None

    def _by_roots(self) -> Cases:
        """Restate a polynomial in one symbol as ranges: `n*n <= 1000` is `-31 <= n <= 31`."""
        for fact in self._facts:
            expr = fact.args[0]
            if fact.kind in (GE, EQ) and len(fact.symbols) == 1 and not expr.depth:
                if degree(expr) < 2 or (marks := polynomials.sign_changes(expr)) is None:
                    continue
                self._budget.left -= SYMPY_WORK
                return self._instead(fact, any_of(_ranges_where(fact, marks)))
        return None

    def _by_factors(self) -> Cases:
        """Restate a product's sign by those of its factors: `v*v == n*n` is `v == n or v == -n`."""
        for fact in self._facts:
            if fact.kind not in (GE, EQ) or degree(expr := fact.args[0]) < 2:
                continue
            self._budget.left -= 4 * len(expr.terms)
            for least in (0, 1) if fact.kind is GE else (0,):
                if (found := polynomials.factored(shifted(expr, least))) is None:
                    continue
                unit, powers = found
                zero = [] if least else [eq(part, 0) for part, _ in powers]
                positive = _signs_for_positive(unit, powers) if fact.kind is GE else []
                return self._instead(fact, *zero, *positive)
        return None

    # ---- branch and bound

    def _by_value(self) -> Cases:
        """Branch on a symbol where the relaxation's solution is no true solution."""
        symbols = [atom for atom in self._atoms if atom.kind is SYMBOL]
        values = {atom: self._value(atom.expr) for atom in self._atoms}
        terms = [term for row in linear.inequalities(self._facts) for term, _ in row.terms]
        wrong = {
            atom
            for term in terms
            if len(term) > 1 and self._value(_product(term)) != prod(values[a] for a in term)
            for atom in term
        }
        open_ = [atom for atom in symbols if atom in wrong or values[atom].denominator > 1]
        if not open_:
            return None
        atom = min(open_, key=lambda a: (a.hi - a.lo, a not in wrong, abs(values[a])))
        x, value = atom.expr, floor(values[atom])
        if atom.hi - atom.lo < _MAX_ENUMERATED:
            return [self._replaced(atom, n) for n in range(int(atom.lo), int(atom.hi) + 1)]
        options = [ge(x, value + 1), le(x, value - 1), eq(x, value)]
        return [[*self._facts, option] for option in options]


def _product(atoms: tuple[Atom, ...]) -> DimExpr:
    return make_expr(((atoms, 1),), 0)


def _ranges_where(fact: Condition, marks: list[int]) -> Iterator[Cond]:
    """The marks, and the stretches between them, where a fact in one symbol holds."""
    (atom,) = fact.symbols
    gaps = [(lo + 1, hi - 1) for lo, hi in pairwise([-inf, *marks, inf]) if hi - lo > 1]
    for lo, hi in [*gaps, *zip(marks, marks, strict=True)]:
        if evaluate(fact, {atom.name: int(min(max(0, lo), hi))}):
            yield all_of(within(atom.expr, lo, hi))


def _signs_for_positive(unit: int, powers: list[tuple[Dim, int]]) -> list[Cond]:
    """Each way to give the factors signs that make their product positive."""
    found = []
    for signs in product((1, -1), repeat=len(powers)):
        signed = list(zip(signs, powers, strict=True))
        if unit * prod(sign**power for sign, (_, power) in signed) > 0:
            found.append(all_of(ge(scaled(part, sign), 1) for sign, (part, _) in signed))
    return found

"""Simplifying formulas under facts in solved form, with no search.

Under `n <= s`, `min(n, s)` is `n`. This runs on every size of a report, so it tries only a few
facts against each comparison, one at a time.
"""

from __future__ import annotations

from typing import Any

from constraints.algebra.conditions import ge
from constraints.algebra.extrema import extremum
from constraints.algebra.logic import negate
from constraints.algebra.rewriting import Rewriter
from constraints.ranges import signs
from constraints.ranges.residue_tables import is_subset, table_of
from constraints.solving.range_substitution import Formula
from constraints.solving.solution import Solution
from constraints.terms.nodes import (
    BROADCAST,
    EQ,
    FLOOR,
    GE,
    MAX,
    MIN,
    SYMBOL,
    Atom,
    Cond,
    Condition,
    Dim,
    DimExpr,
    Node,
    depends_on,
)
from constraints.terms.polynomial import as_limit, combined, linear_atoms, quotient, scaled, split

_MAX_TRIED = 16  # facts tried against one comparison
_MAX_ARMS = 4


class Simplifier(Rewriter):
    """Uses the bindings, the domains, and each remaining fact on its own."""

    def __init__(self, solution: Solution) -> None:
        super().__init__({})
        self._solution = solution
        self._facts = {line.condition for line in solution.rest}
        stated = [*self._facts, *[domain.symbol for domain in solution.domains.values()]]
        self._stated_on = {each.symbols for each in stated}
        self._names = {atom.name for symbols in self._stated_on for atom in symbols}
        self._inequalities: dict[Atom, list[DimExpr]] = {}
        self._simplified: dict[Node, Any] = {}
        for condition, _ in solution.rest:
            if condition.kind is GE:
                for atom in condition.symbols:
                    self._inequalities.setdefault(atom, []).append(condition.args[0])
            elif condition.kind is EQ:
                self._learn(condition.args[0])
        self._replaces_atoms = bool(self._done)

    def _learn(self, zero: DimExpr) -> None:
        """Replace an atom that an equality gives a shorter value, as broadcast(a, b) == a does."""
        for atom, k in linear_atoms(zero):
            if atom.kind is not SYMBOL and abs(k) == 1 and 2 * atom.weight > zero.weight:
                self._done.setdefault(atom, scaled(combined(zero, atom.expr, -k), -k))

    def simplify(self, formula: Formula) -> Formula:
        if not isinstance(formula, Node):
            return formula
        if formula not in self._simplified:
            self._simplified[formula] = self._simpler(formula)
        result: Formula = self._simplified[formula]
        return result

    def _simpler(self, formula: Any) -> Any:
        solution = self._solution
        if solution.bindings and depends_on(formula, solution.bindings):
            formula = solution.bind(formula)
        if self._is_unaffected(formula):
            return formula
        if isinstance(formula, Condition) and (decided := self._limit(formula)) is not None:
            return decided
        simpler = solution.ranges(formula)
        may_change = isinstance(simpler, Node) and (simpler.branching or self._replaces_atoms)
        return self(simpler) if may_change else simpler

    def _is_unaffected(self, formula: Node | int) -> bool:
        """A symbolic division may get simpler under no fact at all."""
        if isinstance(formula, int):
            return True
        return not (formula.partial or depends_on(formula, self._names))

    def _limit(self, condition: Condition) -> Cond | None:
        """Decide a limit such as `n <= 5` by the symbol's range. None if that does not apply."""
        if (limit := as_limit(condition)) is None:
            return None
        atom, lo, hi = limit
        domain = self._solution.domains.get(atom.name)
        if domain is None or domain.symbol is not atom.expr or domain.span.modulus > 1:
            return None
        if hi < domain.span.lo or domain.span.hi < lo:
            return False
        return (lo <= domain.span.lo and domain.span.hi <= hi) or condition

    def _rebuilt(self, node: Node) -> Any:
        rebuilt = super()._rebuilt(node)
        if isinstance(rebuilt, Condition):
            return self._decided(rebuilt)
        atom = rebuilt.atom if isinstance(node, Atom) and isinstance(rebuilt, DimExpr) else None
        if atom is None or len(atom.args) > _MAX_ARMS:
            return rebuilt
        if atom.kind is BROADCAST:
            return next((arm for arm in atom.args if self._holds(ge(arm, 2))), rebuilt)
        if atom.kind in (MIN, MAX) and (self._inequalities or atom.partial):
            arms = list(atom.args)
            for arm in atom.args:
                sides = [(o, arm) if atom.kind is MAX else (arm, o) for o in arms if o is not arm]
                if any(self._is_at_least(*pair) for pair in sides):
                    arms.remove(arm)
            return extremum(atom.kind, tuple(arms))
        return rebuilt

    def _is_at_least(self, a: Dim, b: Dim) -> bool:
        """It also knows that `d*(x//d)` lies between `x - d + 1` and `x` if d is positive."""
        if self._holds(ge(a, b)):
            return True
        gap = a - b
        if not (isinstance(gap, DimExpr) and gap.partial):
            return False
        for atom in [atom for monomial, _ in gap.terms for atom in monomial if atom.kind is FLOOR]:
            (x, d), (k, rest) = atom.args, split(gap, atom)
            if isinstance(times := quotient(k, d), int) and self._holds(ge(d, 1)):
                return all(self._holds(ge(rest + times * end, 0)) for end in (x, x - d + 1))
        return False

    def _decided(self, condition: Condition) -> Cond:
        if (decided := self._limit(condition)) is not None:
            return decided
        symbols = condition.symbols
        if symbols not in self._stated_on and self._inequalities.keys().isdisjoint(symbols):
            return condition
        if self._holds(condition):
            return True
        return False if self._holds(negate(condition)) else condition

    def _holds(self, condition: Cond) -> bool:
        if not isinstance(condition, Condition):
            return condition
        if condition in self._facts:
            return True
        symbols = sorted(condition.symbols, key=lambda atom: atom.key)
        domain = self._solution.domains.get(symbols[0].name) if len(symbols) == 1 else None
        if domain and domain.symbol.atom is symbols[0] and (table := table_of(condition)):
            return is_subset(domain.table, table)
        if condition.kind is not GE:
            return False
        lists = [self._inequalities[atom] for atom in symbols if atom in self._inequalities]
        narrow = self._solution.ranges.narrow
        return any(
            signs.is_at_least(narrow(condition.args[0]), narrow(fact))
            for fact in min(lists, key=len, default=[])[:_MAX_TRIED]
        )

"""Facts in solved form: bindings, domains, and the rest.

Of `total == past + seq`, `seq % 8 == 0` and `total <= 512`, the first binds `total`, the second
gives `seq` a domain, and the third stays in the rest as `past + seq <= 512`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from constraints.algebra.conditions import eq, within
from constraints.algebra.logic import conjuncts
from constraints.algebra.rewriting import Rewriter
from constraints.ranges import residue_tables
from constraints.solving import domains
from constraints.solving.chains import chained, plain_equality
from constraints.solving.range_substitution import RangeSubstitution
from constraints.terms.nodes import (
    EQ,
    SYMBOL,
    Atom,
    Cond,
    Condition,
    Dim,
    DimExpr,
    depends_on,
    key_of,
)
from constraints.terms.polynomial import combined, linear_atoms, scaled

# A symbol's rank is its tier and its place in the tier. When two symbols are equal, the one of
# lower rank is kept. A symbol is never bound to a formula that holds a symbol of a higher tier.
Rank: TypeAlias = Callable[[str], tuple[int, int]]

_MAX_ROUNDS = 64
_FEW_FACTS = 24  # so few can take a round for each link of a chain
_ROUNDS_PER_CHAIN = 4


def by_name(name: str) -> tuple[int, int]:
    return 0, 0


class InconsistentError(Exception):
    """No integers satisfy the facts."""


class Line(NamedTuple):
    """A statement of the solved form, and the given fact that it mostly comes from."""

    condition: Condition
    source: Condition


class Domain:
    """The values that one symbol may take, and the facts that ruled the others out."""

    __slots__ = ("causes", "span", "symbol", "table")

    def __init__(self, atom: Atom) -> None:
        self.symbol = atom.expr
        self.table = [residue_tables.Piece(atom.lo, atom.hi, [1])]
        self.span = domains.Span(atom.lo, atom.hi, 1, 0)
        self.causes: list[tuple[residue_tables.Table, Condition]] = []

    def restrict(self, table: residue_tables.Table, source: Condition) -> bool:
        """Keep the members that are in the table too. False if none was lost."""
        joint = residue_tables.both(self.table, table) if self.causes else table
        if joint == self.table:
            return False
        if (span := domains.span(joint)) is None:
            raise InconsistentError
        self.table, self.span = joint, span
        self.causes.append((table, source))
        return True

    def lines(self) -> list[Line]:
        found = [s for s in domains.statements(self.table, self.symbol) if isinstance(s, Condition)]
        return [Line(statement, self._cause_of(statement)) for statement in found]

    def _cause_of(self, statement: Condition) -> Condition:
        stated = residue_tables.table_of(statement) if len(self.causes) > 1 else None
        for table, source in self.causes:
            if stated and residue_tables.is_subset(table, stated):
                return source
        return self.causes[-1][1]


class Solution:
    """Bindings, domains and the rest: together they say exactly what the facts say.

    The facts are sorted first, so the order in which they came never matters.
    """

    def __init__(self, facts: Iterable[Condition], rank: Rank = by_name) -> None:
        self._rank = rank
        self.bindings: dict[str, tuple[DimExpr, Dim, Condition]] = {}  # symbol, value, source
        self.domains: dict[str, Domain] = {}
        self.rest: list[Line] = []
        self.ranges = RangeSubstitution({})
        self.extend([Line(fact, fact) for fact in sorted(facts, key=_simplest_first)])

    def extend(self, lines: list[Line]) -> None:
        """Add facts about symbols that are not bound."""
        self.rest += lines
        for number in range(_MAX_ROUNDS):
            if len(self.rest) > _FEW_FACTS and number % _ROUNDS_PER_CHAIN == 0:
                sources = dict(self.rest)
                self.rest += [Line(plain, sources[fact]) for plain, fact in chained(sources)]
            if not (self.rest and self._round()):
                break
        self.bind = Rewriter({name: value for name, (_, value, _) in self.bindings.items()})

    def lines(self) -> list[Line]:
        found = []
        for x, value, source in self.bindings.values():
            if isinstance(equality := eq(x, value), Condition):
                found.append(Line(equality, source))
        return found + self.domain_lines() + self.rest

    def domain_lines(self) -> list[Line]:
        return [line for name in sorted(self.domains) for line in self.domains[name].lines()]

    def _round(self) -> bool:
        """Take the cheapest kind of step that applies. False if none does."""
        if self._bind(self._equal_symbols()):
            return True
        if self._restrict_domains():
            self._bind(self._pinned_symbols())
            self.ranges = RangeSubstitution(
                {each.symbol: each.span for each in self.domains.values()}
            )
            self._rewrite(self.ranges)
            return True
        if self._bind(self._solved_equalities()):
            return True
        return self._rewrite(self.ranges)

    def _rewrite(self, change: Callable[[Condition], Cond]) -> bool:
        lines: dict[Condition, Condition] = {}
        for condition, source in self.rest:
            changed = change(condition)
            if changed is False:
                raise InconsistentError
            if isinstance(changed, Condition):
                for part in conjuncts(changed):
                    lines.setdefault(part, source)
        before, self.rest = self.rest, [Line(*line) for line in lines.items()]
        return before != self.rest

    def _restrict_domains(self) -> bool:
        rest, changed = [], False
        for line in self.rest:
            table = residue_tables.table_of(line.condition)
            if table is not None:
                (atom,) = line.condition.symbols
                domain = self.domains.get(atom.name) or Domain(atom)
                try:
                    if domain.symbol is atom.expr:
                        if domain.restrict(table, line.source):
                            self.domains[atom.name], changed = domain, True
                        continue
                except residue_tables.NoTableError:
                    pass  # the joint period is too long, so the fact stays as it is
            rest.append(line)
        self.rest = rest
        return changed

    def _order(self, atom: Atom) -> tuple[tuple[int, int], str]:
        return self._rank(atom.name), atom.name

    def _pinned_symbols(self) -> dict[Atom, tuple[Dim, Condition]]:
        return {
            domain.symbol.terms[0][0][0]: (int(domain.span.lo), domain.causes[-1][1])
            for domain in self.domains.values()
            if domain.span.lo == domain.span.hi
        }

    def _equal_symbols(self) -> dict[Atom, tuple[Dim, Condition]]:
        """Each class of equal symbols is bound to its member of lowest rank."""
        neighbours: dict[Atom, list[tuple[Atom, Condition]]] = {}
        for condition, source in self.rest:
            if condition.kind is EQ and len(atoms := plain_equality(condition)) == 2:
                (a, _), (b, _) = atoms
                if a.name != b.name:
                    neighbours.setdefault(a, []).append((b, source))
                    neighbours.setdefault(b, []).append((a, source))
        bound: dict[Atom, tuple[Dim, Condition]] = {}
        for leader in sorted(neighbours, key=self._order):
            reached = [] if leader in bound else [leader]
            for atom in reached:
                for other, source in neighbours[atom]:
                    if other is not leader and other not in bound:
                        bound[other] = leader.expr, source
                        reached.append(other)
        return bound

    def _solved_equalities(self) -> dict[Atom, tuple[Dim, Condition]]:
        """Solve as many equalities for a symbol as can be substituted at once."""
        bound: dict[Atom, tuple[Dim, Condition]] = {}
        used: set[Atom] = set()
        for condition, source in self.rest:
            if condition.kind is not EQ or condition.partial:
                continue
            if any(atom in bound for atom in condition.symbols):
                continue
            solved = self._solved_for(condition.args[0])
            if solved is not None and solved[0] not in used:
                bound[solved[0]] = solved[1], source
                used |= condition.symbols
        return bound

    def _solved_for(self, expr: DimExpr) -> tuple[Atom, Dim] | None:
        """A symbol that `expr == 0` can be solved for without division, and its value."""
        tier = max(self._rank(atom.name)[0] for atom in expr.symbols)
        nonlinear = {
            inner
            for monomial, _ in expr.terms
            for atom in monomial
            if atom.kind is not SYMBOL or len(monomial) > 1
            for inner in atom.symbols
        }
        free = [
            (atom, k)
            for atom, k in linear_atoms(expr)
            if atom.kind is SYMBOL
            and abs(k) == 1
            and atom not in nonlinear
            and self._rank(atom.name)[0] == tier
        ]
        if not free:
            return None
        signs = [k > 0 for _, k in expr.terms] + [expr.const > 0] * bool(expr.const)
        # Prefer a symbol whose value has no minus sign, as in total == past + seq.
        atom, k = max(free, key=lambda term: (signs.count(term[1] > 0) == 1, self._order(term[0])))
        return atom, scaled(combined(expr, atom.expr, -k), -k)

    def _bind(self, bound: dict[Atom, tuple[Dim, Condition]]) -> bool:
        if not bound:
            return False
        values = {atom.name: value for atom, (value, _) in bound.items()}
        replace = Rewriter(values)
        self.bindings = {name: (x, replace(v), s) for name, (x, v, s) in self.bindings.items()}
        for atom, (value, source) in bound.items():
            self.bindings[atom.name] = atom.expr, value, source
            if domain := self.domains.pop(atom.name, None):
                self.rest += domain.lines()
            for limit in within(value, atom.lo, atom.hi):
                if limit is False:
                    raise InconsistentError
                if isinstance(limit, Condition):
                    self.rest.append(Line(limit, source))
        self._rewrite(lambda fact: replace(fact) if depends_on(fact, values) else fact)
        return True


def _simplest_first(fact: Condition) -> tuple[int, str]:
    return fact.weight, key_of(fact)

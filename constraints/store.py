"""A set of facts about sizes, and the questions that they answer.

The solved form answers most questions. The search and sympy are imported only when it does not, so
that plain inference starts quickly.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from constraints.algebra.choices import broadcastable
from constraints.algebra.conditions import eq, ge, gt
from constraints.algebra.division import divisible
from constraints.algebra.logic import negate
from constraints.solving.groups import Index, fewest, groups_of, indexed, linked
from constraints.solving.simplifier import Simplifier
from constraints.solving.solution import InconsistentError, Line, Rank, Solution, by_name
from constraints.statements import Relation, Size, Statement, Statements
from constraints.terms.nodes import Bound, Cond, Condition, Dim, DimExpr, Node, interval
from constraints.terms.polynomial import as_limit, is_linear

_SEARCHES_PER_END = 3  # one end of a range may cost as much as this many searches that give up
_BLAME_WORK = 10_000  # facts solved while those at fault are singled out


class ContradictionError(Exception):
    """The facts cannot all hold. `facts` are the few that clash."""

    def __init__(self, facts: list[Any]) -> None:
        super().__init__(f"these cannot all hold: {'; '.join(map(str, facts))}")
        self.facts = facts

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.facts,), self.__dict__


class ConstraintStore:
    """Equalities, inequalities, divisibility and broadcastability over integers.

    Sizes may be ints, text, DimExprs or sympy expressions. A name stands for a size, so for a
    number from 0 up, unless some fact holds a symbol of that name. Answers never depend on the
    order of the facts. A question to a store whose facts clash raises ContradictionError.
    """

    def __init__(self, facts: Iterable[Statement] = (), *, rank: Rank = by_name) -> None:
        self._rank = rank
        self._statements = Statements()
        self._dim, self._condition = self._statements.size, self._statements.condition
        self._forget()
        for fact in facts:
            self._statements.add(fact)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), rank=self._rank), (self._statements.given,)

    def _forget(self) -> None:
        self._solved: tuple[Solution, Simplifier] | None = None
        self._by_symbol: Index | None = None
        self._decided: dict[Condition, bool | None] = {}
        self._searched_for_conflict = False

    # ---- facts

    def add(self, fact: Statement) -> None:
        """Add any condition, such as `"h % 32 == 0"`."""
        self._statements.add(fact)
        self._forget()

    def add_equal(self, a: Size, b: Size) -> None:
        self.add(Relation(eq, a, b, "{} == {}"))

    def add_greater(self, a: Size, b: Size) -> None:
        self.add(Relation(gt, a, b, "{} > {}"))

    def add_greater_than_one(self, size: Size) -> None:
        self.add_greater(size, 1)

    def add_divisible(self, size: Size, divisor: Size) -> None:
        self.add(Relation(divisible, size, divisor, "{1} divides {0}"))

    def add_broadcastable(self, a: Size, b: Size) -> None:
        self.add(Relation(broadcastable, a, b, "{} broadcasts with {}"))

    @property
    def facts(self) -> list[Condition]:
        return sorted(self._statements.parts, key=lambda fact: fact.key)

    def to_sympy(self) -> list[Any]:
        """The facts as sympy relations, then the ranges that sympy's symbols cannot carry."""
        from constraints.sympy_bridge import to_sympy

        relations = [to_sympy(fact) for fact in self.facts]
        atoms = {atom for fact in self.facts for atom in fact.symbols}
        for atom in sorted(atoms, key=lambda atom: atom.key):
            if isinstance(atom.lo, int) and atom.lo:
                relations.append(to_sympy(atom.expr) >= atom.lo)
            if isinstance(atom.hi, int):
                relations.append(to_sympy(atom.expr) <= atom.hi)
        return relations

    # ---- questions

    def decide(self, question: Statement) -> bool | None:
        """True or False if the facts prove it, None if they do not or the search gives up."""
        self._raise_on_conflict()
        condition = self._simplifier().simplify(self._condition(question))
        if not isinstance(condition, Condition):
            return bool(condition)
        if condition not in self._decided:
            related = self._related(condition)
            proved = _refutes([*related, negate(condition)])
            refuted = not proved and _refutes([*related, condition])
            self._decided[condition] = proved if proved or refuted else None
        return self._decided[condition]

    def is_equal(self, a: Size, b: Size) -> bool:
        """True if proved. False says nothing, here and in the other `is_` questions."""
        return self.decide(eq(self._dim(a), self._dim(b))) is True

    def is_greater(self, a: Size, b: Size) -> bool:
        return self.decide(gt(self._dim(a), self._dim(b))) is True

    def is_greater_than_one(self, size: Size) -> bool:
        return self.decide(ge(self._dim(size), 2)) is True

    def is_divisible(self, size: Size, divisor: Size) -> bool:
        return self.decide(divisible(self._dim(size), self._dim(divisor))) is True

    def is_broadcastable(self, a: Size, b: Size) -> bool:
        return self.decide(broadcastable(self._dim(a), self._dim(b))) is True

    def simplify(self, size: Size) -> Dim:
        """The simplest formula found that equals the size wherever the facts hold."""
        simplifier = self._solved[1] if self._solved else self._simplifier()
        return simplifier.simplify(size if type(size) is DimExpr else self._dim(size))

    def simplify_condition(self, condition: Statement) -> Cond:
        """Like `simplify`. It never searches, so it is quick, and proves less than `decide`."""
        return self._simplifier().simplify(self._condition(condition))

    def bounds(self, size: Size) -> tuple[Bound, Bound]:
        """The narrowest range that the facts are proved to leave the size. An open end is infinite.

        So `past + seq <= 512` bounds `past`. Each end takes some searches; see `quick_bounds`.
        """
        self._raise_on_conflict()
        dim = self.simplify(size)
        lo, hi = self.quick_bounds(dim)
        if isinstance(dim, int):
            return lo, hi
        facts = self._related(dim)
        if is_linear(dim) and all(as_limit(fact) for fact in facts):
            return lo, hi
        from constraints.proving.budget import Budget
        from constraints.proving.optimization import upper_bound

        lo = -upper_bound(-dim, -lo, facts, Budget(_SEARCHES_PER_END))
        return lo, upper_bound(dim, hi, facts, Budget(_SEARCHES_PER_END))

    def quick_bounds(self, size: Size) -> tuple[Bound, Bound]:
        """A range that holds the size, from each symbol's own range. It never searches."""
        return interval(self.solution().ranges.narrow(self.simplify(size)))

    def solved_form(self) -> list[Line]:
        """Few conditions that say exactly what the facts say, each with a fact that it is from."""
        lines, wholes = self.solution().lines(), self._statements.parts
        return [Line(line.condition, wholes.get(line.source, line.source)) for line in lines]

    def conflict(self) -> list[Any]:
        """Facts that contradict each other, as few as a capped search finds; or none."""
        try:
            solution = self.solution()
        except ContradictionError as error:
            return error.facts
        if not self._searched_for_conflict:
            for group in groups_of([line.condition for line in solution.rest]):
                if _refutes(self._related(*group)):
                    return self._blamed()
            self._searched_for_conflict = True
        return []

    # ---- solving

    def solution(self) -> Solution:
        if self._solved is None:
            if false := self._statements.false:
                raise ContradictionError(false[:1])
            try:
                self._solved = _solve(self._statements.parts, self._rank)
            except InconsistentError:
                raise ContradictionError(self._blamed()) from None
        return self._solved[0]

    def _raise_on_conflict(self) -> None:
        if conflict := self.conflict():
            raise ContradictionError(conflict)

    def _simplifier(self) -> Simplifier:
        self.solution()
        assert self._solved is not None
        return self._solved[1]

    def _related(self, *formulas: Node) -> list[Condition]:
        """The solved facts that share symbols with these, however indirectly."""
        if self._by_symbol is None:
            solution = self.solution()
            lines = solution.domain_lines()
            self._by_symbol = indexed([line.condition for line in lines + solution.rest])
        return linked(formulas, self._by_symbol)

    def _blamed(self) -> list[Any]:
        def clash(facts: list[Condition]) -> bool:
            try:
                _solve(facts, self._rank)
            except InconsistentError:
                return True
            return _refutes(facts)

        groups = sorted(groups_of(self.facts), key=len)
        facts = next(filter(clash, groups), self.facts)
        facts = fewest(facts[::-1], clash, _BLAME_WORK + 4 * len(facts))[::-1]
        return list(dict.fromkeys(self._statements.parts[fact] for fact in facts))


def _refutes(facts: Iterable[Cond]) -> bool:
    from constraints.proving.refutation import refutes

    return refutes(facts)


def _solve(facts: Iterable[Condition], rank: Rank) -> tuple[Solution, Simplifier]:
    solution = Solution(facts, rank)
    if not solution.rest:
        return solution, Simplifier(solution)
    from constraints.proving.completion import complete, simplifier_for

    complete(solution)
    return solution, simplifier_for(solution)

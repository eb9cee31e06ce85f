"""The search for a proof that facts cannot hold together.

Each step turns a problem into simpler ones that cover all its solutions. The number of steps is
capped, so the search always ends, and in the same way on every machine.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count, islice, product

from constraints.algebra.conditions import eq, ge
from constraints.algebra.logic import conjuncts, negate
from constraints.algebra.rewriting import Rewriter, evaluate
from constraints.proving import linear
from constraints.solving import domains
from constraints.solving.solution import Domain, InconsistentError, Solution
from constraints.terms.interning import symbol
from constraints.terms.nodes import (
    BROADCAST,
    EQ,
    FLOOR,
    GE,
    MAX,
    NAMED,
    NE,
    OR,
    SELECT,
    SYMBOL,
    Atom,
    Cond,
    Condition,
    Dim,
    DimExpr,
    Node,
    postorder,
)
from constraints.terms.polynomial import is_linear, scaled

Problem = list[Cond]

_MAX_WORK = 20_000  # the summed size of all the problems tried
_SYMPY_WORK = 400  # what a run of the simplex method counts as
_MAX_SIMPLEX_RUNS = 12
_MAX_ENUMERATED = 16
_WITNESS_TRIES = 24


def inequalities(facts: Iterable[Condition]) -> list[DimExpr]:
    """The formulas that the plain comparisons among the facts make non-negative."""
    rows = [fact.args[0] for fact in facts if fact.kind in (GE, EQ)]
    return rows + [scaled(fact.args[0], -1) for fact in facts if fact.kind is EQ]


def linear_equalities(facts: Iterable[Condition]) -> list[DimExpr]:
    """The linear formulas that the facts make zero."""
    return [fact.args[0] for fact in facts if fact.kind is EQ and is_linear(fact.args[0])]


class Budget:
    """Work that many searches share, so that their number does not multiply the cap of each."""

    def __init__(self, searches: int) -> None:
        self.left = searches * _MAX_WORK


def refutes(facts: Iterable[Cond], budget: Budget | None = None) -> bool:
    """True if it is proved that no integers satisfy all the facts."""
    budget = budget or Budget(1)
    search = _Search(min(budget.left, _MAX_WORK))
    refuted = search.refutes(list(facts))
    budget.left -= search.work
    return refuted


def _presolve(problem: Problem) -> list[Condition] | None:
    """The facts left after solving natively, with ranges moved into the symbols themselves."""
    for _ in range(2):  # moving ranges in can decide a fact
        if False in problem:
            return None
        facts = {part for f in problem if isinstance(f, Condition) for part in conjuncts(f)}
        try:
            solution = Solution(facts)
        except InconsistentError:
            return None
        if not solution.rest:
            return []
        live = {atom.name for line in solution.rest for atom in line.condition.symbols}
        lines = [
            line
            for name in sorted(live & solution.domains.keys())
            for line in solution.domains[name].lines()
        ]
        problem = [solution.ranges.narrow(line.condition) for line in solution.rest + lines]
    if False in problem:
        return None
    return [part for fact in problem if isinstance(fact, Condition) for part in conjuncts(fact)]


def _size(problem: Problem) -> int:
    """The number of distinct nodes and terms, those behind names included."""
    seen: set[Node] = set()
    size = 0
    for fact in problem:
        for node in postorder(fact, seen) if isinstance(fact, Condition) else ():
            seen.add(node)
            size += len(node.terms) if isinstance(node, DimExpr) else 1
            if size > _MAX_WORK:
                return size
    return size


def _symbols(facts: list[Condition]) -> list[Atom]:
    return sorted({atom for fact in facts for atom in fact.symbols}, key=lambda atom: atom.key)


def _has_witness(facts: list[Condition]) -> bool:
    """Most undecided questions end here, at a few small sizes, before sympy is imported."""
    from random import Random

    atoms = _symbols(facts)
    small = [
        [0, 1, -1, 2, -2] if atom.lo < 0 < atom.hi else list(domains.members(Domain(atom).table, 4))
        for atom in atoms
    ]
    small = [
        [v for v in values if a.lo <= v <= a.hi] for a, values in zip(atoms, small, strict=True)
    ]
    random = Random(0)
    points = [tuple(map(random.choice, small)) for _ in range(_WITNESS_TRIES)]
    for point in *islice(product(*small), 1), *points:
        sizes = {atom.name: value for atom, value in zip(atoms, point, strict=True)}
        if all(evaluate(fact, sizes) for fact in facts):
            return True
    return False


def _innermost(facts: list[Condition]) -> Iterator[Atom]:
    seen: set[Node] = set()
    for fact in facts:
        for node in postorder(fact, seen):
            seen.add(node)
            if isinstance(node, Atom) and node.kind is not SYMBOL:
                yield node


def _replaced(facts: list[Condition], atom: Atom, value: Dim, *extra: Cond) -> Problem:
    replace = Rewriter({}, atoms={atom: value})
    return [*map(replace, facts), *extra]


class _Search:
    def __init__(self, most: int) -> None:
        self.work, self._most = 0, most
        self._simplex_runs = 0
        self._names = (f"#{number}_" for number in count())

    def refutes(self, first: Problem) -> bool:
        stack = [first]
        while stack:
            problem = stack.pop()
            self.work += 20 + _size(problem)
            if self.work > self._most:
                return False
            facts = _presolve(problem)
            if facts is None:
                continue
            if not facts or _has_witness(facts) or (cases := self._cases(facts)) is None:
                return False
            stack += cases
        return True

    def _cases(self, facts: list[Condition]) -> list[Problem] | None:
        """Problems that cover the facts' solutions; none if they are refuted; None if stuck."""
        rows = linear.shortened(inequalities(facts))
        if rows is None:
            return []
        for step in self._unfolded, self._parametrised, self._factored, self._alternatives:
            if (cases := step(facts)) is not None:
                return cases
        if rows and self._simplex_runs < _MAX_SIMPLEX_RUNS:
            self._simplex_runs += 1
            self.work += _SYMPY_WORK
            if linear.is_infeasible(rows):
                return []
        return self._enumerated(facts)

    def _unfolded(self, facts: list[Condition]) -> list[Problem] | None:
        """Replace one atom by what defines it."""
        atom = next(_innermost(facts), None)
        if atom is None:
            return None
        args = atom.args
        if len(args) > _MAX_ENUMERATED:
            return None
        if atom.kind is NAMED:
            return [_replaced(facts, atom, args[0])] if args[0].weight < _MAX_WORK // 8 else None
        if atom.kind is SELECT:
            arms = (args[1], args[0]), (args[2], negate(args[0]))
            return [_replaced(facts, atom, *arm) for arm in arms]
        if atom.kind is FLOOR:
            x, d = args
            q = symbol(next(self._names), atom.lo, atom.hi)
            if isinstance(d, int):
                r = symbol(next(self._names), 0, d - 1)
                return [_replaced(facts, atom, q, eq(x, d * q + r))]
            r = x - d * q
            defined = (ge(r, 0) & ge(d - 1, r)) | (ge(0, r) & ge(r, d + 1)) | eq(d, 0)
            return [_replaced(facts, atom, q, defined)]
        if atom.kind is BROADCAST:
            # Where it has no meaning, any arm that is not 1 may stand for it.
            ones = [eq(arm, 1) for arm in args]
            return [
                _replaced(facts, atom, 1, *ones),
                *[_replaced(facts, atom, arm, negate(eq(arm, 1))) for arm in args],
            ]
        sign = 1 if atom.kind is MAX else -1
        return [_replaced(facts, atom, a, *[ge(sign * a, sign * b) for b in args]) for a in args]

    def _parametrised(self, facts: list[Condition]) -> list[Problem] | None:
        zeros = linear_equalities(facts)
        solved = linear.integer_solutions(zeros, next(self._names)) if zeros else True
        if isinstance(solved, bool):
            return None if solved else []
        replace = Rewriter({atom.name: value for atom, value in solved.items()})
        ranges = [ge(v, atom.lo) for atom, v in solved.items() if isinstance(atom.lo, int)]
        ranges += [ge(atom.hi, v) for atom, v in solved.items() if isinstance(atom.hi, int)]
        return [[*map(replace, facts), *ranges]]

    def _factored(self, facts: list[Condition]) -> list[Problem] | None:
        for fact in facts:
            if fact.kind in (EQ, NE) and len(fact.args[0].terms[0][0]) > 1:
                self.work += 4 * len(fact.args[0].terms)
                parts = linear.factors(fact.args[0])
                others: Problem = [other for other in facts if other is not fact]
                if parts == [fact.args[0]]:
                    continue
                if fact.kind is NE:
                    return [[*others, *[negate(eq(part, 0)) for part in parts]]]
                return [[*others, eq(part, 0)] for part in parts]
        return None

    def _alternatives(self, facts: list[Condition]) -> list[Problem] | None:
        splits = [fact for fact in facts if fact.kind in (OR, NE)]
        if not splits:
            return None
        fact = min(
            splits, key=lambda fact: (fact.kind is NE, len(fact.args), fact.weight, fact.key)
        )
        options = fact.args if fact.kind is OR else (ge(fact.args[0], 1), ge(-1, fact.args[0]))
        others: Problem = [other for other in facts if other is not fact]
        return [[*others, option] for option in options]

    def _enumerated(self, facts: list[Condition]) -> list[Problem] | None:
        atom = min(_symbols(facts), key=lambda atom: atom.hi - atom.lo)
        if atom.hi - atom.lo >= _MAX_ENUMERATED:
            return None
        values = range(int(atom.lo), int(atom.hi) + 1)
        return [_replaced(facts, atom, value) for value in values]

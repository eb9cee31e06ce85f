"""The solved form of facts, completed by sympy where the native solver leaves equalities open.

Most models state no such equality, and then sympy is never imported.
"""

from __future__ import annotations

from collections.abc import Iterable

from constraints.algebra.conditions import eq, ne
from constraints.proving import linear
from constraints.proving.refutation import refutes
from constraints.solving.solution import InconsistentError, Line, Rank, Solution
from constraints.terms.nodes import EQ, Condition, DimExpr
from constraints.terms.polynomial import degree


def solve(facts: Iterable[Condition], rank: Rank) -> Solution:
    """The solved form. Raises InconsistentError if that shows the facts to clash."""
    solution = Solution(facts, rank)
    if solution.rest:
        for find in _only_factors, _values_from_linear_system:
            if lines := find(solution):
                solution.extend(lines)
        rows = linear.inequalities([line.condition for line in solution.rest])
        narrowed = [solution.ranges.narrow(row) for row in rows] if len(rows) > 1 else []
        if linear.shortened([row for row in narrowed if isinstance(row, DimExpr)]) is None:
            raise InconsistentError
    return solution


def product_equalities(solution: Solution) -> list[Line]:
    """The equalities that hold a product and are defined everywhere, as a reshape's is."""
    equalities = [line for line in solution.rest if line.condition.kind is EQ]
    return [e for e in equalities if degree(e.condition.args[0]) > 1 and not e.condition.partial]


def _only_factors(solution: Solution) -> list[Line]:
    """For each product that is 0, the one factor that must be: `v*v == n*n` gives `v == n`."""
    found = []
    narrow = solution.ranges.narrow
    for fact, source in product_equalities(solution):
        from constraints.proving.polynomials import factored

        if parts := factored(fact.args[0]):
            for factor, _ in parts[1]:
                zero = eq(factor, 0)
                if isinstance(zero, Condition) and refutes([narrow(fact), narrow(ne(factor, 0))]):
                    found.append(Line(zero, source))
    return found


def _values_from_linear_system(solution: Solution) -> list[Line]:
    """The symbols that have one value in all the integer solutions of the linear equalities."""
    zeros = linear.linear_equalities(line.condition for line in solution.rest)
    if sum(len(zero.terms) for zero in zeros) <= len({a for zero in zeros for a in zero.symbols}):
        return []  # no two of them share a symbol
    values = linear.integer_solutions(zeros, "#")
    if values is True:
        return []
    if values is False:
        raise InconsistentError
    pinned = [eq(atom.expr, value) for atom, value in values.items() if isinstance(value, int)]
    if False in pinned:
        raise InconsistentError
    source = next(line.source for line in solution.rest if line.condition.args[0] in zeros)
    return [Line(condition, source) for condition in pinned if isinstance(condition, Condition)]

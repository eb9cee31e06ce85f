"""The solved form of facts, completed by sympy where the native solver leaves equalities open.

Most models state no such equality, and then sympy is never imported.
"""

from __future__ import annotations

from constraints.algebra.conditions import eq, ne
from constraints.algebra.logic import conjuncts, negate
from constraints.proving import linear
from constraints.solving.simplifier import Simplifier
from constraints.solving.solution import InconsistentError, Line, Solution
from constraints.terms.nodes import AND, EQ, FLOOR, NE, OR, Atom, Condition, DimExpr
from constraints.terms.polynomial import degree


def complete(solution: Solution) -> None:
    """Add what follows to the solved form. Raises InconsistentError if the facts prove to clash."""
    for find in _only_options, _proved_conclusions, _only_factors, _values_from_linear_system:
        if lines := find(solution):
            solution.extend(lines)
    rows = linear.inequalities([line.condition for line in solution.rest])
    narrowed = [solution.ranges.narrow(row) for row in rows] if len(rows) > 1 else []
    if linear.shortened([row for row in narrowed if isinstance(row, DimExpr)]) is None:
        raise InconsistentError


def simplifier_for(solution: Solution) -> Simplifier:
    """The plain simplifier, unless the facts equate some product with something."""
    if not (zeros := [fact.args[0] for fact, _ in _product_equalities(solution)]):
        return Simplifier(solution)
    from constraints.proving.equal_products import ProductSimplifier

    return ProductSimplifier(solution, zeros)


def _product_equalities(solution: Solution) -> list[Line]:
    """The equalities that hold a product and are defined everywhere, as a reshape's is."""
    equalities = [line for line in solution.rest if line.condition.kind is EQ]
    products = [e for e in equalities if degree(e.condition.args[0]) > 1]
    # One that divides a product, such as (a*b) % 2 == 0, equates it with nothing new.
    return [line for line in products if not any(map(_is_opaque, line.condition.args[0].children))]


def _is_opaque(atom: Atom) -> bool:
    return atom.partial or (atom.kind is FLOOR and degree(atom.args[0]) > 1)


def _only_options(solution: Solution) -> list[Line]:
    """From `a == b or (c and d)` and `not c or not d`, conclude that `a == b`.

    A `Reshape` states this pair: the element counts agree unless a 0 copies a size, and none does.
    """
    choices = [line for line in solution.rest if line.condition.kind is OR]
    stated = {line.condition for line in choices}
    found = []
    for choice, source in choices if len(choices) > 1 else ():
        plain = [option for option in choice.args if option.kind is not AND]
        others = [option for option in choice.args if option.kind is AND]
        if len(plain) == 1 and plain[0].kind is EQ and stated.issuperset(map(negate, others)):
            found.append(Line(plain[0], source))
    return found


def _proved_conclusions(solution: Solution) -> list[Line]:
    """For each fact such as `a*b != c or x == y`, its equality if the other facts prove it."""
    found = []
    for fact, source in solution.rest:
        equalities = [option for option in fact.args if fact.kind is OR and option.kind is EQ]
        if len(equalities) != 1 or equalities[0].depth or not _has_product_premise(fact):
            continue
        from constraints.proving.refutation import refutes

        related = [f for f, _ in solution.rest if f.symbols <= fact.symbols and not f.partial]
        if refutes(map(solution.ranges.narrow, [*related, negate(equalities[0])])):
            found.append(Line(equalities[0], source))
    return found


def _has_product_premise(fact: Condition) -> bool:
    parts = [part for option in fact.args for part in conjuncts(option)]
    return any(part.kind is NE and degree(part.args[0]) > 1 for part in parts)


def _only_factors(solution: Solution) -> list[Line]:
    """For each product that is 0, the one factor that must be: `v*v == n*n` gives `v == n`."""
    found = []
    narrow = solution.ranges.narrow
    for fact, source in _product_equalities(solution):
        from constraints.proving.polynomials import factored
        from constraints.proving.refutation import refutes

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

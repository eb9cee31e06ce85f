"""Linear reasoning and factoring with sympy. Answers are checked, and tasks capped in size."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import inf, prod

from constraints.terms.interning import make_expr, symbol
from constraints.terms.nodes import CACHE_SIZE, Atom, Dim, DimExpr, Monomial
from constraints.terms.polynomial import (
    combined,
    common_atoms,
    content,
    divided,
    product,
    scaled,
    shifted,
    summed,
)

_MAX_CELLS = 1600  # rows times columns of a matrix given to sympy
_MAX_COEFFICIENT = 2**128
_MAX_FACTORED_TERMS = 12
_MAX_ROWS = 2000


def _columns(rows: Sequence[DimExpr]) -> list[Monomial] | None:
    found = list(dict.fromkeys(monomial for row in rows for monomial, _ in row.terms))
    huge = any(abs(k) > _MAX_COEFFICIENT for row in rows for _, k in row.terms)
    return None if huge or len(found) * len(rows) > _MAX_CELLS else found


def _matrix(rows: Sequence[DimExpr], columns: list[Monomial]) -> list[list[int]]:
    return [[terms.get(column, 0) for column in columns] for terms in (dict(r.terms) for r in rows)]


def integer_solutions(zeros: Sequence[DimExpr], prefix: str) -> dict[Atom, Dim] | bool:
    """All integer solutions of a linear system, in new symbols whose names start with `prefix`.

    False if there is none, and True if the system is past the cap.
    """
    from sympy import ZZ, Matrix
    from sympy.matrices.normalforms import smith_normal_decomp

    columns = _columns(zeros)
    if columns is None:
        return True
    system = Matrix(_matrix(zeros, columns))
    diagonal, left, right = smith_normal_decomp(system, domain=ZZ)
    if left * system * right != diagonal or not diagonal.is_diagonal():
        return True
    steps: list[Dim] = [symbol(f"{prefix}{i}", -inf) for i in range(len(columns))]
    for i, target in enumerate(left * Matrix([-zero.const for zero in zeros])):
        pivot = int(diagonal[i, i]) if i < len(columns) else 0
        if int(target) % pivot if pivot else target:
            return False
        if pivot:
            steps[i] = int(target) // pivot
    return {
        column[0]: summed(scaled(step, int(right[i, j])) for j, step in enumerate(steps))
        for i, column in enumerate(columns)
    }


def _with_ranges(rows: Sequence[DimExpr]) -> set[DimExpr]:
    found = set(rows)
    for monomial in {monomial for row in rows for monomial, _ in row.terms}:
        term = make_expr(((monomial, 1),), 0)
        ends = [shifted(term, -term.lo)] if isinstance(term.lo, int) else []
        ends += [combined(term.hi, term, -1)] if isinstance(term.hi, int) else []
        found.update(end for end in ends if isinstance(end, DimExpr))
    return found


def shortened(rows: Sequence[DimExpr]) -> list[DimExpr] | None:
    """Eliminate the terms that cost no new rows, as in a chain. None if that refutes the rows.

    Each row is at least 0, and each monomial counts as a variable of its own.
    """
    if len(rows) > _MAX_ROWS:
        return list(rows)
    uses: dict[Monomial, dict[DimExpr, int]] = {}

    def enter(row: DimExpr) -> None:
        for monomial, k in row.terms:
            uses.setdefault(monomial, {})[row] = k

    for row in sorted(_with_ranges(rows), key=lambda row: row.key):
        enter(row)
    for monomial in list(uses):
        tightest: dict[object, DimExpr] = {}
        for row in sorted(uses[monomial], key=lambda row: -row.const):
            tightest[row.terms] = row
        signed = [(row, uses[monomial][row]) for row in tightest.values()]
        lower, upper = [p for p in signed if p[1] > 0], [p for p in signed if p[1] < 0]
        if len(lower) * len(upper) > len(signed):
            continue
        for row in list(uses[monomial]):
            for other, _ in row.terms:
                del uses[other][row]
        for joined in [combined(scaled(a, -k), b, j) for a, j in lower for b, k in upper]:
            if isinstance(joined, DimExpr):
                enter(divided(joined, content(joined)))
            elif joined < 0:
                return None
    return list(dict.fromkeys(row for users in uses.values() for row in users))


def is_infeasible(rows: Sequence[DimExpr]) -> bool:
    """Whether some mix of the rows, each at least 0, adds up to a negative number."""
    from sympy import Matrix
    from sympy.solvers.simplex import linprog

    columns = _columns(rows)
    if not columns:
        return False
    # The weights start at 0, which is feasible, so the simplex method needs no first phase.
    cancels = Matrix(_matrix(rows, columns)).T
    limits = Matrix.vstack(cancels, -cancels, Matrix([[1] * len(rows)]))
    room = Matrix([0] * (2 * len(columns)) + [1])
    _, weights = linprog(Matrix([[row.const for row in rows]]), limits, room)
    scale = prod({int(weight.denominator) for weight in weights})
    mix = summed(scaled(row, int(w * scale)) for row, w in zip(rows, weights, strict=True) if w > 0)
    return isinstance(mix, int) and mix < 0


@lru_cache(CACHE_SIZE)
def factors(expr: DimExpr) -> list[Dim]:
    """The distinct irreducible factors of a polynomial, which is 0 exactly if one of them is."""
    counts = Counter(atom for monomial, _ in expr.terms for atom in monomial)
    atoms = list(counts)
    too_large = (
        max(len(expr.terms), 2 * len(atoms), 2 * len(expr.terms[0][0])) > _MAX_FACTORED_TERMS
    )
    # With an atom that stands just once, only a factor of every term could split off.
    if too_large or not _columns([expr]) or (1 in counts.values() and not common_atoms(expr)):
        return [expr]
    from sympy import Dummy, Poly

    powers = {
        tuple(map(monomial.count, atoms)): k for monomial, k in (*expr.terms, ((), expr.const))
    }
    unit, parts = Poly.from_dict(powers, *[Dummy() for _ in atoms]).factor_list()
    found: list[Dim] = []
    whole: Dim = int(unit)
    for part, count in parts:
        terms = []
        for exponents, k in part.terms():
            term: Dim = int(k)
            for atom, exponent in zip(atoms, exponents, strict=True):
                for _ in range(exponent):
                    term = product(term, atom.expr)
            terms.append(term)
        found.append(summed(terms))
        for _ in range(count):
            whole = product(whole, found[-1])
    return found if whole is expr else [expr]

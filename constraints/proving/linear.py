"""Linear systems over the integers: equalities by sympy's Smith normal form, and short chains.

Each row is a formula that is at least 0, or exactly 0. The Smith form is checked before it is used.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf

from constraints.terms.interning import make_expr, symbol
from constraints.terms.nodes import EQ, GE, Atom, Condition, Dim, DimExpr, Monomial
from constraints.terms.polynomial import (
    combined,
    content,
    divided,
    is_linear,
    scaled,
    shifted,
    summed,
)

_MAX_CELLS = 1600  # rows times columns of a matrix given to sympy
_MAX_BITS = 8000  # in all its coefficients
_MAX_SMITH_SIZE = 3000  # those bits times the rows; the entries can double in length with each row
_MAX_COEFFICIENT = 2**128  # in a solution
_MAX_ROWS = 2000


def inequalities(facts: Iterable[Condition]) -> list[DimExpr]:
    """The formulas that the plain comparisons among the facts make non-negative."""
    rows = [fact.args[0] for fact in facts if fact.kind in (GE, EQ)]
    return rows + [scaled(fact.args[0], -1) for fact in facts if fact.kind is EQ]


def linear_equalities(facts: Iterable[Condition]) -> list[DimExpr]:
    """The linear formulas that the facts make zero."""
    return [fact.args[0] for fact in facts if fact.kind is EQ and is_linear(fact.args[0])]


def integer_solutions(zeros: Sequence[DimExpr], prefix: str) -> dict[Atom, Dim] | bool:
    """All integer solutions of a linear system, in new symbols whose names start with `prefix`.

    False if there is none, and True if the system is past the cap.
    """
    atoms = list(dict.fromkeys(atom for zero in zeros for atom in zero.children))
    bits = sum(k.bit_length() for zero in zeros for _, k in zero.terms)
    if len(atoms) * len(zeros) > _MAX_CELLS or bits > _MAX_BITS:
        return True
    from sympy import ZZ
    from sympy.polys.matrices import DomainMatrix
    from sympy.polys.matrices.normalforms import smith_normal_decomp

    coefficients = [(dict(zero.terms), zero.const) for zero in zeros]
    rows = [[terms.get((atom,), 0) for atom in atoms] + [-const] for terms, const in coefficients]
    whole = DomainMatrix.from_list(rows, ZZ)
    echelon, scale, pivots = whole.rref_den()
    if len(atoms) in pivots:
        return False
    if len(pivots) == len(atoms):  # there is just one rational solution
        tops = [int(row[-1]) for row in echelon.to_list()[: len(atoms)]]
        values: list[Dim] = [top // int(scale) for top in tops]
        return not any(top % scale for top in tops) and dict(zip(atoms, values, strict=True))
    if bits * len(zeros) > _MAX_SMITH_SIZE:
        return True
    system = whole[:, :-1]
    diagonal, left, right = smith_normal_decomp(system)
    if (left * system * right).to_list() != diagonal.to_list() or not diagonal.is_diagonal:
        return True
    steps: list[Dim] = [symbol(f"{prefix}{i}", -inf) for i in range(len(atoms))]
    for i, (row, (target,)) in enumerate(
        zip(diagonal.to_list(), (left * whole[:, -1:]).to_list(), strict=True)
    ):
        pivot = int(row[i]) if i < len(atoms) else 0
        if int(target) % pivot if pivot else target:
            return False
        if pivot:
            steps[i] = int(target) // pivot
    mixes = [list(map(int, row)) for row in right.to_list()]
    if any(abs(k) > _MAX_COEFFICIENT for row in mixes for k in row):
        return True
    return {atom: summed(map(scaled, steps, row)) for atom, row in zip(atoms, mixes, strict=True)}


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

"""What facts imply once some of their symbols are left out (bucket elimination).

Without `count`, the facts `count <= n` and `count >= 5` still imply `n >= 5`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from constraints.algebra.conditions import ge
from constraints.algebra.division import ceildiv
from constraints.algebra.extrema import maximum, minimum
from constraints.algebra.logic import all_of, conjuncts, map_comparisons
from constraints.algebra.symbolic_bounds import SymbolicBounds
from constraints.proving.linear import inequalities
from constraints.solving.solution import InconsistentError, Line
from constraints.terms.nodes import GE, NE, Atom, Cond, Condition, Dim
from constraints.terms.polynomial import split

_MAX_ENDS = 4  # bounds combined for one symbol
_MAX_WEIGHT = 200  # a heavier consequence is dropped


def projected(facts: Iterable[Line], hidden: Sequence[Atom]) -> list[Line]:
    """The facts without the hidden symbols, and consequences of the rest. Some may be missed.

    The symbols go from the last to the first, each replaced by the ends of its range.
    """
    places = {atom: place for place, atom in enumerate(hidden, 1)}
    buckets: list[dict[Condition, Condition]] = [{} for _ in range(len(hidden) + 1)]

    def enter(condition: Condition, source: Condition) -> None:
        for part in conjuncts(condition):
            buckets[max(places.get(atom, 0) for atom in part.symbols)].setdefault(part, source)

    for line in facts:
        enter(*line)
    for atom in reversed(hidden):
        bucket = buckets.pop()
        bounds = SymbolicBounds({atom.name: _ends(atom, bucket)})
        for condition, source in bucket.items():
            loose = map_comparisons(condition, partial(_loosened, bounds=bounds))
            if loose is False:
                raise InconsistentError
            if isinstance(loose, Condition) and loose.weight <= _MAX_WEIGHT:
                enter(loose, source)
    return [Line(*line) for line in buckets[0].items()]


def _ends(atom: Atom, facts: Iterable[Condition]) -> tuple[Dim | None, Dim | None]:
    los: list[Dim] = [atom.lo] if isinstance(atom.lo, int) else []
    his: list[Dim] = [atom.hi] if isinstance(atom.hi, int) else []
    for fact in facts:
        if fact.partial:
            continue
        for row in inequalities([fact]):
            k, rest = split(row, atom)
            if isinstance(k, int) and k and (isinstance(rest, int) or atom not in rest.symbols):
                if k < 0:
                    his.append(rest // -k)
                else:
                    los.append(ceildiv(-rest, k))
    return (
        maximum(*los[:_MAX_ENDS]) if los else None,
        minimum(*his[:_MAX_ENDS]) if his else None,
    )


def _loosened(comparison: Condition, bounds: SymbolicBounds) -> Cond:
    """A condition that holds if the comparison does for some value of the hidden symbol."""
    if bounds.is_exact(comparison):
        return comparison
    if comparison.kind is NE or comparison.partial:
        return True
    lo, hi = bounds(comparison.args[0])
    reaches_down = comparison.kind is GE or lo is None or ge(0, lo)
    return all_of([hi is None or ge(hi, 0), reaches_down])

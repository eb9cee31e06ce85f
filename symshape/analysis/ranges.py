"""How large and how small the sizes that depend on contents can be, in the inputs' symbols.

With `nnz <= n`, the size `2*nnz + 1` lies between 1 and `2*n + 1`.
"""

from __future__ import annotations

from constraints import (
    GE,
    Condition,
    Dim,
    Range,
    SymbolicBounds,
    ceildiv,
    conjuncts,
    maximum,
    minimum,
    split,
)
from symshape.analysis.refinement import Refinement

_MAX_ENDS = 4  # bounds combined for one symbol


def content_ranges(refinement: Refinement) -> SymbolicBounds:
    """Call the result on a refined size for its least and greatest value; None is an open end."""
    store = refinement.solved.store
    limits: dict[str, list[Condition]] = {}
    for line in store.solution().rest:
        for fact in conjuncts(line.condition):
            # Read each fact as a bound on its latest symbol, in terms of the earlier ones.
            latest = max((atom.name for atom in fact.symbols), key=refinement.rank)
            if fact.kind is GE:
                limits.setdefault(latest, []).append(fact)
    ranges: dict[str, Range] = {}
    bounds = SymbolicBounds(ranges)
    for name, (fresh, _) in refinement.fresh.items():
        lo, hi = store.quick_bounds(fresh.symbol)
        los: list[Dim] = [lo] if isinstance(lo, int) else []
        his: list[Dim] = [hi] if isinstance(hi, int) else []
        assert fresh.symbol.atom is not None
        for fact in limits.get(name, ())[:_MAX_ENDS]:
            k, rest = split(fact.args[0], fresh.symbol.atom)
            is_nested = not isinstance(rest, int) and fresh.symbol.atom in rest.symbols
            if isinstance(k, int) and k and not is_nested and (most := bounds(rest)[1]) is not None:
                (his if k < 0 else los).append(most // -k if k < 0 else ceildiv(-most, k))
        ranges[name] = maximum(*los) if los else None, minimum(*his) if his else None
    return bounds

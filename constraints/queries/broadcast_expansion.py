"""Conditions on broadcast sizes, restated on the sizes that were broadcast.

`broadcast(a, b) == a` reads better as `b == 1 or b == a`, and is easier to reason from.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from constraints.algebra.conditions import eq, ne
from constraints.algebra.extrema import arms_of
from constraints.algebra.logic import all_of, any_of, conjuncts, map_comparisons, negate
from constraints.algebra.rewriting import Rewriter
from constraints.terms.nodes import (
    BROADCAST,
    EQ,
    NE,
    Atom,
    Cond,
    Condition,
    Dim,
    walk,
)
from constraints.terms.polynomial import combined, linear_atoms, scaled

_MAX_WEIGHT = 120
_MAX_ARMS = 6
_MAX_CLAUSES = 64
_MAX_ROUNDS = 4


def expand_broadcasts(condition: Condition) -> Cond:
    """The same condition wherever its broadcasts have a meaning. A large one stays as it is."""
    found: Cond = condition
    for _ in range(_MAX_ROUNDS):
        if isinstance(found, bool) or not _broadcasts(found):
            return found
        if found.weight > _MAX_WEIGHT:
            break
        found = map_comparisons(found, _expand_one, for_or=_distributed)
    return condition


def _broadcasts(root: Condition) -> list[Atom]:
    nodes = walk([root]) if root.partial else ()
    return [node for node in nodes if isinstance(node, Atom) and node.kind is BROADCAST]


def _distributed(options: list[Cond]) -> Cond:
    """The `or` of the options, with their ands brought outside unless that is too long."""
    parts: list[Sequence[Cond]] = [
        conjuncts(o) if isinstance(o, Condition) else [o] for o in options
    ]
    if prod(map(len, parts)) > _MAX_CLAUSES:
        return any_of(options)
    return all_of(map(any_of, product(*parts)))


def _expand_one(comparison: Condition) -> Cond:
    """Replace one broadcast in the comparison by its cases."""
    atoms = [atom for atom in _broadcasts(comparison) if len(atom.args) <= _MAX_ARMS]
    if not atoms:
        return comparison
    expr = comparison.args[0]
    for atom, k in linear_atoms(expr) if comparison.kind in (EQ, NE) else ():
        if atom in atoms and abs(k) == 1:
            other_side = scaled(combined(expr, atom.expr, -k), -k)
            same = _broadcast_alike(atom.args, arms_of(other_side, BROADCAST))
            return same if comparison.kind is EQ else negate(same)
    atom = atoms[-1]
    cases = [eq(arm, 1) | Rewriter({}, {atom: arm})(comparison) for arm in atom.args]
    all_ones = any_of([*[ne(arm, 1) for arm in atom.args], Rewriter({}, {atom: 1})(comparison)])
    return all_of([*cases, all_ones])


def _broadcast_alike(ours: Sequence[Dim], theirs: Sequence[Dim]) -> Cond:
    """Two broadcasts are equal if each side's sizes are 1 or stand on the other side too."""
    return all_of(
        any_of(eq(size, other) for other in (1, *others))
        for sizes, others in ((ours, theirs), (theirs, ours))
        for size in sizes
    )

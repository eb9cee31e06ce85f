"""Conditions on broadcast sizes, restated on the sizes that were broadcast."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from constraints.algebra.conditions import eq, ne
from constraints.algebra.extrema import arms_of
from constraints.algebra.logic import all_of, any_of, conjuncts, negate
from constraints.algebra.rewriting import Rewriter
from constraints.terms.nodes import (
    AND,
    BROADCAST,
    EQ,
    NE,
    OR,
    Atom,
    Cond,
    Condition,
    Dim,
    Node,
    postorder,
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
        found = _clauses(found)
    return condition


def _broadcasts(root: Condition) -> list[Atom]:
    seen: dict[Node, None] = {}
    for node in postorder(root, seen) if root.partial else ():
        seen[node] = None
    return [node for node in seen if isinstance(node, Atom) and node.kind is BROADCAST]


def _clauses(root: Condition) -> Cond:
    """Open one broadcast in each comparison, and bring the ands outside."""
    done: dict[Condition, Cond] = {}
    stack = [root]
    while stack:
        node = stack.pop()
        if node.kind not in (AND, OR):
            done[node] = _expand_one(node)
        elif waiting := [part for part in node.args if part not in done]:
            stack += [node, *waiting]
        else:
            parts = [done[part] for part in node.args]
            done[node] = all_of(parts) if node.kind is AND else _distributed(parts)
    return done[root]


def _distributed(options: list[Cond]) -> Cond:
    parts: list[Sequence[Cond]] = [
        conjuncts(o) if isinstance(o, Condition) else [o] for o in options
    ]
    if prod(map(len, parts)) > _MAX_CLAUSES:
        return any_of(options)
    return all_of(map(any_of, product(*parts)))


def _expand_one(comparison: Condition) -> Cond:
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

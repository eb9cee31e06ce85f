"""Tests that an assumption cuts off a corner of the inputs, and leaves the usual ones."""

from __future__ import annotations

from itertools import combinations
from math import inf

from constraints import Atom, Condition, DimExpr, Node, evaluate, postorder, substitute, symbol

_LONG_AXIS = 4096  # Any one size may be this large in a usual input.
_USUAL_COUNT = 2**16  # So may the product of all sizes.


def _nearest(atom: Atom, size: int) -> int:
    return int(min(max(size, atom.lo), atom.hi))


def _holds_at(condition: Condition, size: int, long: Atom | None = None) -> bool:
    """Whether the condition is not false when every symbol but the `long` one has this size."""
    sizes = {a.name: _nearest(a, _LONG_AXIS if a is long else size) for a in condition.symbols}
    return evaluate(condition, sizes) != 0


def needs_an_empty_axis(condition: Condition) -> bool:
    """Whether the condition is provably false unless some size is 0."""
    if _holds_at(condition, _LONG_AXIS):
        return False  # This settles most conditions, and is much quicker than the proof.
    sizes = [atom for atom in condition.symbols if (atom.lo, atom.hi) == (0, inf)]
    return substitute(condition, {a.name: symbol(a.name, 1, inf) for a in sizes}) is False


def leaves_usual_sizes(limit: Condition) -> bool:
    """Whether a limit on computed numbers allows any one long axis, and all axes fairly long."""
    symbols, squared = limit.symbols, _squared_symbols(limit)
    even_share = min(round(_USUAL_COUNT ** (1 / (len(symbols) + len(squared)))), _LONG_AXIS)
    return _holds_at(limit, even_share) and all(_holds_at(limit, 1, a) for a in symbols - squared)


def _squared_symbols(condition: Condition) -> set[Atom]:
    """The symbols that multiply themselves. Each stands for two axes, as a square's side does."""
    seen: set[Node] = set()
    squared: set[Atom] = set()
    for node in postorder(condition, seen):
        seen.add(node)
        for monomial, _ in node.terms if isinstance(node, DimExpr) else ():
            for left, right in combinations(monomial, 2):
                squared |= left.symbols & right.symbols
    return squared

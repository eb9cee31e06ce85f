"""Pickling formulas as flat lists of their nodes, so that the copy is the same interned object."""

from __future__ import annotations

import copyreg
from typing import Any

from constraints.terms.interning import make_atom, make_condition, make_expr, symbol
from constraints.terms.nodes import SYMBOL, Atom, Condition, DimExpr, Kind, Node, postorder


def _flattened(root: Node) -> tuple[Any, ...]:
    """One row for each node, children first. A row names a child by its place, in a list."""
    places: dict[Node, int] = {}
    rows: list[tuple[Any, ...]] = []
    for node in postorder(root, places):
        places[node] = len(rows)
        if isinstance(node, DimExpr):
            terms = [([places[atom] for atom in atoms], k) for atoms, k in node.terms]
            rows.append(("sum", terms, node.const))
        elif isinstance(node, Atom) and node.kind is SYMBOL:
            rows.append(("symbol", node.name, node.lo, node.hi))
        else:
            assert isinstance(node, Atom | Condition)
            args = [[places[arg]] if isinstance(arg, Node) else arg for arg in node.args]
            ends = (node.lo, node.hi) if isinstance(node, Atom) else ()
            rows.append((node.kind.name, args, *ends))
    return unflattened, (rows,)


def unflattened(rows: list[tuple[Any, ...]]) -> Node:
    """Pickles name this function, so it must keep its name and its module."""
    nodes: list[Any] = []
    for kind, first, *rest in rows:
        if kind == "sum":
            terms = [(tuple([nodes[place] for place in places]), k) for places, k in first]
            nodes.append(make_expr(tuple(terms), *rest))
        elif kind == "symbol":
            nodes.append(symbol(first, *rest).atom)
        else:
            args = tuple([nodes[arg[0]] if isinstance(arg, list) else arg for arg in first])
            made: Any = (make_atom if rest else make_condition)(Kind[kind], args, *rest)
            nodes.append(made.atom if rest else made)
    root: Node = nodes[-1]
    return root


for _class in Atom, DimExpr, Condition:
    copyreg.pickle(_class, _flattened)

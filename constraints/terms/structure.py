"""The public view of a formula: a kind and operands, so that a compiler can emit it in its own IR.

It hides the normal form. `2*h + w//4` is an "add" of a "mul" and a "floordiv".
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from constraints.terms.interning import make_expr
from constraints.terms.nodes import AND, FLOOR, NAMED, OR, SYMBOL, Cond, Condition, Dim, Node

T = TypeVar("T")


def decompose(formula: Dim | Cond) -> tuple[str, tuple[Any, ...]]:
    """The kind of a size or a condition, and its operands.

    A "constant" has its value as its only operand, and a "symbol" has its name. The operands of
    every other kind are sizes or conditions.
    """
    if isinstance(formula, int):
        return "constant", (formula,)
    if isinstance(formula, Condition):
        operands = formula.args if formula.kind in (AND, OR) else (formula.args[0], 0)
        return formula.kind.name.lower(), operands
    while formula.atom and formula.atom.kind is NAMED:
        formula = formula.atom.args[0]
    if atom := formula.atom:
        if atom.kind is SYMBOL:
            return "symbol", (atom.name,)
        return "floordiv" if atom.kind is FLOOR else atom.kind.name.lower(), atom.args
    if formula.const or len(formula.terms) > 1:
        terms = [make_expr((term,), 0) for term in formula.terms]
        return "add", (*terms, formula.const) if formula.const else tuple(terms)
    monomial, k = formula.terms[0]
    factors = tuple([factor.expr for factor in monomial])
    return "mul", factors if k == 1 else (k, *factors)


def symbol_names(formula: Dim | Cond) -> set[str]:
    """The names of the symbols that a size or a condition depends on."""
    return set() if isinstance(formula, int) else {atom.name for atom in formula.symbols}


def fold(formula: Dim | Cond, build: Callable[[str, list[Any]], T]) -> T:
    """Call `build(kind, operands)` from the leaves up, once for each distinct part.

    The operands are what `build` gave for them, or else a constant's value or a symbol's name. It
    does not recurse, so a formula of any depth is safe.
    """
    done: dict[Any, T] = {}
    stack: list[Any] = [formula]
    while stack:
        if (part := stack.pop()) in done:
            continue
        kind, operands = decompose(part)
        if not isinstance(part, Node) or kind == "symbol":
            done[part] = build(kind, list(operands))
        elif waiting := [operand for operand in operands if operand not in done]:
            stack += [part, *reversed(waiting)]
        else:
            done[part] = build(kind, [done[operand] for operand in operands])
    return done[formula]

"""Chains of equalities, in which each is plain only once the one before it is solved.

A deep model whose inputs have unnamed sizes states `b == a`, then `c == broadcast(a, b)`, then
`d == broadcast(a, b, c)`. Rewriting all the facts after each link would take quadratic time.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from constraints.algebra.rewriting import Rewriter
from constraints.terms.nodes import EQ, Atom, Cond, Condition, Dim
from constraints.terms.polynomial import combined, is_linear, linear_atoms, scaled


def plain_equality(condition: Cond) -> list[tuple[Atom, int]]:
    """The symbols of `a == b` or `a == 5` with their signs. Any other condition has none."""
    if not isinstance(condition, Condition) or condition.kind is not EQ:
        return []
    zero = condition.args[0]
    atoms = linear_atoms(zero) if zero.weight == 2 and is_linear(zero) else []
    return atoms if sorted([k for _, k in atoms]) in ([1], [-1, 1]) else []


def chained(facts: Iterable[Condition]) -> Iterator[tuple[Condition, Condition]]:
    """The further plain equalities that one pass finds, each with the fact that it comes from."""
    replace = Rewriter({})
    kept: set[Atom] = set()  # the symbols that stand for others
    equalities = [fact for fact in facts if fact.kind is EQ]
    for fact in sorted(equalities, key=lambda fact: len(fact.symbols)):
        plain = replace(fact)
        if atoms := plain_equality(plain):
            assert isinstance(plain, Condition)
            if plain is not fact:
                yield plain, fact
            atom, k = min(atoms, key=lambda term: term[0] in kept)
            value: Dim = scaled(combined(plain.args[0], atom.expr, -k), -k)
            replace.learn(atom, value)
            kept.update([other for other, _ in atoms if other is not atom])

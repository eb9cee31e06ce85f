"""And, or and not, in normal form. Negation is pushed down to the comparisons.

Parts that others make redundant are dropped, so `n >= 1 and n >= 4` is `n >= 4`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import attrgetter

from constraints.algebra import conditions
from constraints.terms.interning import make_condition
from constraints.terms.nodes import (
    AND,
    CACHE_SIZE,
    EQ,
    GE,
    NE,
    OR,
    Cond,
    Condition,
    DimExpr,
    Kind,
    Terms,
)

# Printed in this order, `d == 0 or x % d == 0` never divides by zero.
_guards_first = attrgetter("partial", "weight", "key")


def all_of(parts: Iterable[Cond]) -> Cond:
    return _joined(AND, parts)


def any_of(parts: Iterable[Cond]) -> Cond:
    return _joined(OR, parts)


def implies(premise: Cond, conclusion: Cond) -> Cond:
    return any_of((negate(premise), conclusion))


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.args if condition.kind is AND else (condition,)


def negate(condition: Cond) -> Cond:
    """The opposite condition. `~` and `not` cannot serve both bools and conditions."""
    return not condition if isinstance(condition, bool) else _negated(condition)


@lru_cache(CACHE_SIZE)
def _negated(root: Condition) -> Cond:
    def opposite(comparison: Condition) -> Cond:
        if comparison.kind is GE:
            return conditions.ge(-1, comparison.args[0])
        return make_condition(NE if comparison.kind is EQ else EQ, comparison.args)

    return map_comparisons(root, opposite, for_and=any_of, for_or=all_of)


def map_comparisons(
    root: Condition,
    change: Callable[[Condition], Cond],
    for_and: Callable[[list[Cond]], Cond] = all_of,
    for_or: Callable[[list[Cond]], Cond] = any_of,
) -> Cond:
    """Change each comparison under the ands and ors, and join the results again."""
    done: dict[Condition, Cond] = {}
    stack = [root]
    while stack:
        node = stack.pop()
        if node.kind not in (AND, OR):
            done[node] = change(node)
        elif waiting := [part for part in node.args if part not in done]:
            stack += [node, *waiting]
        else:
            done[node] = (for_and if node.kind is AND else for_or)([done[p] for p in node.args])
    return done[root]


def _joined(kind: Kind, parts: Iterable[Cond]) -> Cond:
    decisive = kind is OR
    kept: set[Condition] = set()
    for part in parts:
        if not isinstance(part, Condition):
            if bool(part) is decisive:
                return decisive
        elif part.kind is kind:
            kept.update(part.args)
        else:
            kept.add(part)
    if len(kept) > 1 and not _prune(kept, decisive):
        return decisive
    if len(kept) <= 1:
        return kept.pop() if kept else not decisive
    return make_condition(kind, tuple(sorted(kept, key=_guards_first)))


def _prune(parts: set[Condition], either: bool) -> bool:
    """Drop the parts that others make redundant. False if two parts decide the whole."""
    limits: dict[Terms, Condition] = {}
    tested: set[DimExpr] = set()
    compound = []
    for part in list(parts):
        if part.kind is GE:
            rival = limits.setdefault(part.args[0].terms, part)
            if rival is not part:
                wins = (part.args[0].const > rival.args[0].const) is either
                limits[part.args[0].terms] = part if wins else rival
                parts.remove(rival if wins else part)
        elif part.kind >= AND:
            compound.append(part)
        elif part.args[0] in tested:  # once with == and once with !=
            return False
        else:
            tested.add(part.args[0])
    for terms, part in limits.items():
        if terms[0][1] > 0 and len(limits) > 1:
            opposite = limits.get(tuple([(monomial, -k) for monomial, k in terms]))
            if opposite is not None:
                room = part.args[0].const + opposite.args[0].const
                if room >= -1 if either else room < 0:
                    return False
    if compound:  # a or (a and b) is a
        parts -= {part for part in compound if not parts.isdisjoint(part.args)}
    return True

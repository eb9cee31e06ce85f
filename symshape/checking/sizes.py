"""Choosing numbers for the inputs' symbols that meet a model's constraints."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from constraints import Condition, DimExpr, evaluate, substitute
from constraints.nodes import Atom, Node, postorder

_SCANNED = 1100  # numbers that are tried in a row; larger ones must stand in a condition
_MAX_CHOICES = 12  # for one symbol, before an earlier one is changed
_MAX_STEPS = 2000


def _landmarks(conditions: Iterable[Condition]) -> list[int]:
    """The numbers near which some linear part of a condition changes its sign."""
    seen: set[Node] = set()
    for condition in conditions:
        for node in postorder(condition, seen):
            seen.add(node)
    roots = {
        abs(node.const // k) for node in seen if isinstance(node, DimExpr) for _, k in node.terms
    }
    roots |= {
        abs(node.const) * scale
        for node in seen
        if isinstance(node, DimExpr)
        for scale in _divisors(node)
    }
    return sorted({root + offset for root in roots for offset in (-1, 0, 1) if root > _SCANNED})


def _divisors(formula: DimExpr) -> list[int]:
    return [arg for atom in formula.children() for arg in atom.args if isinstance(arg, int)]


def _candidates(
    symbol: Atom, wish: int, conditions: list[Condition], taken: Iterable[int]
) -> Iterator[int]:
    """From the wish upward, and those that other symbols have last. 0 and 1 are a last resort."""
    own = [condition for condition in conditions if condition.symbols == {symbol}]
    avoided = {number for number in taken if number > 1 and wish > 1}
    upward = range(wish, wish + _SCANNED)

    def fitting(numbers: Iterable[int]) -> Iterator[int]:
        for number in numbers:
            sizes = {symbol.name: number}
            if symbol.lo <= number <= symbol.hi and all(evaluate(c, sizes) for c in own):
                yield number

    yield from islice(fitting(n for n in upward if n not in avoided), _MAX_CHOICES)
    yield from fitting(sorted(avoided))
    smaller = (n for n in range(wish - 1, -2, -1) if n not in avoided)
    yield from islice(fitting(chain(_landmarks(own), smaller)), _MAX_CHOICES)


def _narrowed(conditions: list[Condition], symbol: Atom, number: int) -> list[Condition] | None:
    left: dict[Condition, None] = {}
    for condition in conditions:
        rest = (
            substitute(condition, {symbol.name: number})
            if symbol in condition.symbols
            else condition
        )
        if rest is False:
            return None
        if rest is not True:
            left[rest] = None
    return list(left)


def sizes_meeting(
    conditions: Sequence[Condition], wishes: Mapping[Atom, int]
) -> dict[str, int] | None:
    """A number for each symbol, at its wish or little above. None if a bounded search finds none.

    Conditions on other symbols are left to the run.
    """
    relevant = [condition for condition in conditions if condition.symbols <= wishes.keys()]
    chosen: dict[str, int] = {}
    stack: list[tuple[Atom, Iterator[int], list[Condition]]] = []
    left: list[Condition] | None = relevant
    for _ in range(_MAX_STEPS + len(wishes)):
        if left is not None:
            waiting = [symbol for symbol in wishes if symbol.name not in chosen]
            if not waiting:
                holds = all(evaluate(condition, chosen) for condition in relevant)
                return {symbol.name: chosen[symbol.name] for symbol in wishes} if holds else None
            # A symbol that the earlier choices have cornered comes first, so a dead end shows soon.
            cornered = {next(iter(c.symbols)) for c in left if len(c.symbols) == 1}
            symbol = next((s for s in waiting if s in cornered), waiting[0])
            stack.append(
                (symbol, _candidates(symbol, wishes[symbol], left, [*chosen.values()]), left)
            )
        if not stack:
            return None
        symbol, candidates, before = stack[-1]
        number = next(candidates, None)
        if number is None:
            chosen.pop(stack.pop()[0].name, None)
            left = None
        else:
            chosen[symbol.name] = number
            left = _narrowed(before, symbol, number)
    return None

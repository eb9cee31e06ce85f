"""Choosing numbers for the inputs' symbols that meet a model's constraints."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from constraints import Atom, Condition, DimExpr, Node, evaluate, postorder, substitute

_SCANNED = 600  # numbers that are tried in a row; a larger one must be a landmark
_MAX_CHOICES = 12  # for one symbol, before an earlier one is changed
_MAX_TRIES = 100_000  # numbers in one search


def _landmarks(conditions: Iterable[Condition]) -> list[int]:
    """The numbers near which a condition may turn true, as 16000 for `n // 160 >= 100`."""
    seen: set[Node] = set()
    for condition in conditions:
        for node in postorder(condition, seen):
            seen.add(node)
    roots = set()
    for formula in (node for node in seen if isinstance(node, DimExpr)):
        roots |= {abs(formula.const // k) for _, k in formula.terms}
        atoms = [atom for monomial, _ in formula.terms for atom in monomial]
        for divisor in (arg for atom in atoms for arg in atom.args if isinstance(arg, int)):
            roots |= {divisor, abs(formula.const) * divisor}
    return sorted({root + offset for root in roots for offset in (-1, 0, 1)})


def _narrowed(conditions: list[Condition], symbol: Atom, number: int) -> list[Condition] | None:
    sizes = {symbol.name: number}
    left = [substitute(c, sizes) if symbol in c.symbols else c for c in conditions]
    if any(condition is False for condition in left):
        return None
    return [condition for condition in dict.fromkeys(left) if isinstance(condition, Condition)]


class _Search:
    """Backtracking that looks ahead: a choice fails as soon as it leaves some symbol no number."""

    def __init__(self, wishes: Mapping[Atom, int]) -> None:
        self._wishes = wishes
        self.chosen: dict[Atom, int] = {}
        self._tries = 0

    def _fitting(self, symbol: Atom, own: list[Condition], numbers: Iterable[int]) -> Iterator[int]:
        for number in numbers:
            self._tries += 1
            sizes = {symbol.name: number}
            if symbol.lo <= number <= symbol.hi and all(evaluate(c, sizes) for c in own):
                yield number

    def _options(self, symbol: Atom, conditions: list[Condition]) -> Iterator[int]:
        """From the wish upward, then those that others have taken, landmarks, and smaller ones."""
        wish = self._wishes[symbol]
        own = [condition for condition in conditions if condition.symbols == {symbol}]
        taken = {n for other, n in self.chosen.items() if self._wishes[other] != wish and n > 1}
        upward = (n for n in range(wish, wish + _SCANNED) if n not in taken)
        yield from islice(self._fitting(symbol, own, upward), _MAX_CHOICES)
        far = [n for n in _landmarks(c for c in conditions if symbol in c.symbols) if n > wish]
        rest = dict.fromkeys([*sorted(taken), *far, *range(wish - 1, -2, -1)])
        yield from self._fitting(symbol, own, rest)

    def _is_open(self, before: list[Condition], after: list[Condition]) -> bool:
        touched = {s for c in set(after) - set(before) if len(c.symbols) == 1 for s in c.symbols}
        return all(next(self._options(symbol, after), None) is not None for symbol in touched)

    def succeeds(self, conditions: list[Condition], tries: int) -> bool:
        order = list(self._wishes)
        stack = [(self._options(order[0], conditions), conditions)]
        while stack and self._tries < tries:
            symbol, (options, before) = order[len(stack) - 1], stack[-1]
            self.chosen.pop(symbol, None)
            if (number := next(options, None)) is None:
                stack.pop()
                continue
            self.chosen[symbol] = number
            after = _narrowed(before, symbol, number)
            if after is None or not self._is_open(before, after):
                continue
            if len(stack) == len(order):
                return True
            stack.append((self._options(order[len(stack)], after), after))
        return False


def sizes_meeting(
    conditions: Sequence[Condition], wishes: Mapping[Atom, int], tries: int = _MAX_TRIES
) -> dict[str, int] | None:
    """A number for each symbol, at its wish or little above. None if a bounded search finds none.

    Symbols with different wishes get different numbers where they can. Conditions on other
    symbols are left to the run.
    """
    relevant = [condition for condition in conditions if condition.symbols <= wishes.keys()]
    # Free symbols come last, so that no dead end makes the search go through their numbers.
    bound = {symbol for c in relevant if len(c.symbols) > 1 for symbol in c.symbols}
    search = _Search({s: wishes[s] for s in sorted(wishes, key=lambda s: s not in bound)})
    if wishes and not search.succeeds(relevant, tries):
        return None
    sizes = {symbol.name: search.chosen[symbol] for symbol in wishes}
    return sizes if all(evaluate(condition, sizes) for condition in relevant) else None

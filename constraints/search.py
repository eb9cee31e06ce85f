"""Numbers that meet facts, as near as possible to the numbers wished for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from heapq import merge
from itertools import count, islice

from constraints import waves
from constraints.logic import conjuncts
from constraints.nodes import Atom, Cond, Condition
from constraints.projection import projected
from constraints.refutation import refutes
from constraints.rewriting import evaluate, substitute
from constraints.solver import InconsistentError, Solution

_MAX_SCANNED = 4096  # numbers held against a fact that has no table
_MAX_TRIES = 256  # numbers held against the facts on other symbols


def nearest(facts: Iterable[Cond], symbol: Atom, start: int, step: int) -> int | None:
    """The first number from `start` up (step 1) or down (-1) that the facts leave the symbol.

    None if there is none, or if a capped search finds none.
    """
    facts = list(facts)
    for number in islice(_candidates(facts, symbol, start, step), _MAX_TRIES):
        if not refutes(_fixed(facts, symbol, number)):
            return number
    return None


def closest(facts: Iterable[Cond], wishes: Mapping[Atom, int]) -> dict[str, int] | None:
    """A number for each symbol that has a wish. An earlier symbol comes nearer to its wish."""
    order = list(wishes)
    left: list[Cond] = list(facts)
    stack: list[tuple[Iterator[int], list[Cond]]] = []
    chosen: dict[str, int] = {}
    tries = _MAX_TRIES + len(order)
    while len(stack) < len(order):
        symbol = order[len(stack)]
        stack.append((_outward(left, symbol, wishes[symbol]), left))
        while True:
            if not stack or (tries := tries - 1) < 0:
                return None
            symbol, (numbers, before) = order[len(stack) - 1], stack[-1]
            if (number := next(numbers, None)) is None:
                stack.pop()
            elif not refutes(left := _fixed(before, symbol, number)):
                chosen[symbol.name] = number
                break
    return chosen if order or not refutes(left) else None


def _fixed(facts: list[Cond], symbol: Atom, number: int) -> list[Cond]:
    return [substitute(fact, {symbol.name: number}) for fact in facts]


def _outward(facts: list[Cond], symbol: Atom, wish: int) -> Iterator[int]:
    above, below = _candidates(facts, symbol, wish, 1), _candidates(facts, symbol, wish - 1, -1)
    return iter(merge(above, below, key=lambda number: abs(number - wish)))


def _candidates(facts: list[Cond], symbol: Atom, start: int, step: int) -> Iterator[int]:
    """The numbers that meet what the facts imply of this symbol alone."""
    if False in facts:
        return
    parts = [part for fact in facts if isinstance(fact, Condition) for part in conjuncts(fact)]
    others = sorted({a for part in parts for a in part.symbols} - {symbol}, key=lambda a: a.key)
    try:
        lines = Solution(parts, lambda name: (name != symbol.name, 0)).lines()
        own = [line.condition for line in projected(lines, others)]
    except InconsistentError:
        return
    wave, untabled = [waves.Piece(symbol.lo, symbol.hi, [1])], []
    for fact in own:
        try:
            if (table := waves.wave_of(fact)) is None:
                raise waves.IrregularError
            wave = waves.both(wave, table)
        except waves.IrregularError:
            untabled.append(fact)
    for number in islice(_members(wave, start, step), _MAX_SCANNED):
        if all(evaluate(fact, {symbol.name: number}) for fact in untabled):
            yield number


def _members(wave: waves.Wave, start: int, step: int) -> Iterator[int]:
    for piece in wave[::step]:
        first = max(piece.lo, start) if step > 0 else min(piece.hi, start)
        for number in count(int(first), step) if any(piece.values) else ():
            if not piece.lo <= number <= piece.hi:
                break
            if piece.at(number):
                yield number

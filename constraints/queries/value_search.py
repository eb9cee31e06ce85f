"""Searching for numbers that meet facts: those nearest to a wish, and the greatest.

Under `h % 32 == 0`, the values nearest to 100 are 96 and 128. Each call has one budget of work.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from heapq import merge
from itertools import count, islice

from constraints.algebra.logic import all_of, conjuncts
from constraints.algebra.rewriting import Rewriter, evaluate
from constraints.proving.budget import Budget
from constraints.proving.optimization import upper_bound
from constraints.proving.refutation import refutes
from constraints.queries.projection import projected
from constraints.ranges import residue_tables
from constraints.solving.groups import groups_of
from constraints.solving.solution import InconsistentError, Solution
from constraints.store import ConstraintStore
from constraints.terms.nodes import Atom, Cond, Condition, Dim

_MAX_SCANNED = 4096  # numbers held against a fact that has no table
_WORK_PER_SCAN = 4  # for each of them that fails
_MAX_TRIES = 256  # numbers held against the facts on other symbols
_MAX_SEARCHES = 4  # all the tries together may cost as much as this many searches that give up
_WORK_PER_SYMBOL = 200  # more, so that many easy choices do not use up the budget
_MAX_SYMBOLS = 24  # of a fact that is searched, unless it is a polynomial
_WORK_PER_WIDTH = 10  # for each symbol of a wider fact, when it is rewritten

Groups = dict[Atom, list[Condition]]  # for each symbol, the facts that bear on it


def nearest(facts: Iterable[Cond], symbol: Atom, start: int, step: int) -> int | None:
    """The first number from `start` up (step 1) or down (-1) that the facts leave the symbol.

    None if there is none, or if a capped search finds none.
    """
    budget, solved = Budget(_MAX_SEARCHES), _solved(facts, [symbol])
    if solved is None or refutes(_searched(solved), budget):
        return None
    group = _grouped(solved).get(symbol, [])
    for number in islice(_candidates(group, symbol, start, step, budget), _MAX_TRIES):
        if budget.left <= 0:
            break
        if _fixed(group, symbol, number, budget) is not None:
            return number
    return None


def closest(facts: Iterable[Cond], wishes: Mapping[Atom, int]) -> dict[str, int] | None:
    """A number for each symbol that has a wish. An earlier symbol comes nearer to its wish.

    None if there are none, or if a capped search finds none.
    """
    order, budget = list(wishes), Budget(_MAX_SEARCHES)
    budget.left += _WORK_PER_SYMBOL * len(order)
    if (solved := _solved(facts, order)) is None or refutes(_searched(solved), budget):
        return None
    groups = _grouped(solved)
    chosen: dict[str, int] = {}

    def tries(symbol: Atom) -> Iterator[bool]:
        """Whether each candidate fits. While one does, `groups` holds what is left under it."""
        group = groups.get(symbol, [])
        involved = {atom for fact in group for atom in fact.symbols}
        for number in _outward(group, symbol, wishes[symbol], budget):
            if (left := _fixed(group, symbol, number, budget)) is not None:
                chosen[symbol.name] = number
                groups.update({atom: [] for atom in involved} | _grouped(left))
            yield left is not None
        groups.update(dict.fromkeys(involved, group))

    if not order:
        return chosen
    stack = [tries(order[0])]
    for _ in range(_MAX_TRIES + len(order)):
        if not stack or budget.left <= 0:
            break
        if (fits := next(stack[-1], None)) is None:
            stack.pop()
        elif fits and len(stack) == len(order):
            return chosen
        elif fits:
            stack.append(tries(order[len(stack)]))
    return None


def greatest_values(store: ConstraintStore, sizes: Iterable[Dim]) -> dict[Dim, int | None]:
    """The least bounds that are proved, also through other sizes: past + seq <= 64 bounds seq."""
    solution, budget = store.solution(), Budget(2 * _MAX_SEARCHES)
    lines = solution.domain_lines()
    rest = _searched(line.condition for line in solution.rest)
    groups = _grouped([*[line.condition for line in lines], *rest])
    joined = {atom for fact in rest for atom in fact.symbols}

    @cache
    def greatest(size: Dim) -> int | None:
        most = store.quick_bounds(size)[1]
        if not isinstance(size, int) and not joined.isdisjoint(size.symbols):
            atoms = sorted(size.symbols, key=lambda atom: atom.key)
            facts = {fact: None for atom in atoms for fact in groups.get(atom, ())}
            most = upper_bound(size, most, list(facts), budget)
        return most if isinstance(most, int) else None

    return {size: greatest(store.simplify(size)) for size in sizes}


def _solved(facts: Iterable[Cond], order: Sequence[Atom]) -> list[Condition] | None:
    """The facts solved for the later symbols, so that fixing an earlier one splits their groups."""
    whole = all_of(facts)
    if not isinstance(whole, Condition):
        return [] if whole else None
    places = {atom.name: place for place, atom in enumerate(order)}
    try:
        solution = Solution(conjuncts(whole), lambda name: (0, places.get(name, len(places))))
    except InconsistentError:
        return None
    return [line.condition for line in solution.lines()]


def _grouped(facts: list[Condition]) -> Groups:
    return {atom: group for group in groups_of(facts) for fact in group for atom in fact.symbols}


def _fixed(
    facts: list[Condition], symbol: Atom, number: int, budget: Budget
) -> list[Condition] | None:
    """What is left of the facts at this number; None if that is refuted."""
    left = all_of(map(Rewriter({symbol.name: number}), facts))
    if not isinstance(left, Condition):
        return [] if left else None
    parts = list(conjuncts(left))
    budget.left -= _WORK_PER_WIDTH * sum(len(part.symbols) for part in parts if _is_wide(part))
    return None if refutes(_searched(parts), budget) else parts


def _is_wide(fact: Condition) -> bool:
    return fact.depth > 0 and len(fact.symbols) > _MAX_SYMBOLS


def _searched(facts: Iterable[Condition]) -> list[Condition]:
    """A wide fact would use up any search, so it waits until most of its symbols are fixed."""
    return [fact for fact in facts if not _is_wide(fact)]


def _outward(facts: list[Condition], symbol: Atom, wish: int, budget: Budget) -> Iterator[int]:
    above = _candidates(facts, symbol, wish, 1, budget)
    below = _candidates(facts, symbol, wish - 1, -1, budget)
    return iter(merge(above, below, key=lambda number: abs(number - wish)))


def _candidates(
    facts: list[Condition], symbol: Atom, start: int, step: int, budget: Budget
) -> Iterator[int]:
    """The numbers that meet what the facts imply of this symbol alone."""
    parts = _searched(facts)
    others = sorted({a for part in parts for a in part.symbols} - {symbol}, key=lambda a: a.key)
    try:
        lines = Solution(parts, lambda name: (name != symbol.name, 0)).lines()
        own = [line.condition for line in projected(lines, others)]
    except InconsistentError:
        return
    table, untabled = [residue_tables.Piece(symbol.lo, symbol.hi, [1])], []
    for fact in own:
        try:
            if (allowed := residue_tables.table_of(fact)) is None:
                raise residue_tables.NoTableError
            table = residue_tables.both(table, allowed)
        except residue_tables.NoTableError:
            untabled.append(fact)
    for number in islice(_members(table, start, step), _MAX_SCANNED):
        if all(evaluate(fact, {symbol.name: number}) for fact in untabled):
            yield number
        elif budget.left > 0:
            budget.left -= _WORK_PER_SCAN
        else:
            return


def _members(table: residue_tables.Table, start: int, step: int) -> Iterator[int]:
    for piece in table[::step]:
        first = max(piece.lo, start) if step > 0 else min(piece.hi, start)
        for number in count(int(first), step) if any(piece.values) else ():
            if not piece.lo <= number <= piece.hi:
                break
            if piece.at(number):
                yield number

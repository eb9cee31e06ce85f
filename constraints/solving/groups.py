"""Subsets of facts: the groups that share no symbol, and the fewest facts that prove something.

Groups can be worked on one at a time, which keeps each search small.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from constraints.terms.nodes import Condition, Node

Index = dict[str, list[Condition]]  # the facts that hold each symbol


def indexed(facts: Iterable[Condition]) -> Index:
    index: Index = {}
    for fact in facts:
        for atom in fact.symbols:
            index.setdefault(atom.name, []).append(fact)
    return index


def linked(start: Iterable[Node], index: Index) -> list[Condition]:
    """The facts that share symbols with these, however indirectly."""
    names = list({atom.name for formula in start for atom in formula.symbols})
    seen, found = set(names), set()
    for name in names:
        for fact in index.get(name, ()):
            if fact not in found:
                found.add(fact)
                new = {atom.name for atom in fact.symbols} - seen
                seen |= new
                names += new
    return sorted(found, key=lambda fact: fact.key)


def groups_of(facts: list[Condition]) -> list[list[Condition]]:
    """The facts in groups that share no symbol."""
    index, groups = indexed(facts), []
    seen: set[Condition] = set()
    for fact in facts:
        if fact not in seen:
            groups.append(linked([fact], index))
            seen.update(groups[-1])
    return groups


def fewest(
    facts: list[Condition], suffice: Callable[[list[Condition]], bool], work: int
) -> list[Condition]:
    """Drop ever smaller runs of facts, the last first, while the rest suffice.

    `work` caps the summed length of the lists that are tried.
    """
    run = max(len(facts) // 2, 1)
    while run:
        end = len(facts)
        while end > 0 and work > 0:
            fewer = facts[: max(end - run, 0)] + facts[end:]
            work -= len(fewer)
            if suffice(fewer):
                facts = fewer
            end -= run
        run //= 2
    return facts

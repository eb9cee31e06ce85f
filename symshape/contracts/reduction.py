"""The deeper queries of `constraints`, on facts. Each line keeps the op that it comes from.

They are imported on first use, since the JSON report needs none of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from constraints import Atom, Line, Rank
from symshape.analysis.facts import Fact


def reduce_facts(facts: Sequence[Fact], given: Sequence[Fact], rank: Rank) -> tuple[Fact, ...]:
    """Few lines that say what the facts say wherever `given` holds.

    They come in the order of the inputs' sizes, those on one size before those that join several.
    """
    from constraints.queries import reduced

    def place(fact: Fact) -> tuple[object, ...]:
        ranks = sorted(rank(atom.name) for atom in fact.condition.symbols)
        return len(ranks) > 1, ranks, fact.condition.weight

    lines = reduced(_lines(facts), [fact.condition for fact in given], rank)
    return tuple(sorted(_with_sources(lines, facts), key=place))


def implied_of_inputs(facts: Sequence[Fact], hidden: list[Atom]) -> tuple[Fact, ...]:
    """What the facts imply without the hidden symbols: `5 <= nnz` and `nnz <= n` give `n >= 5`."""
    from constraints.queries import projected

    return _with_sources(projected(_lines(facts), hidden), facts)


def unproved_assumptions(facts: Sequence[Fact]) -> tuple[Fact, ...]:
    """The assumptions that the facts of earlier ops do not prove."""
    from constraints.queries import unproved

    if not (assumed := [fact for fact in facts if fact.kind == "assumption"]):
        return ()
    steps = []
    for _, group in groupby(facts, lambda fact: fact.op):
        own = list(group)
        premises = [fact.condition for fact in own if fact.kind == "assumption"]
        steps.append((premises, [fact.condition for fact in own if fact.kind != "assumption"]))
    return _with_sources(unproved(steps), assumed)


def _lines(facts: Iterable[Fact]) -> list[Line]:
    return [Line(fact.condition, fact.condition) for fact in facts]


def _with_sources(lines: Iterable[Line], facts: Sequence[Fact]) -> tuple[Fact, ...]:
    sources = {fact.condition: fact for fact in reversed(facts)}
    return tuple([sources[source]._replace(condition=condition) for condition, source in lines])

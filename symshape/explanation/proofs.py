"""The few facts, out of all that a program states, from which two sizes are equal."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import networkx as nx

from constraints import EQ, Condition, ConstraintStore, ContradictionError, Dim, eq, fewest
from symshape.analysis.facts import Fact
from symshape.analysis.refinement import Refinement
from symshape.explanation.parts import symbols_in

_MAX_WORK = 4000  # facts solved while one proof is shortened
_MAX_SEARCHED = 8  # facts that get a search where simplifying alone has proved the claim before
_START, _END = 0, 1  # two more nodes, beside the symbols of each size

Test = Callable[[list[Condition]], bool]


class Proofs:
    """Works on a graph that joins each fact to its symbols."""

    def __init__(self, refinement: Refinement) -> None:
        self._refinement = refinement
        self._graph: nx.Graph[Any] = nx.Graph()
        for condition in refinement.solved.facts:
            names = sorted(symbols_in(condition))
            self._graph.add_edges_from([(condition, name) for name in names])

    def of(self, a: Dim, b: Dim, equal: bool = True) -> list[Fact]:
        """Facts that prove a equal to b, or unequal, in order from a. All the facts must."""
        store = self._refinement.solved.store
        needs_search = not _simplifies(store, a, b, equal)

        def proves(conditions: list[Condition]) -> bool:
            fewer = ConstraintStore(conditions, rank=self._refinement.rank)
            try:
                if _simplifies(fewer, a, b, equal):
                    return True
                searches = needs_search or len(conditions) <= _MAX_SEARCHED
                return searches and fewer.decide(eq(a, b)) is equal
            except ContradictionError:
                return False

        if eq(a, b) is equal:
            return []
        graph = self._graph
        graph.add_nodes_from([_START, _END])
        for end, size in (_START, a), (_END, b):
            graph.add_edges_from([(end, name) for name in sorted(symbols_in(size))])
        candidates = [self._path(proves), self._neighbourhood(proves)]
        best = min([fewest(c, proves, _MAX_WORK) for c in candidates if c is not None], key=len)
        order = self._distances(graph.subgraph([_START, *best, *symbols_in(*best)]), [_START])
        graph.remove_nodes_from([_START, _END])
        best.sort(key=lambda condition: order.get(condition, len(order)))
        return [self._refinement.solved.facts[condition] for condition in best]

    def _path(self, proves: Test) -> list[Condition] | None:
        """The shortest chain of equalities from one size to the other, if that is a proof."""
        equalities = nx.subgraph_view(
            self._graph, filter_node=lambda n: not isinstance(n, Condition) or n.kind is EQ
        )
        with suppress(nx.NetworkXNoPath):
            path = nx.shortest_path(equalities, _START, _END)
            if proves(chain := [node for node in path if isinstance(node, Condition)]):
                return chain
        return None

    def _neighbourhood(self, proves: Test) -> list[Condition]:
        """The nearest facts that suffice, in doubling numbers."""
        reached = self._distances(self._graph, [_START, _END])
        near = [node for node in reached if isinstance(node, Condition)]
        count = 1
        while count < len(near) and not proves(near[:count]):
            count *= 2
        return near[:count]

    @staticmethod
    def _distances(graph: nx.Graph[Any], sources: list[int]) -> dict[Any, int]:
        layers = enumerate(nx.bfs_layers(graph, sources))
        return {node: distance for distance, layer in layers for node in layer}


def _simplifies(store: ConstraintStore, a: Dim, b: Dim, equal: bool) -> bool:
    return eq(store.simplify(a), store.simplify(b)) is equal

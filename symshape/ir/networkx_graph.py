"""A program as a networkx graph."""

from __future__ import annotations

from collections.abc import Iterable

import networkx as nx

from symshape.ir.graph import Op, Value


def graph_of(values: Iterable[Value], ops: Iterable[Op]) -> nx.MultiDiGraph[Op | Value]:
    graph: nx.MultiDiGraph[Op | Value] = nx.MultiDiGraph()
    graph.add_nodes_from(values, kind="value")
    for op in ops:
        graph.add_node(op, kind="op")
        yielded = [value for region in op.regions for value in region.block.results]
        for key, value in enumerate((*op.operands, *yielded)):
            if value is not None:
                graph.add_edge(value, op, key)
        for key, value in enumerate(op.results):
            if value.name:
                graph.add_edge(op, value, key)
    return graph

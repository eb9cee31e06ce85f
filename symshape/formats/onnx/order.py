"""Ordering the nodes of an ONNX graph that was saved unsorted."""

from __future__ import annotations

from infer_rules import ModelError
from symshape.formats.onnx.messages import NodeProto
from symshape.formats.onnx.parts import subgraphs


def _reads(node: NodeProto) -> set[str]:
    read: set[str] = set()
    defined: set[str] = set()
    for graph in subgraphs(node):
        read.update(name for inner in graph.node for name in inner.input)
        read.update(info.name for info in graph.output)
        defined.update(name for inner in graph.node for name in inner.output)
        defined.update(info.name for info in graph.input)
        defined.update(tensor.name for tensor in graph.initializer)
    return {*node.input, *(read - defined)}


def sorted_nodes(nodes: list[NodeProto]) -> list[NodeProto]:
    """Every node after those that it reads, and otherwise as in the file."""
    import networkx as nx

    producers = {name: i for i, node in enumerate(nodes) for name in node.output if name}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(nodes)))
    for i, node in enumerate(nodes):
        for name in sorted(_reads(node) & producers.keys(), key=str):
            graph.add_edge(producers[name], i, name=name)
    try:
        return [nodes[i] for i in nx.lexicographical_topological_sort(graph)]
    except nx.NetworkXUnfeasible:
        names = [str(graph.edges[edge[:2]]["name"]) for edge in nx.find_cycle(graph)]
        shown = " -> ".join([*names[:5], *["..."] * (len(names) > 5), names[0]])
        raise ModelError(f"the graph has a cycle: {shown}") from None

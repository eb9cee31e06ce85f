"""Finding the graphs and the tensors of an ONNX model, wherever they are nested."""

from __future__ import annotations

from symshape.formats.onnx.messages import GraphProto, ModelProto, NodeProto, TensorProto


def subgraphs(*outer: NodeProto) -> list[GraphProto]:
    """The graphs inside these nodes, at any depth."""
    nodes, found = list(outer), []
    for each in nodes:
        for attribute in each.attribute:
            for graph in [attribute.g] if attribute.HasField("g") else attribute.graphs[:]:
                found.append(graph)
                nodes += graph.node
    return found


def graphs_and_nodes(model: ModelProto) -> tuple[list[GraphProto], list[NodeProto]]:
    """Every graph and every node, those inside functions too."""
    in_functions = [node for function in model.functions for node in function.node]
    graphs = [model.graph, *subgraphs(*model.graph.node, *in_functions)]
    return graphs, [node for graph in graphs for node in graph.node] + in_functions


def tensors(model: ModelProto) -> list[TensorProto]:
    graphs, nodes = graphs_and_nodes(model)
    dense = [tensor for graph in graphs for tensor in graph.initializer]
    sparse = [tensor for graph in graphs for tensor in graph.sparse_initializer]
    for attribute in (attribute for node in nodes for attribute in node.attribute):
        dense += [attribute.t] if attribute.HasField("t") else attribute.tensors
        sparse += [attribute.sparse_tensor] if attribute.HasField("sparse_tensor") else []
    return dense + [part for tensor in sparse for part in (tensor.values, tensor.indices)]

import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks


def draw_graph(draw):
    """A graph, and some distinct nodes of it."""
    degrees = draw(st.lists(st.integers(0, 3), min_size=1, max_size=4))
    last = len(degrees) - 1
    row = draw(tensors((sum(degrees),), "int64", elements=(0, last)))
    nodes = draw(st.lists(st.integers(0, last), min_size=1, unique=True))
    graph = dict(row=row, colptr=np.cumsum([0, *degrees]), return_eids=draw(st.booleans()))
    return dict(graph, eids=np.arange(len(row))), np.array(nodes, "int64")


@checks("paddle.graph_sample_neighbors")
def test_graph_sample_neighbors(draw, op):
    graph, nodes = draw_graph(draw)
    size = draw(st.integers(0 if graph["return_eids"] else -1, 3))  # -1 with edge ids crashes
    return dict(graph, x=nodes, sample_size=size, flag_perm_buffer=False)


@checks("paddle.weighted_sample_neighbors")
def test_weighted_sample_neighbors(draw, op):
    graph, nodes = draw_graph(draw)
    weights = draw(tensors(graph["row"].shape))
    return dict(graph, edge_weight=weights, input_nodes=nodes, sample_size=draw(st.integers(1, 3)))


def may_sample_badly(given):
    """Paddle fails on a node that is given twice, and if it finds no neighbour."""
    return len(set(given["x"])) < len(given["x"]) or 0 in given["sample_sizes"]


@checks("paddle.graph_khop_sampler", excused=may_sample_badly)
def test_graph_khop_sampler(draw, op):
    graph, nodes = draw_graph(draw)
    return dict(graph, x=nodes, sample_sizes=[draw(st.integers(1, 3))])


# Paddle writes out of bounds if it counts more neighbours than there are.
@checks("paddle.reindex_graph", excused=lambda given: sum(given["count"]) > len(given["neighbors"]))
def test_reindex_graph(draw, op):
    x = np.arange(draw(st.integers(0, 3)))
    count = draw(tensors((len(x) * draw(st.integers(1, 2)),), "int32", elements=(0, 9)))
    return dict(x=x, neighbors=draw(tensors((count.sum(),), "int64", elements=(0, 6))), count=count)

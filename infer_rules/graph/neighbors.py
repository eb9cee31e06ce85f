"""Sampling the neighbours of some nodes, and renumbering the subgraph that they span.

A graph comes in compressed columns: `row[colptr[n]:colptr[n + 1]]` are the neighbours of node n.
"""

from infer_rules import Context, DType, Tensor, paddle
from infer_rules.indexing.positions import column_length

MACS = 0


def _sampled(
    ctx: Context, row: Tensor, colptr: Tensor, nodes: Tensor, sample_size: int, return_eids: bool
) -> tuple[Tensor, Tensor, Tensor | None]:
    column_length(ctx, colptr)
    edges, count = column_length(ctx, row), column_length(ctx, nodes)
    most = count * (edges if sample_size < 0 else sample_size)
    found = Tensor([ctx.fresh("neighbors", "the number of sampled neighbours", 0, most)], row.dtype)
    return found, Tensor([count], DType.INT32), found if return_eids else None


@paddle(
    "graph_sample_neighbors",
    "(Tensor row, Tensor colptr, Tensor x, Tensor eids = none, Tensor perm_buffer = none,"
    " int sample_size, bool return_eids, bool flag_perm_buffer)"
    " -> Tensor(out), Tensor(out_count), Tensor(out_eids)",
    random=True,
)
def paddle_graph_sample_neighbors(
    ctx: Context, row: Tensor, colptr: Tensor, x: Tensor, sample_size: int, return_eids: bool
) -> tuple[Tensor, Tensor, Tensor | None]:
    return _sampled(ctx, row, colptr, x, sample_size, return_eids)


@paddle(
    "weighted_sample_neighbors",
    "(Tensor row, Tensor colptr, Tensor edge_weight, Tensor input_nodes, Tensor eids = none,"
    " int sample_size, bool return_eids)"
    " -> Tensor(out_neighbors), Tensor(out_count), Tensor(out_eids)",
    random=True,
)
def paddle_weighted_sample_neighbors(
    ctx: Context,
    row: Tensor,
    colptr: Tensor,
    edge_weight: Tensor,
    input_nodes: Tensor,
    sample_size: int,
    return_eids: bool,
) -> tuple[Tensor, Tensor, Tensor | None]:
    column_length(ctx, edge_weight)
    return _sampled(ctx, row, colptr, input_nodes, sample_size, return_eids)


@paddle(
    "graph_khop_sampler",
    "(Tensor row, Tensor colptr, Tensor x, Tensor eids = none, int[] sample_sizes,"
    " bool return_eids) -> Tensor(out_src), Tensor(out_dst), Tensor(sample_index),"
    " Tensor(reindex_x), Tensor(out_eids)",
    random=True,
)
def paddle_graph_khop_sampler(
    ctx: Context,
    row: Tensor,
    colptr: Tensor,
    x: Tensor,
    sample_sizes: tuple[int, ...],
    return_eids: bool,
) -> tuple[Tensor | None, ...]:
    ctx.require(len(sample_sizes) >= 1, "there is at least one hop")
    for vector in row, colptr:
        ctx.require(column_length(ctx, vector) >= 1, "the graph is not empty")
    seeds = column_length(ctx, x)
    ctx.require(seeds >= 1, "there is a node to start from")
    edges = ctx.fresh("edges", "the number of sampled edges", 1)
    nodes = ctx.fresh("nodes", "the number of nodes in the sample", 1, seeds + edges)
    ends = Tensor((edges, 1), row.dtype)
    edge_ids = Tensor([edges], row.dtype) if return_eids else None
    return ends, ends, Tensor([nodes], row.dtype), Tensor([seeds], x.dtype), edge_ids


@paddle(
    "reindex_graph",
    "(Tensor x, Tensor neighbors, Tensor count, Tensor hashtable_value = none,"
    " Tensor hashtable_index = none)"
    " -> Tensor(reindex_src), Tensor(reindex_dst), Tensor(out_nodes)",
)
def paddle_reindex_graph(
    ctx: Context, x: Tensor, neighbors: Tensor, count: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    column_length(ctx, count)
    seeds, edges = column_length(ctx, x), column_length(ctx, neighbors)
    ctx.require(seeds >= 1, "there is a node to start from")
    nodes = ctx.fresh("nodes", "the number of nodes in the subgraph", seeds, seeds + edges)
    ends = Tensor([edges], x.dtype)
    return ends, ends, Tensor([nodes], x.dtype)

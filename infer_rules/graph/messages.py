"""Message passing: features travel along edges, and may be reduced at the nodes they reach."""

from constraints import Dim, eq, negate, select
from infer_rules import Context, DType, Shape, Tensor, broadcast_shapes, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.positions import column_length

MACS = 0

_EDGES = "Tensor src_index, Tensor dst_index"
_RECEIVE = 'str reduce_op = "SUM", IntArray out_size = {0}) -> Tensor(out), Tensor(dst_count)'


def _edge_count(ctx: Context, src_index: Tensor, dst_index: Tensor) -> Dim:
    sources, targets = column_length(ctx, src_index), column_length(ctx, dst_index)
    paired = eq(sources, targets) | eq(sources, 0) | eq(targets, 0)
    ctx.require(paired, "each edge has a source and a destination")
    return sources


def _received(
    ctx: Context, x: Tensor, features: Shape, reduce_op: str, out_size: Shape
) -> tuple[Tensor, Tensor | None]:
    ctx.require(len(out_size) >= 1, "out_size holds a number")
    nodes = select(out_size[0] > 0, out_size[0], x.shape[0])
    counts = Tensor([nodes], DType.INT32) if reduce_op == "MEAN" else None
    return Tensor((nodes, *features), x.dtype), counts


def _message_shape(ctx: Context, x: Tensor, y: Tensor) -> Shape:
    return broadcast_shapes(ctx, x.ranked_at_least(1)[1:], y.ranked_at_least(1)[1:])


@paddle("send_u_recv", f"(Tensor x, {_EDGES}, {_RECEIVE}")
def paddle_send_u_recv(
    ctx: Context, x: Tensor, src_index: Tensor, dst_index: Tensor, reduce_op: str, out_size: Shape
) -> tuple[Tensor, Tensor | None]:
    _edge_count(ctx, src_index, dst_index)
    features = x.ranked_at_least(1)[1:]
    if features and out_size:
        # With nothing to send, Paddle takes out_size for the whole shape.
        idle = is_empty((*x.shape, src_index.shape[0], dst_index.shape[0])) & (out_size[0] > 0)
        if idle is True:
            features = ()
        else:
            ctx.assume(negate(idle), "there is something to send when out_size is given")
    return _received(ctx, x, features, reduce_op, out_size)


@paddle("send_ue_recv", f'(Tensor x, Tensor y, {_EDGES}, str message_op = "ADD", {_RECEIVE}')
def paddle_send_ue_recv(
    ctx: Context,
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    reduce_op: str,
    out_size: Shape,
) -> tuple[Tensor, Tensor | None]:
    features = _message_shape(ctx, x, y)
    edges = _edge_count(ctx, src_index, dst_index)
    ctx.require_equal(y.shape[0], edges, "each edge has a row of features")
    return _received(ctx, x, features, reduce_op, out_size)


@paddle("send_uv", f'(Tensor x, Tensor y, {_EDGES}, str message_op = "ADD")')
def paddle_send_uv(
    ctx: Context, x: Tensor, y: Tensor, src_index: Tensor, dst_index: Tensor
) -> Tensor:
    return Tensor((_edge_count(ctx, src_index, dst_index), *_message_shape(ctx, x, y)), x.dtype)

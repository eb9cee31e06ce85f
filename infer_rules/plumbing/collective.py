"""Communication among the processes of a distributed program.

Results depend on what the other processes send, so every op here counts as random.
"""

from __future__ import annotations

from constraints import UndecidedError, divisible
from infer_rules import Context, DType, ModelError, Shape, Tensor, paddle, replaced, same_shape
from infer_rules.creation.fill import requested

_STREAM = "bool use_calc_stream, bool use_model_parallel"
_COUNTS = "Tensor local_count, Tensor global_count"
_ROUTE_BACK = f"({_COUNTS}, Tensor out_grad, int ring_id = 0) -> Tensor(x_grad)"

# Ops that keep the shape, each with its attributes.
_EXCHANGES = {
    "all_reduce": "int ring_id = 0, int reduce_type = 0",
    "all_to_all": "int ring_id = 0",
    "barrier": "int ring_id = 0",
    "broadcast": "int ring_id = 0, int root = 0",
    "c_allreduce_sum": f"int ring_id, {_STREAM}",
    "c_identity": f"int ring_id, {_STREAM}",
    "mp_allreduce_sum": "int ring_id = 0",
    "partial_allgather": "int nranks, int rank, int ring_id = 0",
    "reduce": "int ring_id = 0, int root_id = 0, int reduce_type = 0",
}


def exchanged(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


for _name, _attributes in _EXCHANGES.items():
    paddle(_name, f"(Tensor x, {_attributes})", random=True)(exchanged)


def _processes(nranks: int) -> int:
    if nranks < 1:
        raise ModelError(f"nranks must be positive, not {nranks}")
    return nranks


def _gathered(x: Tensor, axis: int, nranks: int) -> Tensor:
    shape = x.ranked_at_least(1)
    return Tensor(replaced(shape, axis % x.rank, shape[axis] * _processes(nranks)), x.dtype)


def _shared_out(x: Tensor, axis: int, nranks: int) -> Tensor:
    shape = x.ranked_at_least(1)
    return Tensor(replaced(shape, axis % x.rank, shape[axis] // _processes(nranks)), x.dtype)


@paddle("all_gather", "(Tensor x, int ring_id = 0, int nranks = 0)", random=True)
def paddle_all_gather(ctx: Context, x: Tensor, nranks: int) -> Tensor:
    return _gathered(x if x.shape else x.reshaped([1]), 0, nranks)


@paddle("c_concat", f"(Tensor x, int rank, int nranks, int ring_id, {_STREAM})", random=True)
def paddle_c_concat(ctx: Context, x: Tensor, nranks: int) -> Tensor:
    return _gathered(x, -1, nranks)


@paddle("reduce_scatter", "(Tensor x, int ring_id = 0, int nranks = 1)", random=True)
def paddle_reduce_scatter(ctx: Context, x: Tensor, nranks: int) -> Tensor:
    share = _shared_out(x, 0, nranks)
    ctx.require(divisible(x.shape[0], nranks), "the rows divide among the processes")
    return share


@paddle(
    "c_scatter",
    "(Tensor x, int ring_id = 0, int root = 0, int nranks = 0, bool use_calc_stream = false)",
    random=True,
)
def paddle_c_scatter(ctx: Context, x: Tensor, nranks: int) -> Tensor:
    ctx.require(nranks >= 2, "there are at least two processes")
    return _shared_out(x, 0, nranks)


@paddle(
    "c_concat_grad",
    "(Tensor out_grad, int rank = 0, int nranks = 1, int ring_id = 0,"
    " bool use_model_parallel = true) -> Tensor(x_grad)",
    random=True,
)
def paddle_c_concat_grad(ctx: Context, out_grad: Tensor, nranks: int) -> Tensor:
    return _shared_out(out_grad, -1, nranks)


@paddle(
    "c_split",
    "(Tensor x, int rank = 0, int nranks = 1, int ring_id = 0, bool use_model_parallel = true)",
    random=True,
)
def paddle_c_split(ctx: Context, x: Tensor, nranks: int) -> Tensor:
    return _shared_out(x, -1, nranks)


@paddle(
    "send_v2",
    "(Tensor x, int ring_id = 0, int peer = 0, bool use_calc_stream = false,"
    " bool dynamic_shape = false)",
    random=True,
)
@paddle(
    "partial_send",
    "(Tensor x, int ring_id = 0, int peer = 0, int num = 1, int id = 0)",
    random=True,
)
@paddle("comm_init_all", "(int[] devices = {}, int ring_id = 0)", random=True)
def paddle_send(ctx: Context) -> tuple[()]:
    return ()


@paddle(
    "recv_v2",
    "(int[] out_shape = {}, DataType dtype = float32, int peer = 0, int ring_id = 0,"
    " bool use_calc_stream = false, bool dynamic_shape = false)",
    random=True,
)
def paddle_recv(ctx: Context, out_shape: Shape, dtype: DType | None, dynamic_shape: bool) -> Tensor:
    if dynamic_shape:
        raise UndecidedError("the sender chooses the shape")
    return requested(ctx, out_shape, dtype)


@paddle(
    "partial_recv",
    "(int ring_id = 0, int peer = 0, DataType dtype = float32, int[] out_shape = {}, int num = 1,"
    " int id = 0)",
    random=True,
)
def paddle_partial_recv(ctx: Context, out_shape: Shape, dtype: DType | None) -> Tensor:
    """It fills one of `num` parts, and the result has the shape of the whole."""
    return requested(ctx, out_shape, dtype)


def _routed(ctx: Context, rows: Tensor) -> Tensor:
    width = rows.ranked(2)[1]
    return Tensor((ctx.fresh("rows", "the number of rows that come in"), width), rows.dtype)


@paddle("global_gather", f"(Tensor x, {_COUNTS}, int ring_id = 0)", random=True)
@paddle("global_scatter", f"(Tensor x, {_COUNTS}, int ring_id = 0)", random=True)
def paddle_route(ctx: Context, x: Tensor) -> Tensor:
    """It sends rows to the processes that hold their experts, or back from them."""
    return _routed(ctx, x)


@paddle("global_gather_grad", _ROUTE_BACK, random=True)
@paddle("global_scatter_grad", _ROUTE_BACK, random=True)
def paddle_route_grad(ctx: Context, out_grad: Tensor) -> Tensor:
    return _routed(ctx, out_grad)


@paddle(
    "c_softmax_with_cross_entropy",
    "(Tensor logits, Tensor label, int64_t ignore_index = -100, int ring_id = 0, int rank = 0,"
    " int nranks = 0) -> Tensor(softmax), Tensor(loss)",
    random=True,
)
def paddle_shared_cross_entropy(ctx: Context, logits: Tensor, label: Tensor) -> tuple[Tensor, ...]:
    """Each process holds the logits of some of the classes."""
    loss = (*logits.ranked_at_least(1)[:-1], 1)
    same_shape(ctx, label.shape, loss, "each row of logits has one label")
    return logits.like(), Tensor(loss, logits.dtype)

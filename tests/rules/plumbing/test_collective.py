"""These ops need a group of processes. The shapes are those of paddle.distributed's manual."""

import pytest

from infer_rules import DType, Tensor, Unknown
from infer_rules.core.call import Call
from tests.rules.elementwise.drawing import n, run, vector
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented, ones

X = Tensor([2 * n, 6], DType.FLOAT32)
EXCHANGES = [
    *[f"paddle.{name}" for name in ("all_reduce", "all_to_all", "barrier", "broadcast", "reduce")],
    *[f"paddle.{name}" for name in ("c_allreduce_sum", "c_identity", "mp_allreduce_sum")],
    "paddle.partial_allgather",
]
SHAPES = {
    "paddle.all_gather": (4 * n, 6),
    "paddle.c_concat": (2 * n, 12),
    "paddle.reduce_scatter": (n, 6),
    "paddle.c_scatter": (n, 6),
    "paddle.c_split": (2 * n, 3),
    "paddle.c_concat_grad": (2 * n, 3),
}


@documented(*EXCHANGES)
@pytest.mark.parametrize("name", EXCHANGES)
def test_an_exchange_keeps_the_shape_and_forgets_the_contents(name):
    assert run(name, X) == X
    assert run(name, vector(1.0, dtype=DType.FLOAT32)).data is None


@documented(*SHAPES)
@pytest.mark.parametrize("name", SHAPES)
def test_gathering_and_scattering_among_two(name):
    assert run(name, X, nranks=2).shape == SHAPES[name]


AMONG_TWO = dict(x=(4, 6), nranks=2)

test_refusals = refusals(
    dict.fromkeys(SHAPES, (AMONG_TWO, dict(nranks=0)))
    | {"paddle.c_concat_grad": (dict(out_grad=(4, 6), nranks=2), dict(nranks=0))}
    | {"paddle.c_scatter": (AMONG_TWO, dict(nranks=1))}
    | {"paddle.reduce_scatter": (AMONG_TWO, dict(x=(5, 6)))},
    static=["paddle.all_gather", "paddle.c_concat", "paddle.reduce_scatter"],
)


@documented("paddle.send_v2", "paddle.recv_v2")
def test_sending_and_receiving():
    assert Call("paddle.send_v2", {}, 0).apply([X]).results == ()
    assert run("paddle.recv_v2", out_shape=[2, 3], dtype="int32") == Tensor([2, 3], DType.INT32)
    assert isinstance(run("paddle.recv_v2", dynamic_shape=True), Unknown)


@documented("paddle.partial_send", "paddle.partial_recv", "paddle.comm_init_all")
def test_sending_and_receiving_in_parts():
    assert Call("paddle.comm_init_all", {}, 0).apply([]).results == ()
    assert Call("paddle.partial_send", dict(num=2), 0).apply([X]).results == ()
    assert run("paddle.partial_recv", out_shape=[2, 3], num=2) == Tensor([2, 3], DType.FLOAT32)


ROUTES = [f"paddle.global_{way}{end}" for way in ("gather", "scatter") for end in ("", "_grad")]


@documented(*ROUTES)
@pytest.mark.parametrize("name", ROUTES)
def test_the_counts_decide_how_many_rows_come_in(name):
    counts = [Tensor([4], DType.INT64)] * 2
    outcome = Call(name, {}).apply([*counts, X] if name.endswith("_grad") else [X, *counts])
    assert outcome.results == (Tensor([outcome.fresh[0].symbol, 6], DType.FLOAT32),)


SHARED_LOSS = "paddle.c_softmax_with_cross_entropy"
LABELLED = dict(logits=(4, 6), label=ones(4, 1, dtype="int64"))

test_cross_entropy_over_shared_classes = documented(SHARED_LOSS)(
    refusals({SHARED_LOSS: (LABELLED, dict(logits=(5, 6)))}, static=[SHARED_LOSS])
)

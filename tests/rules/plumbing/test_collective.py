"""These ops need a group of processes. The shapes are those of paddle.distributed's manual."""

import pytest

from infer_rules import DType, Tensor, Unknown
from infer_rules.core.call import Call
from tests.rules.elementwise.drawing import n, run, vector
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented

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
    | {"paddle.reduce_scatter": (AMONG_TWO, dict(x=(5, 6)))},
    static=["paddle.all_gather", "paddle.c_concat", "paddle.reduce_scatter"],
)


@documented("paddle.send_v2", "paddle.recv_v2")
def test_sending_and_receiving():
    assert Call("paddle.send_v2", {}, 0).apply([X]).results == ()
    assert run("paddle.recv_v2", out_shape=[2, 3], dtype="int32") == Tensor([2, 3], DType.INT32)
    assert isinstance(run("paddle.recv_v2", dynamic_shape=True), Unknown)

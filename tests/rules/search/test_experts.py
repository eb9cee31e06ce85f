"""These ops have no working CPU kernel, so they are held to their documented shapes."""

import pytest

from infer_rules import DType, ShapeError, Tensor
from infer_rules.core.call import Call
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented, ones


def integers(*shape, data=None):
    return Tensor(shape, DType.INT64, data)


def shape_of(name, *operands, **attributes):
    return Call(f"paddle.{name}", attributes).apply(operands).results[0].shape


@documented("paddle.number_count")
def test_number_count():
    assert shape_of("number_count", integers(2, 2), upper_range=6) == (6,)


@documented("paddle.assign_pos")
def test_assign_pos():
    assert shape_of("assign_pos", integers(2, 2), integers(4), integers(1, data=[4])) == (4,)
    with pytest.raises(ShapeError, match="routed tokens is not negative"):
        shape_of("assign_pos", integers(2, 2), integers(4), integers(1, data=[-1]))


@documented("paddle.limit_by_capacity")
def test_limit_by_capacity():
    assert shape_of("limit_by_capacity", integers(6), integers(3), n_worker=2) == (6,)


@documented("paddle.prune_gate_by_capacity")
def test_prune_gate_by_capacity():
    gates = integers(8)
    assert shape_of("prune_gate_by_capacity", gates, integers(8), n_expert=8, n_worker=1) == (8,)
    with pytest.raises(ShapeError, match="8 is not 16"):
        shape_of("prune_gate_by_capacity", gates, integers(8), n_expert=8, n_worker=2)


@documented("paddle.random_routing")
def test_random_routing():
    chances, values = Tensor([5], DType.FLOAT32), Tensor([5, 2], DType.FLOAT32)
    assert shape_of("random_routing", chances, values, integers(5, 2)) == (5, 2)


def ids(*shape):
    return ones(*shape, dtype="int64")


test_refusals = refusals(
    {
        "paddle.assign_pos": [
            dict(x=ids(2, 2), cum_count=ids(4), eff_num_len=ids(1)),
            dict(eff_num_len=-ids(1)),
        ],
        "paddle.prune_gate_by_capacity": [
            dict(gate_idx=ids(8), expert_count=ids(3, 2), n_expert=3, n_worker=2),
            dict(expert_count=ids(3, 3)),
            dict(n_worker=1),
        ],
        "paddle.random_routing": [
            dict(prob=(5,), topk_value=(5, 2), topk_idx=ids(5, 2)),
            dict(prob=(4,)),
            dict(topk_value=(4, 2)),
            dict(topk_value=(5, 3)),
        ],
    },
    static=["paddle.prune_gate_by_capacity", "paddle.random_routing"],
)

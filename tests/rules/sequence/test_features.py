from hypothesis import strategies as st

from tests.rules.harness import agrees_with, checks, documented, ones, refuses
from tests.rules.linalg.operands import Operands, inferred, tensor
from tests.rules.sequence.ragged import kernel


@checks("paddle.cvm", oracle=kernel("paddle.cvm", "x"), excused=lambda a: not a["x"].size)
def test_cvm(draw, op):
    new = Operands(draw, least=1, misses=False)
    return dict(x=new("t", new["w"] + 2), cvm=new(2, 2), use_cvm=draw(st.booleans()))


def test_counters_that_are_dropped_must_be_there():
    assert inferred("paddle.cvm", tensor("t", "w"), tensor("b", 2), use_cvm=False)[1] == ["w >= 2"]


@checks("paddle.hash", oracle=kernel("paddle.hash", "x"), excused=lambda a: not a["x"].size)
def test_hash(draw, op):
    new = Operands(draw, least=1)
    return dict(x=new("t", "w", dtype="int64"), num_hash=new["n"])


def pooling(name):
    """All slots are cut alike, so Paddle refuses those of other lengths for their offsets."""

    def is_uneven_or_empty(given):
        return len({len(x) for x in given["x"]}) > 1 or not all(x.size for x in given["x"])

    @checks(name, oracle=kernel(name, "x"), excused=is_uneven_or_empty)
    def test(draw, op):
        new = Operands(draw, least=2, misses=False)
        slots = [new("t", new["w"] + 1) for _ in range(draw(st.integers(2, 3)))]
        return dict(x=slots, cvm=new(2, 2) if "cvm" in name else None)

    return test


test_fusion_seqpool_concat = pooling("paddle.fusion_seqpool_concat")
test_fusion_seqpool_cvm_concat = pooling("paddle.fusion_seqpool_cvm_concat")


@documented("paddle.fused_seqpool_cvm")
def test_fused_seqpool_cvm():
    name, valid = "paddle.fused_seqpool_cvm", dict(x=[ones(5, 4), ones(7, 6)], cvm=ones(3, 2))
    assert agrees_with([ones(3, 4), ones(3, 6)], name, **valid)
    assert agrees_with([ones(3, 2), ones(3, 4)], name, use_cvm=False, **valid)
    refuses(name, valid, cvm=ones(3, 3))
    refuses(name, valid, x=[ones(5, 2)])

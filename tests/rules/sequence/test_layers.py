from hypothesis import strategies as st

from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones
from tests.rules.linalg.operands import Operands, inferred, tensor
from tests.rules.sequence.ragged import ragged


@checks("paddle.sequence_conv", oracle=ragged("paddle.sequence_conv", "x"))
def test_sequence_conv(draw, op):
    new = Operands(draw, least=1)
    return dict(
        x=new("t", "w"),
        filter=new(new["context"] * new["w"], "n"),
        context_length=new["context"],
        context_start=draw(st.integers(-1, 0)),
    )


@checks("paddle.row_conv")
def test_row_conv(draw, op):
    new = Operands(draw, least=1)
    return dict(x=new("b", "t", "w"), filter=new("future", "w"))


@checks(
    "paddle.sequence_pool",
    oracle=ragged("paddle.sequence_pool", "x"),
    # No rows are valid for no sequences. Only the CPU's sum refuses steps that are empty.
    excused=lambda a: not len(a["x"]) or (a["pooltype"] == "SUM" and not a["x"].size),
)
def test_sequence_pool(draw, op):
    new = Operands(draw, least=1)
    return dict(
        x=new("t", *new.batch(), "w"),
        is_test=draw(st.booleans()),
        pooltype=draw(st.sampled_from(["AVERAGE", "MAX", "SUM", "LAST"])),
    )


@checks("paddle.match_matrix_tensor", oracle=ragged("paddle.match_matrix_tensor", "x", "y"))
def test_match_matrix_tensor(draw, op):
    new = Operands(draw, least=2)
    other = draw(st.sampled_from("wwv"))
    return dict(x=new("t", "w"), y=new("u", other), w=new("w", "c", other), dim_t=new["c"])


@documented("paddle.rank_attention")
def test_rank_attention():
    operands = tensor("n", 2), tensor("n", 7, dtype="int32"), tensor(18, 3)
    found = inferred("paddle.rank_attention", *operands, results=3, max_rank=3)
    assert found == (["float32[n, 6]", "float32[n, 3]", "float32[n, 1]"], [])


test_refusals = refusals(
    {
        "paddle.rank_attention": [
            dict(x=(4, 2), rank_offset=ones(4, 7, dtype="int32"), rank_param=(18, 3), max_rank=3),
            dict(x=(5, 2)),
            dict(rank_offset=ones(4, 5, dtype="int32")),
            dict(rank_param=(12, 3)),
        ]
    },
    static=["paddle.rank_attention"],
)

from hypothesis import strategies as st

from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones
from tests.rules.linalg.operands import Operands, inferred, tensor
from tests.rules.sequence.ragged import kernel, ragged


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


def on_sequences(name, *operands, **options):
    """These kernels fail on an empty tensor by chance, or for its offsets."""

    def has_an_empty_operand(given):
        return any(getattr(x, "size", 1) == 0 for x in given.values())

    return checks(name, oracle=kernel(name, *operands, **options), excused=has_an_empty_operand)


@on_sequences("paddle.fusion_seqconv_eltadd_relu", "x")
def test_fusion_seqconv_eltadd_relu(draw, op):
    new = Operands(draw, least=2, misses=False)
    return dict(
        x=new(new["t"] + 8, "w"),
        filter=new(new["context"] * new["w"], "n"),
        bias=new(1, "n"),
        context_length=new["context"],
        context_start=-1,
    )


@on_sequences("paddle.sequence_softmax", "x")
def test_sequence_softmax(draw, op):
    return dict(x=Operands(draw, least=1)("t", *[1] * draw(st.integers(0, 1))))


def repeats_by_contents(given):
    rows, times = len(given["x"]), len(given["y"])
    return {"x": [[1, rows - 1]], "y": [[1, times - 1] if given["y"].any() else [times - 1, 1]]}


@on_sequences("paddle.sequence_expand", lengths=repeats_by_contents)
def test_sequence_expand(draw, op):
    new = Operands(draw, least=3, misses=False)
    return dict(x=new("t", "w"), y=new("u", 1))


@on_sequences("paddle.lod_reset")
def test_lod_reset(draw, op):
    new = Operands(draw, least=1)
    return dict(x=new("t", "w"), target_lod=[0, new["t"] // 2, new["t"]])


@on_sequences(
    "paddle.add_position_encoding",
    lengths=lambda a: {"x": [[len(a["x"])]]} if a["x"].ndim == 2 else {},
)
def test_add_position_encoding(draw, op):
    new = Operands(draw, least=1)
    return dict(x=new(*["b"] * draw(st.integers(0, 1)), "t", 2 * new["w"]))

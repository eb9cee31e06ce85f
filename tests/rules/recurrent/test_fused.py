from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands
from tests.rules.sequence.ragged import kernel

SCRATCH = "batched_input", "batched_out", "batched_hidden", "batched_cell"
SCRATCH += "reordered_h0", "reordered_c0"


def has_an_empty_operand(given):
    """The kernels are generated for the sizes, and do as they please with an empty tensor."""
    return any(getattr(x, "size", 1) == 0 for x in given.values())


def lstm_arguments(draw, new):
    peepholes, state = draw(st.booleans()), new.maybe(2, "h")
    return dict(
        weight_h=new("h", 4 * new["h"]),
        bias=new(1, (7 if peepholes else 4) * new["h"]),
        h0=state,
        c0=state,
        use_peepholes=peepholes,
    )


def recurrent(name, operand="x"):
    oracle = kernel(name, operand)
    return checks(name, oracle=oracle, unchecked=SCRATCH, excused=has_an_empty_operand)


@recurrent("paddle.fusion_gru")
def test_fusion_gru(draw, op):
    new = Operands(draw, least=1, misses=False)
    gates = 3 * new["h"]
    return dict(
        x=new("t", *[1] * draw(st.integers(0, 1)), "w"),
        h0=new.maybe(2, "h"),
        weight_x=new("w", gates),
        weight_h=new("h", gates),
        bias=new.maybe(1, gates),
    )


@recurrent("paddle.fusion_lstm")
def test_fusion_lstm(draw, op):
    new = Operands(draw, least=1, misses=False)
    return dict(x=new("t", "w"), weight_x=new("w", 4 * new["h"]), **lstm_arguments(draw, new))


@recurrent("paddle.fused_embedding_fc_lstm", "ids")
def test_fused_embedding_fc_lstm(draw, op):
    new = Operands(draw, least=1, misses=False)
    ids = new("t", 1, dtype="int64", elements=(0, 1))
    return dict(ids=ids, embeddings=new(4, 4 * new["h"]), **lstm_arguments(draw, new))


def one_sequence_for_each_cell(given):
    """The contents choose which of two cuts it is, so that the longest sequence varies."""
    rows, count = len(given["x"]), max(len(given["c0"]), 1)
    short = rows // count if given["x"].any() else 1
    return {"x": [[short] * (count - 1) + [rows - short * (count - 1)]]}


@checks(
    "paddle.attention_lstm",
    oracle=kernel("paddle.attention_lstm", lengths=one_sequence_for_each_cell),
    excused=has_an_empty_operand,
)
def test_attention_lstm(draw, op):
    new = Operands(draw, least=1, misses=False)
    inputs, gates = new["w"] + new["h"], 4 * new["h"]
    return dict(
        x=new(new["t"] + 3, "w"),
        c0=new(2, "h"),
        attention_weight=new(inputs, 1),
        attention_bias=new.maybe(1, 1),
        attention_scalar=new.maybe(1, 1),
        lstm_weight=new(inputs, gates),
        lstm_bias=new(1, gates),
    )

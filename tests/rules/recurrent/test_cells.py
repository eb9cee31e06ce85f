from hypothesis import given
from hypothesis import strategies as st

from symshape.testing import EVERYTHING, NOTHING, REFERENCE, check_rule
from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands, inferred, tensor

GATES = {"onnx.RNN": 1, "onnx.GRU": 3, "onnx.LSTM": 4}


def cell(draw, new, gates, *, joined=0, batch_first=False):
    direction = draw(st.sampled_from(["forward", "reverse", "bidirectional"]))
    d, hidden = 1 + (direction == "bidirectional"), draw(st.integers(1, 3))
    state = ("b", d, hidden) if batch_first else (d, "b", hidden)
    arguments = dict(
        x=new(*("btw" if batch_first else "tbw")),
        w=new(d, gates * hidden, new["w"] + joined),
        r=new(d, gates * hidden, hidden),
        b=new.maybe(d, 2 * gates * hidden),
        sequence_lens=new.maybe("b", dtype="int32", elements=(1, draw(st.integers(1, 2)))),
        initial_h=new.maybe(*state),
        hidden_size=hidden,
        direction=direction,
    )
    if gates == 4:
        arguments |= dict(initial_c=new.maybe(*state), p=new.maybe(d, 3 * hidden))
    return arguments


@checks(*GATES)
def test_steps_first(draw, op):
    return cell(draw, Operands(draw), GATES[op.name])


@given(st.data(), st.sampled_from(list(GATES)))
def test_batch_first(data, name):
    """onnxruntime lacks this layout."""
    new = Operands(data.draw, least=1, misses=False)
    arguments = cell(data.draw, new, GATES[name], batch_first=True) | dict(sequence_lens=None)
    for hide in NOTHING, EVERYTHING:
        check_rule(name, REFERENCE, hide, layout=True, **arguments)


def test_batch_first_results():
    operands = tensor("b", "t", 4), tensor(2, 12, 4), tensor(2, 12, 3)
    found = inferred("onnx.LSTM", *operands, results=2, layout=1, direction="bidirectional")
    assert found == (["float32[b, t, 2, 3]", "float32[b, 2, 3]"], [])


@checks("com.microsoft.DynamicQuantizeLSTM")
def test_dynamic_quantize_lstm(draw, op):
    new = Operands(draw)
    arguments = cell(draw, new, 4)
    for name in "wr":
        weights = arguments[name] = arguments[name].transpose(0, 2, 1).astype("int8")
        shape = weights.shape[::2][: draw(st.integers(1, 2))]
        arguments[f"{name}_scale"] = new(*shape)
        arguments[f"{name}_zero_point"] = new(*shape, dtype="int8", elements=(0, 0))
    return arguments


@checks("com.microsoft.AttnLSTM")
def test_attn_lstm(draw, op):
    new, has_layer = Operands(draw, least=1), draw(st.booleans())
    arguments = cell(draw, new, 4, joined=new["out" if has_layer else "depth"])
    d, hidden = 1 + (arguments["direction"] == "bidirectional"), arguments["hidden_size"]
    return arguments | dict(
        qw=new(d, hidden, "size"),
        mw=new(d, "depth", "size"),
        v=new(d, "size"),
        m=new("b", "slots", "depth"),
        memory_seq_lens=new.maybe("b", dtype="int32", elements=(1, 2)),
        aw=new(d, new["depth"] + hidden, "out") if has_layer else None,
    )

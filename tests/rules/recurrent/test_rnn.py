import numpy as np
from hypothesis import strategies as st

from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented
from tests.rules.linalg.operands import Operands, inferred, tensor

GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}


def runs_at_times(given):
    """The CPU kernel takes an empty batch, or a wrong hidden_size, with some cells and options."""
    hidden = given["weight_list"][1].shape[1]
    return given["x"].shape[1] == 0 or given["hidden_size"] != hidden


@checks("paddle.rnn", excused=runs_at_times)
def test_rnn(draw, op):
    new, mode = Operands(draw), draw(st.sampled_from(list(GATES)))
    layers, directions, hidden = (draw(st.integers(1, most)) for most in (2, 2, 3))
    rows, weights = GATES[mode] * hidden, []
    for width in [new["w"]] * directions + [directions * hidden] * directions * (layers - 1):
        weights += [np.ones((rows, width), "float32"), np.ones((rows, hidden), "float32")]
    return dict(
        x=new(*"tbw"),
        pre_state=[new(layers * directions, "b", hidden)] * (1 + (mode == "LSTM")),
        weight_list=weights + [np.ones(rows, "float32")] * len(weights),
        sequence_length=new.maybe("b", dtype="int32", elements=(1, new["t"])),
        dropout_state_in=np.zeros(draw(st.integers(0, 1)), "uint8"),
        dropout_prob=draw(st.sampled_from([0.0, 0.5])),
        is_bidirec=directions == 2,
        input_size=new["w"],
        hidden_size=hidden,
        num_layers=layers,
        mode=mode,
        is_test=draw(st.booleans()),
    )


@documented("paddle.cudnn_lstm")
def test_cudnn_lstm():
    operands = tensor("t", "b", 8), tensor(4, "b", 5), tensor(4, "b", 5), tensor(1280)
    options = dict(hidden_size=5, num_layers=2, is_bidirec=True)
    shapes, _ = inferred("paddle.cudnn_lstm", *operands, results=3, **options)
    assert shapes == ["float32[t, b, 10]", "float32[4, b, 5]", "float32[4, b, 5]"]


STATES = dict(x=(3, 2, 8), init_h=(2, 2, 5), init_c=(2, 2, 5), w=(600,), hidden_size=5)

test_refusals = refusals(
    {
        "paddle.cudnn_lstm": (
            dict(STATES, is_bidirec=True),
            dict(num_layers=2),
            dict(x=(3, 4, 8)),
            dict(init_c=(2, 2, 4)),
            dict(sequence_length=(3,)),
        ),
    },
    static=["paddle.cudnn_lstm"],
)

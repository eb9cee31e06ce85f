from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands
from tests.rules.sequence.ragged import halves, ragged


@checks("paddle.lstm", oracle=ragged("paddle.lstm", "input"))
def test_lstm(draw, op):
    new, peepholes = Operands(draw, least=1), draw(st.booleans())
    hidden, state = new["h"], new.maybe(len(halves(new["t"])), "h")
    return dict(
        input=new("t", 4 * hidden),
        h0=state,
        c0=state,
        weight=new("h", 4 * hidden),
        bias=new(1, (7 if peepholes else 4) * hidden),
        use_peepholes=peepholes,
        is_test=draw(st.booleans()),
    )


@checks("paddle.gru", oracle=ragged("paddle.gru", "input"))
def test_gru(draw, op):
    new = Operands(draw, least=1)
    return dict(
        input=new("t", 3 * new["h"]),
        h0=new.maybe(len(halves(new["t"])), "h"),
        weight=new("h", 3 * new["h"]),
        bias=new.maybe(1, 3 * new["h"]),
        is_test=draw(st.booleans()),
    )


@checks("paddle.gru_unit")
def test_gru_unit(draw, op):
    new = Operands(draw)
    return dict(
        input=new("b", 3 * new["h"]),
        hidden_prev=new("b", "h"),
        weight=new("h", 3 * new["h"]),
        bias=new.maybe(1, 3 * new["h"]),
    )

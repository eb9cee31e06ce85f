import numpy as np
from hypothesis import strategies as st

from tests.rules.aten_layers import (
    flags,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely

_GATES = {"rnn_tanh": 1, "rnn_relu": 1, "gru": 3, "lstm": 4}


@checks(*[f"aten.{kind}.{form}" for kind in _GATES for form in ("input", "data")])
def test_stack(draw, op):
    gates, (steps, batch, width, hidden) = _GATES[op.name.split(".")[1]], draw(sizes_of(4))
    layers, directions, has_biases = 1 + draw(flags), 1 + draw(flags), draw(flags)
    carried = hidden + (gates == 4 and draw(rarely))
    params, cells, batch_first = [], layers * directions, draw(flags)
    for cell in range(cells):
        taken = width if cell < directions else directions * carried
        params += [ones(gates * hidden, taken), ones(gates * hidden, carried)]
        params += [ones(gates * hidden)] * 2 * has_biases
        params += [ones(carried, hidden)] * (carried != hidden)
    states = [ones(cells, batch, carried), ones(cells, batch, hidden)]
    return taking(
        op,
        data=ones(steps * batch, width),
        batch_sizes=np.full(steps, batch),
        input=ones(*((batch, steps) if batch_first else (steps, batch)), width),
        hx=states if gates == 4 else states[0],
        params=params,
        has_biases=has_biases,
        num_layers=layers,
        dropout=0.0,
        train=False,
        bidirectional=directions == 2,
        batch_first=batch_first,
    )


@checks(*[f"aten.{kind}_cell" for kind in _GATES])
def test_cell(draw, op):
    gates, (batch, width, hidden) = _GATES[op.name[5:-5]], draw(sizes_of(3))
    state, bias = ones(batch, hidden), perhaps(draw, ones(gates * hidden))
    return dict(
        input=ones(batch, width),
        hx=[state, state] if gates == 4 else state,
        w_ih=ones(gates * hidden, width),
        w_hh=ones(gates * hidden, hidden),
        b_ih=bias,
        b_hh=bias,
    )


def _lengths(draw):
    return np.array(sorted(draw(sizes_of((1, 3))), reverse=True))


# With the number of sequences hidden, their lengths are too.
@checks("aten._pack_padded_sequence", exact=False)
def test_pack(draw, op):
    lengths, batch_first = _lengths(draw), draw(flags)
    leading = (len(lengths), 4) if batch_first else (4, len(lengths))
    x = ones(*leading, *draw(sizes_of((0, 2))))
    return dict(input=x, lengths=lengths, batch_first=batch_first)


@checks("aten._pad_packed_sequence", exact=False)
def test_unpack(draw, op):
    counts = _lengths(draw)
    return dict(
        data=ones(counts.sum(), *draw(sizes_of((0, 2)))),
        batch_sizes=counts,
        batch_first=draw(flags),
        padding_value=0.0,
        total_length=draw(st.integers(0, 4)),
    )

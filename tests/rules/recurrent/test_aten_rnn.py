from tests.rules.aten_layers import (
    flags,
    perhaps,
    sizes_of,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely

_GATES = {"rnn_tanh": 1, "rnn_relu": 1, "gru": 3, "lstm": 4}


@checks(*[f"aten.{kind}.input" for kind in _GATES])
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
    return dict(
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

"""PyTorch's recurrent cells, and its stacks of them over a padded or a packed batch."""

from collections.abc import Sequence
from math import prod
from typing import Any

from constraints import Dim, eq
from infer_rules import Context, ModelError, Shape, Tensor, Trait, aten
from infer_rules.core.fitting import are_same
from infer_rules.core.operands import positive, require_shape
from infer_rules.indexing.positions import element
from infer_rules.recurrent.packing import assume_packed

_GATES = {"rnn_tanh": 1, "rnn_relu": 1, "gru": 3, "lstm": 4}
_STACK = (
    "Tensor[] params, bool has_biases, int num_layers, float dropout, bool train,"
    " bool bidirectional"
)
_CELL = "Tensor w_ih, Tensor w_hh, Tensor b_ih = none, Tensor b_hh = none"
_INPUT_FITS = "a layer's input is as wide as its weights"
_STATE_FITS = "the state fits the batch and the weights"


def _states(hx: Tensor | tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    if isinstance(hx, Tensor):
        return (hx,)
    if len(hx) != 2:
        raise ModelError(f"an LSTM has two states, not {len(hx)}")
    return hx


def _stacked(
    ctx: Context,
    gates: int,
    width: Dim,
    batch: Dim,
    hx: Tensor | tuple[Tensor, ...],
    params: tuple[Tensor, ...],
    has_biases: bool,
    num_layers: int,
    bidirectional: bool,
    **_: object,
) -> tuple[Dim, list[Tensor]]:
    """The width of the result, and the last states.

    Each direction of each layer has a matrix for its input and one for its state, perhaps two
    biases, and in an LSTM perhaps a matrix that projects the state.
    """
    directions, states = 1 + bidirectional, _states(hx)
    cells, plain = positive(num_layers, "num_layers") * directions, 2 + 2 * has_biases
    each = len(params) // cells
    if each < plain:
        raise ModelError(f"{len(params)} weights are too few for {cells} layers and directions")
    is_whole = len(params) % cells == 0 and each < plain + len(states)
    ctx.assume(is_whole, "each weight belongs to a layer")
    rows, carried = params[1].ranked(2)
    hidden = rows // gates
    if len(states) == 2 and each == plain:  # oneDNN's kernel would read past the weights
        ctx.assume(eq(width, params[0].ranked(2)[1]), _INPUT_FITS)
    else:
        ctx.require_equal(width, params[0].ranked(2)[1], _INPUT_FITS)
    for cell in range(cells):
        taken = params[0].shape[1] if cell < directions else directions * carried
        shapes: list[Shape] = [(gates * hidden, taken), (gates * hidden, carried)]
        shapes += [(gates * hidden,)] * (plain - 2) + [(carried, hidden)]
        for weights, shape in zip(params[cell * each :][:each], shapes, strict=False):
            ctx.assume(are_same(weights.shape, shape), "the weights of all layers fit together")
    ctx.assume(each > plain or eq(carried, hidden), "the state has the hidden size")
    ctx.assume(hidden >= 1, "the state is not empty")
    last = [Tensor((cells, batch, size), states[0].dtype) for size in (carried, hidden)]
    for state, wanted in zip(states, last, strict=False):  # some kernels read past a state
        ctx.assume(are_same(state.shape, wanted.shape), _STATE_FITS)
    return directions * carried, last[: len(states)]


def _stack_macs(params: Sequence[Tensor], result: Tensor) -> Dim:
    """Each step of each sequence meets every matrix once. The vectors are biases."""
    return prod(result.shape[:-1]) * sum(w.numel for w in params if w.rank == 2)


def _cell_macs(input: Tensor, w_ih: Tensor, w_hh: Tensor) -> Dim:
    return input.shape[0] * (w_ih.numel + w_hh.numel)


def _bind(name: str, gates: int) -> None:
    state, states = (
        ("Tensor[] hx", "Tensor(h), Tensor(c)") if name == "lstm" else ("Tensor hx", "Tensor(h)")
    )

    @aten(
        f"{name}.input",
        f"(Tensor input, {state}, {_STACK}, bool batch_first) -> Tensor(out), {states}",
        random=True,
        traits=Trait.PURE,
        macs=_stack_macs,
    )
    def aten_padded(
        ctx: Context, input: Tensor, batch_first: bool, **arguments: Any
    ) -> tuple[Tensor, ...]:
        *leading, width = input.ranked(3)
        steps, batch = leading[::-1] if batch_first else leading
        ctx.require(steps >= 1, "there is a step")
        width, last = _stacked(ctx, gates, width, batch, **arguments)
        return Tensor((*leading, width), input.dtype), *last

    @aten(
        f"{name}.data",
        f"(Tensor data, Tensor batch_sizes, {state}, {_STACK}) -> Tensor(out), {states}",
        random=True,
        macs=_stack_macs,
    )
    def aten_packed(
        ctx: Context, data: Tensor, batch_sizes: Tensor, **arguments: Any
    ) -> tuple[Tensor, ...]:
        (rows, width), batch = data.ranked(2), _states(arguments["hx"])[0].ranked(3)[1]
        assume_packed(ctx, batch_sizes, rows)
        ctx.assume((batch >= 1) & (batch <= rows), "each state belongs to a sequence")
        if isinstance(first := element(batch_sizes, [0]), Dim):
            ctx.assume(eq(first, batch), "each sequence has a state")
        width, last = _stacked(ctx, gates, width, batch, **arguments)
        return Tensor((rows, width), data.dtype), *last

    @aten(
        f"{name}_cell",
        f"(Tensor input, {state}, {_CELL}) -> {states}",
        traits=Trait.PURE,
        macs=_cell_macs,
    )
    def aten_cell(
        ctx: Context,
        input: Tensor,
        hx: Tensor | tuple[Tensor, ...],
        w_ih: Tensor,
        w_hh: Tensor,
        b_ih: Tensor | None,
        b_hh: Tensor | None,
    ) -> Tensor | tuple[Tensor, ...]:
        (batch, width), hidden = input.ranked(2), w_hh.ranked(2)[1]
        ctx.require_equal(width, w_ih.ranked(2)[1], _INPUT_FITS)
        for x in _states(hx):
            require_shape(ctx, x, (batch, hidden), _STATE_FITS)
        for x in filter(None, (w_ih, w_hh, b_ih, b_hh)):
            ctx.assume(eq(x.ranked_at_least(1)[0], gates * hidden), "each gate has its weights")
        ctx.assume(hidden >= 1, "the state is not empty")
        result = Tensor((batch, hidden), input.dtype)
        return result if isinstance(hx, Tensor) else (result, result)


for _name, _gates in _GATES.items():
    _bind(_name, _gates)

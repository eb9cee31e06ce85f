"""Paddle's stack of recurrent layers over a padded batch, steps first."""

from constraints import Dim, eq
from infer_rules import Context, DType, ModelError, ShapeError, Tensor, paddle, same_shape

_GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}
_SAVED_PER_LAYER = {"RNN_TANH": 2, "RNN_RELU": 2, "GRU": 5, "LSTM": 7}


def _batch(
    ctx: Context, x: Tensor, states: tuple[Tensor, ...], lengths: Tensor | None, count: int
) -> Dim:
    """The batch that the input, its lengths and the `count` rows of each state share."""
    batch = x.ranked(3)[1]
    for state in states:
        layers, rows, _ = state.ranked(3)
        ctx.require_equal(layers, count, "there is a state for each layer and direction")
        batch = ctx.require_equal(batch, rows, "the state has the input's batch")
        same_shape(ctx, state.shape, states[0].shape, "the states have the same shape")
    if lengths is not None:
        length_count = lengths.ranked_at_least(1)[0]
        batch = ctx.require_equal(batch, length_count, "each sequence has a length")
    return batch


def _require_weights(
    ctx: Context, weights: tuple[Tensor, ...], width: Dim, directions: int, hidden: Dim
) -> None:
    """Each direction of each layer has a matrix for its input, and then one for its state."""
    for cell, matrix in enumerate(weights[::2]):
        taken = width if cell < directions else directions * hidden
        ctx.require_equal(taken, matrix.ranked(2)[1], "a layer's input is as wide as its weights")
    for matrix in weights[1::2]:
        ctx.require_equal(hidden, matrix.ranked(2)[1], "a layer's state is as wide as its weights")


def _macs(x: Tensor, weight_list: tuple[Tensor, ...] | None) -> Dim | None:
    """Each step of each sequence meets every matrix once. The vectors are biases."""
    if not weight_list:
        return None
    return x.shape[0] * x.shape[1] * sum(w.numel for w in weight_list if w.rank == 2)


@paddle(
    "rnn",
    "(Tensor x, Tensor[] pre_state, Tensor[] weight_list, Tensor sequence_length = none,"
    " Tensor dropout_state_in, float dropout_prob = 0.0, bool is_bidirec = false,"
    ' int input_size = 10, int hidden_size = 100, int num_layers = 1, str mode = "RNN_TANH",'
    " int seed = 0, bool is_test = false)"
    " -> Tensor(out), Tensor(dropout_state_out), Tensor[](state), Tensor(reserve)",
    random=True,
    macs=_macs,
)
def paddle_rnn(
    ctx: Context,
    x: Tensor,
    pre_state: tuple[Tensor, ...],
    weight_list: tuple[Tensor, ...],
    sequence_length: Tensor | None,
    dropout_state_in: Tensor,
    is_bidirec: bool,
    hidden_size: int,
    num_layers: int,
    mode: str,
    is_test: bool,
) -> tuple[Tensor, Tensor, list[Tensor], Tensor | None]:
    if mode not in _GATES:
        raise ModelError(f"mode must be one of {', '.join(_GATES)}")
    if len(pre_state) != 1 + (mode == "LSTM"):
        raise ShapeError("it requires that an LSTM has two states, and any other cell one")
    directions = 1 + is_bidirec
    batch = _batch(ctx, x, pre_state, sequence_length, num_layers * directions)
    if not weight_list:
        raise ModelError("it has no weights")
    steps, _, width = x.shape
    ctx.require(steps >= 1, "there is a step")
    hidden = pre_state[0].shape[2]
    _require_weights(ctx, weight_list[: 2 * num_layers * directions], width, directions, hidden)
    ctx.assume(eq(hidden, hidden_size), "the state has the hidden size")
    out = Tensor((steps, batch, directions * hidden_size), x.dtype)
    states = [Tensor((num_layers * directions, batch, hidden_size), x.dtype)] * len(pre_state)
    if is_test:
        return out, dropout_state_in.like(), states, None
    reserve = Tensor((_SAVED_PER_LAYER[mode] * num_layers - 1, out.numel), x.dtype)
    return out, out.like(DType.UINT8), states, reserve


@paddle(
    "cudnn_lstm",
    "(Tensor x, Tensor init_h, Tensor init_c, Tensor w = none, Tensor[] weight_list = none,"
    " Tensor sequence_length = none, float dropout_prob = 0.0, bool is_bidirec = false,"
    " int hidden_size = 100, int num_layers = 1, bool is_test = false, int seed = 0)"
    " -> Tensor(out), Tensor(last_h), Tensor(last_c), Tensor(reserve), Tensor(state_out)",
    random=True,
    macs=_macs,
)
def paddle_cudnn_lstm(
    ctx: Context,
    x: Tensor,
    init_h: Tensor,
    init_c: Tensor,
    sequence_length: Tensor | None,
    is_bidirec: bool,
    hidden_size: int,
    num_layers: int,
) -> tuple[Tensor, Tensor, Tensor, None, None]:
    directions = 1 + is_bidirec
    batch = _batch(ctx, x, (init_h, init_c), sequence_length, num_layers * directions)
    out = Tensor((x.shape[0], batch, directions * hidden_size), x.dtype)
    state = Tensor((num_layers * directions, batch, init_h.shape[2]), x.dtype)
    return out, state, state, None, None  # cuDNN's workspaces are private to it

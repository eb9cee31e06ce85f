"""ONNX's RNN, GRU and LSTM, and onnxruntime's variants of LSTM."""

from typing import Any, NamedTuple

from constraints import Dim, eq
from infer_rules import Context, ModelError, Shape, Tensor, onnx, same_shape
from infer_rules.core.operands import require_shape
from infer_rules.indexing.positions import require_indices

_DIRECTIONS = {"forward": 1, "reverse": 1, "bidirectional": 2}
_OPERANDS = (
    "Tensor x, Tensor w, Tensor r, Tensor b = none, Tensor sequence_lens = none,"
    " Tensor initial_h = none"
)
_LSTM_OPERANDS = f"{_OPERANDS}, Tensor initial_c = none, Tensor p = none"
_ATTRIBUTES = (
    'int hidden_size = none, str direction = "forward", str[] activations = none,'
    " float[] activation_alpha = none, float[] activation_beta = none, float clip = none"
)
_TWO_RESULTS = "Tensor(y), Tensor(y_h)"
_THREE_RESULTS = f"{_TWO_RESULTS}, Tensor(y_c)"


class _Sizes(NamedTuple):
    steps: Dim
    batch: Dim
    directions: int
    hidden: Dim


def _sizes(ctx: Context, given: dict[str, Any], gates: int, w: Shape, r: Shape) -> _Sizes:
    """Check what all cells share. `w` and `r` are [directions, gates*hidden, width]."""
    directions = _DIRECTIONS.get(given["direction"])
    if directions is None:
        raise ModelError(f"direction must be one of {', '.join(_DIRECTIONS)}")
    hidden = r[2] if given["hidden_size"] is None else given["hidden_size"]
    ctx.require(hidden >= 1, "the hidden size is positive")
    steps, batch, width = given["x"].ranked(3)
    batch_first = given.get("layout")
    if batch_first:
        steps, batch = batch, steps
    same_shape(ctx, w, (directions, gates * hidden, width), "W fits the input and the gates")
    same_shape(ctx, r, (directions, gates * hidden, hidden), "R fits the state and the gates")
    require_shape(ctx, given["b"], (directions, 2 * gates * hidden), "B fits the gates")
    require_shape(ctx, given.get("p"), (directions, 3 * hidden), "P has three peepholes")
    for name in "initial_h", "initial_c":
        if (state := given.get(name)) is not None:
            first, second, size = state.ranked(3)
            count, rows = (second, first) if batch_first else (first, second)
            ctx.require_equal(count, directions, f"{name} has a state for each direction")
            ctx.require_equal(size, hidden, f"{name} has the hidden size")
            batch = ctx.require_equal(batch, rows, f"{name} has the input's batch")
    if (lengths := given["sequence_lens"]) is not None:
        batch = ctx.require_equal(batch, lengths.ranked(1)[0], "each sequence has a length")
        require_indices(ctx, lengths, steps + 1, "each length is within the input's steps", least=0)
    return _Sizes(steps, batch, directions, hidden)


def _results(sizes: _Sizes, given: dict[str, Any]) -> tuple[Tensor, ...]:
    steps, batch, directions, hidden = sizes
    dtype = given["x"].dtype
    y: Shape
    if given.get("layout"):
        y, state = (batch, steps, directions, hidden), Tensor((batch, directions, hidden), dtype)
    else:
        y, state = (steps, directions, batch, hidden), Tensor((directions, batch, hidden), dtype)
    return Tensor(y, dtype), state, state


def _cell(ctx: Context, given: dict[str, Any], gates: int) -> tuple[Tensor, ...]:
    return _results(_sizes(ctx, given, gates, given["w"].ranked(3), given["r"].ranked(3)), given)


def _macs(x: Tensor, w: Tensor, r: Tensor) -> Dim:
    """Each step of each sequence meets every weight once. A short sequence counts as a whole."""
    return x.shape[0] * x.shape[1] * (w.numel + r.numel)


def _gates(x: Tensor, r: Tensor) -> Dim:
    """The input's part of the gates for all steps, and a reversed direction's input and result."""
    (steps, batch, width), (directions, gates, hidden) = x.shape, r.shape
    features = directions * gates + (directions - 1) * (width + hidden)
    return Tensor((steps, batch, features), x.dtype).nbytes


@onnx(
    "RNN",
    f"({_OPERANDS}, {_ATTRIBUTES}, bool layout = false) -> {_TWO_RESULTS}",
    macs=_macs,
    scratch=_gates,
)
def onnx_rnn(ctx: Context, **given: Any) -> tuple[Tensor, ...]:
    return _cell(ctx, given, gates=1)[:2]


@onnx(
    "GRU",
    f"({_OPERANDS}, {_ATTRIBUTES}, bool layout = false, bool linear_before_reset = false)"
    f" -> {_TWO_RESULTS}",
    macs=_macs,
    scratch=_gates,
)
def onnx_gru(ctx: Context, **given: Any) -> tuple[Tensor, ...]:
    return _cell(ctx, given, gates=3)[:2]


@onnx(
    "LSTM",
    f"({_LSTM_OPERANDS}, {_ATTRIBUTES}, bool layout = false, bool input_forget = false)"
    f" -> {_THREE_RESULTS}",
    macs=_macs,
    scratch=_gates,
)
def onnx_lstm(ctx: Context, **given: Any) -> tuple[Tensor, ...]:
    return _cell(ctx, given, gates=4)


def _transposed(weights: Tensor) -> Shape:
    directions, width, rows = weights.ranked(3)
    return directions, rows, width


@onnx(
    "DynamicQuantizeLSTM",
    f"({_LSTM_OPERANDS}, Tensor w_scale, Tensor w_zero_point, Tensor r_scale, Tensor r_zero_point,"
    f" {_ATTRIBUTES}, bool input_forget = false) -> {_THREE_RESULTS}",
    domain="com.microsoft",
    macs=_macs,
    scratch=lambda x, r: _gates(x, Tensor(_transposed(r), r.dtype)),
)
def onnx_dynamic_quantize_lstm(ctx: Context, **given: Any) -> tuple[Tensor, ...]:
    sizes = _sizes(ctx, given, 4, _transposed(given["w"]), _transposed(given["r"]))
    for name in "w_scale", "w_zero_point", "r_scale", "r_zero_point":
        found = given[name].ranked(1, 2)
        wanted = (sizes.directions, 4 * sizes.hidden)[: len(found)]
        same_shape(ctx, found, wanted, f"{name} has a number for each direction or each column")
    return _results(sizes, given)


@onnx(
    "AttnLSTM",
    f"({_LSTM_OPERANDS}, Tensor qw, Tensor mw, Tensor v, Tensor m, Tensor memory_seq_lens = none,"
    f" Tensor aw = none, {_ATTRIBUTES}, bool input_forget = false) -> {_THREE_RESULTS}",
    domain="com.microsoft",
)
def onnx_attn_lstm(ctx: Context, **given: Any) -> tuple[Tensor, ...]:
    rows, slots, depth = given["m"].ranked(3)
    layer: Tensor | None = given["aw"]
    # The attention's output is joined to each step's input.
    attended = depth if layer is None else layer.ranked(3)[2]
    count, gate_rows, width = given["w"].ranked(3)
    sizes = _sizes(ctx, given, 4, (count, gate_rows, width - attended), given["r"].ranked(3))
    _, batch, directions, hidden = sizes
    batch = ctx.require_equal(batch, rows, "the memory has the input's batch")
    size = given["mw"].ranked(3)[2]
    require_shape(ctx, given["mw"], (directions, depth, size), "MW fits the memory")
    require_shape(ctx, given["qw"], (directions, hidden, size), "QW fits the state and MW")
    require_shape(ctx, given["v"], (directions, size), "V fits MW")
    joined = (directions, depth + hidden, attended)
    require_shape(ctx, layer, joined, "AW fits the memory and the state")
    if (lengths := given["memory_seq_lens"]) is not None:
        require_shape(ctx, lengths, (batch,), "each memory has a length")
        require_indices(ctx, lengths, slots + 1, "each memory length is within the memory", least=1)
    ctx.require(eq(batch, 0) | (slots >= 1), "the memory is not empty")
    return _results(sizes._replace(batch=batch), given)

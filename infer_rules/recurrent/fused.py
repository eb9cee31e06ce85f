"""Paddle's CPU kernels that project a ragged batch and run a cell over it, in one op."""

from constraints import Dim
from infer_rules import Context, DType, ShapeOrData, Tensor, Unknown, paddle, same_shape
from infer_rules.core.operands import given, require_shape
from infer_rules.linalg.matmul import INNER_SIZES_AGREE
from infer_rules.sequence.ragged import longest_sequence

_SCRATCH = Unknown("it is scratch space, which the kernel lays out by the sequences' lengths")
_BIAS = "the bias is one row that covers the gates"


def _hidden_size(ctx: Context, weight_h: Tensor, gates: int) -> Dim:
    hidden, columns = weight_h.ranked(2)
    ctx.require_equal(columns, gates * hidden, f"the weights feed {gates} gates")
    return hidden


def _projection(ctx: Context, x: Tensor, weight_x: Tensor, hidden: Dim, gates: int) -> Tensor:
    inputs, columns = weight_x.ranked(2)
    ctx.require_equal(x.shape[-1], inputs, INNER_SIZES_AGREE)
    ctx.require_equal(columns // gates, hidden, f"the input feeds {gates} gates")
    return Tensor((x.shape[0], columns), x.dtype)


def _states(x: Tensor, hidden: Dim, force_fp32_output: bool) -> Tensor:
    """Only oneDNN's kernels take narrow types, and only they heed the flag."""
    is_widened = force_fp32_output and x.dtype.bits < 32
    return Tensor((x.shape[0], hidden), DType.FLOAT32 if is_widened else x.dtype)


def _macs(x: Tensor, weight_x: Tensor, weight_h: Tensor) -> Dim:
    return x.shape[0] * (weight_x.numel + weight_h.numel)


@paddle(
    "fusion_gru",
    "(Tensor x, Tensor h0 = none, Tensor weight_x, Tensor weight_h, Tensor bias = none,"
    " str activation = tanh, str gate_activation = sigmoid, bool is_reverse = false,"
    " bool use_seq = true, bool origin_mode = false, bool force_fp32_output = false)"
    " -> Tensor(reordered_h0), Tensor(xx), Tensor(batched_input), Tensor(batched_out),"
    " Tensor(hidden)",
    macs=_macs,
)
def paddle_fusion_gru(
    ctx: Context,
    x: Tensor,
    h0: Tensor | None,
    weight_x: Tensor,
    weight_h: Tensor,
    bias: Tensor | None,
    use_seq: bool,
    force_fp32_output: bool,
) -> tuple[ShapeOrData, ...]:
    for size in x.ranked(2, 3)[1:-1]:
        ctx.require_equal(size, 1, "each step is one row")
    hidden = _hidden_size(ctx, weight_h, gates=3)
    gates = _projection(ctx, x, weight_x, hidden, gates=3)
    require_shape(ctx, bias, (1, 3 * hidden), _BIAS)
    if h0 is not None:
        ctx.require_equal(h0.ranked(2)[1], hidden, "the state has the hidden size")
    states = _states(x, hidden, force_fp32_output)
    return _SCRATCH, gates if use_seq else _SCRATCH, _SCRATCH, _SCRATCH, states


def _lstm_size(
    ctx: Context, weight_h: Tensor, bias: Tensor, h0: Tensor | None, c0: Tensor | None, peep: bool
) -> Dim:
    hidden = _hidden_size(ctx, weight_h, gates=4)
    require_shape(ctx, bias, (1, (7 if peep else 4) * hidden), _BIAS)
    if h0 is not None:
        same_shape(ctx, h0.shape, given(c0, "c0").shape, "the states have the same shape")
    return hidden


@paddle(
    "fusion_lstm",
    "(Tensor x, Tensor weight_x, Tensor weight_h, Tensor bias, Tensor h0 = none, Tensor c0 = none,"
    " bool use_peepholes = true, bool is_reverse = false, bool use_seq = true,"
    " str gate_activation = sigmoid, str cell_activation = tanh, str candidate_activation = tanh,"
    " float scale_data = 1.0, float shift_data = 0.0, float[] scale_weights = {1.0},"
    " bool force_fp32_output = false) -> Tensor(hidden), Tensor(cell), Tensor(xx),"
    " Tensor(batched_input), Tensor(batched_hidden), Tensor(batched_cell), Tensor(reordered_h0),"
    " Tensor(reordered_c0), Tensor(checked_cell)",
    macs=_macs,
)
def paddle_fusion_lstm(
    ctx: Context,
    x: Tensor,
    weight_x: Tensor,
    weight_h: Tensor,
    bias: Tensor,
    h0: Tensor | None,
    c0: Tensor | None,
    use_peepholes: bool,
    use_seq: bool,
    force_fp32_output: bool,
) -> tuple[ShapeOrData | None, ...]:
    x.ranked(2)
    hidden = _lstm_size(ctx, weight_h, bias, h0, c0, use_peepholes)
    gates = _projection(ctx, x, weight_x, hidden, gates=4)
    states, cells = _states(x, hidden, force_fp32_output), Tensor((x.shape[0], hidden), x.dtype)
    peepholes = Tensor((2, hidden), x.dtype) if use_peepholes else None
    return states, cells, gates if use_seq else _SCRATCH, *[_SCRATCH] * 5, peepholes


@paddle(
    "fused_embedding_fc_lstm",
    "(Tensor ids, Tensor embeddings, Tensor weight_h, Tensor bias, Tensor h0 = none,"
    " Tensor c0 = none, bool use_peepholes = true, bool is_reverse = false, bool use_seq = true,"
    " str gate_activation = sigmoid, str cell_activation = tanh, str candidate_activation = tanh)"
    " -> Tensor(hidden), Tensor(cell), Tensor(xx), Tensor(batched_input), Tensor(batched_hidden),"
    " Tensor(batched_cell), Tensor(reordered_h0), Tensor(reordered_c0)",
    macs=lambda ids, weight_h: ids.shape[0] * weight_h.numel,
)
def paddle_fused_embedding_fc_lstm(
    ctx: Context,
    ids: Tensor,
    embeddings: Tensor,
    weight_h: Tensor,
    bias: Tensor,
    h0: Tensor | None,
    c0: Tensor | None,
    use_peepholes: bool,
) -> tuple[ShapeOrData, ...]:
    """The table's rows are already projected to the gates."""
    steps, one = ids.ranked(2)
    ctx.require_equal(one, 1, "each step has one id")
    ctx.require((embeddings.ranked(2)[0] >= 1) | (steps <= 0), "every id has an embedding")
    hidden = _lstm_size(ctx, weight_h, bias, h0, c0, use_peepholes)
    states = Tensor((steps, hidden), embeddings.dtype)
    return states, states, Tensor((steps, 4 * hidden), embeddings.dtype), *[_SCRATCH] * 5


@paddle(
    "attention_lstm",
    "(Tensor x, Tensor c0, Tensor h0 = none, Tensor attention_weight,"
    " Tensor attention_bias = none, Tensor attention_scalar = none,"
    " Tensor attention_scalar_bias = none, Tensor lstm_weight, Tensor lstm_bias,"
    " str gate_activation = sigmoid, str cell_activation = tanh, str candidate_activation = tanh)"
    " -> Tensor(hidden), Tensor(cell), Tensor(attentioned_x), Tensor(attention_fc_out),"
    " Tensor(lstm_x), Tensor(lstm_out)",
)
def paddle_attention_lstm(
    ctx: Context,
    x: Tensor,
    c0: Tensor,
    h0: Tensor | None,
    attention_weight: Tensor,
    lstm_weight: Tensor,
    lstm_bias: Tensor,
    **numbers: object,
) -> tuple[Tensor, ...]:
    """The input of each step is a mixture of the whole sequence, weighted by the last cell."""
    (steps, features), (inputs, gates) = x.ranked(2), lstm_weight.ranked(2)
    hidden = gates // 4
    ctx.require_equal(inputs, features + hidden, "the weights take the input and the state")
    require_shape(ctx, lstm_bias, (1, 4 * hidden), _BIAS)
    require_shape(ctx, attention_weight, (inputs, 1), "attention weighs the input and the cell")
    for state in c0, h0:
        if state is not None:
            ctx.require_equal(state.ranked(2)[1], hidden, "the state has the hidden size")
    for name, number in numbers.items():
        if isinstance(number, Tensor):
            require_shape(ctx, number, (1, 1), f"{name} is a single number")
    scores = (longest_sequence(ctx, steps), 1)
    shapes = (steps, hidden), (steps, hidden), (steps, 1), scores, (1, features), (1, 4 * hidden)
    return tuple([Tensor(shape, x.dtype) for shape in shapes])

"""Paddle's older cells, whose input is already projected to the gates: one row for each step."""

from constraints import Dim
from infer_rules import Context, Tensor, paddle, same_shape


def _hidden_size(ctx: Context, input: Tensor, weight: Tensor, gates: int) -> Dim:
    hidden, columns = weight.ranked(2)
    ctx.require_equal(columns, gates * hidden, f"the weights feed {gates} gates")
    ctx.require_equal(input.ranked(2)[1], gates * hidden, f"the input feeds {gates} gates")
    return hidden


def _macs(input: Tensor, weight: Tensor) -> Dim:
    return input.shape[0] * weight.numel


def _require_bias(ctx: Context, bias: Tensor | None, width: Dim) -> None:
    if bias is not None:
        same_shape(ctx, bias.shape, (1, width), "the bias is one row that covers the gates")


@paddle(
    "lstm",
    "(Tensor input, Tensor h0 = none, Tensor c0 = none, Tensor weight, Tensor bias,"
    " bool use_peepholes = true, bool is_reverse = false, bool is_test = false,"
    ' str gate_activation = "sigmoid", str cell_activation = "tanh",'
    ' str candidate_activation = "tanh")'
    " -> Tensor(hidden), Tensor(cell), Tensor(batch_gate), Tensor(batch_cell_pre_act)",
    macs=_macs,
)
def paddle_lstm(
    ctx: Context,
    input: Tensor,
    h0: Tensor | None,
    c0: Tensor | None,
    weight: Tensor,
    bias: Tensor,
    use_peepholes: bool,
    is_test: bool,
) -> tuple[Tensor, Tensor, Tensor | None, Tensor | None]:
    hidden = _hidden_size(ctx, input, weight, gates=4)
    ctx.require(input.shape[0] >= 1, "there is a step")
    _require_bias(ctx, bias, (7 if use_peepholes else 4) * hidden)
    if h0 is not None and c0 is not None:
        same_shape(ctx, h0.shape, c0.shape, "the states have the same shape")
    out = Tensor((input.shape[0], hidden), input.dtype)
    return (out, out, None, None) if is_test else (out, out, input.like(), out)


@paddle(
    "gru",
    '(Tensor input, Tensor h0 = none, Tensor weight, Tensor bias = none, str activation = "tanh",'
    ' str gate_activation = "sigmoid", bool is_reverse = false, bool origin_mode = false,'
    " bool is_test = false)"
    " -> Tensor(batch_gate), Tensor(batch_reset_hidden_prev), Tensor(batch_hidden), Tensor(hidden)",
    macs=_macs,
)
def paddle_gru(
    ctx: Context,
    input: Tensor,
    h0: Tensor | None,
    weight: Tensor,
    bias: Tensor | None,
    is_test: bool,
) -> tuple[Tensor | None, Tensor | None, Tensor | None, Tensor]:
    hidden = _hidden_size(ctx, input, weight, gates=3)
    ctx.require(bias is None or input.shape[0] >= 1, "there is a step to add the bias to")
    _require_bias(ctx, bias, 3 * hidden)
    if h0 is not None:
        ctx.require_equal(h0.ranked(2)[1], hidden, "the state has the hidden size")
    out = Tensor((input.shape[0], hidden), input.dtype)
    return (None, None, None, out) if is_test else (input.like(), out, out, out)


@paddle(
    "gru_unit",
    "(Tensor input, Tensor hidden_prev, Tensor weight, Tensor bias = none, int activation = 2,"
    " int gate_activation = 1, bool origin_mode = false)"
    " -> Tensor(gate), Tensor(reset_hidden_prev), Tensor(hidden)",
    macs=_macs,
)
def paddle_gru_unit(
    ctx: Context, input: Tensor, hidden_prev: Tensor, weight: Tensor, bias: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    hidden = _hidden_size(ctx, input, weight, gates=3)
    hidden = ctx.require_equal(hidden, hidden_prev.ranked(2)[1], "the state has the hidden size")
    _require_bias(ctx, bias, 3 * hidden)
    out = Tensor((input.shape[0], hidden), input.dtype)
    return input.like(), out, out

"""Paddle's simulated quantisation: whole numbers kept in floats, and the observed scales."""

from infer_rules import Context, DType, ModelError, Tensor, axis_of, paddle
from infer_rules.core.operands import among

MACS = 0

_ROUNDING = "int bit_length = 8, int round_type = 1"
_SCALED = "Tensor(out), Tensor(out_scale)"
_AVERAGED = f"{_SCALED}, Tensor(out_state), Tensor(out_accum)"
_HISTORY = "Tensor in_accum = none, Tensor in_state = none"
_NEW_SCALE = "inplace: (in_scale -> out_scale)"
_NEW_HISTORY = "inplace: (in_accum -> out_accum), (in_state -> out_state)"
_MOVING = (
    f"(Tensor x, Tensor in_scale, {_HISTORY}, float moving_rate = 0.9, int bit_length = 8,"
    f" bool is_test = false, int round_type = 1) -> {_AVERAGED}  {_NEW_SCALE}"
)


@paddle("fake_quantize_abs_max", f"(Tensor x, {_ROUNDING}) -> {_SCALED}")
@paddle("fake_quantize_dequantize_abs_max", f"(Tensor x, {_ROUNDING}) -> {_SCALED}")
@paddle("fake_quantize_moving_average_abs_max", _MOVING)
@paddle("fake_quantize_dequantize_moving_average_abs_max", _MOVING)
def paddle_fake_quantize(ctx: Context, x: Tensor) -> tuple[Tensor, ...]:
    number = Tensor((1,), x.dtype)
    return x.like(), number, number, number


def _updated(x: Tensor, *history: Tensor | None) -> list[Tensor]:
    """Running statistics that are updated in place, and so keep their shapes."""
    return [Tensor(kept.shape if kept else (1,), x.dtype) for kept in history]


@paddle(
    "moving_average_abs_max_scale",
    f"(Tensor x, {_HISTORY}, float moving_rate = 0.9, bool is_test = false) -> {_AVERAGED}"
    f"  {_NEW_HISTORY}",
)
def paddle_moving_average_scale(
    ctx: Context, x: Tensor, in_accum: Tensor | None, in_state: Tensor | None
) -> tuple[Tensor, ...]:
    return x.like(), Tensor((1,), x.dtype), *_updated(x, in_state, in_accum)


@paddle(
    "fake_quantize_range_abs_max",
    "(Tensor x, Tensor in_scale, Tensor iter = none, int window_size = 10000, int bit_length = 8,"
    f" bool is_test = false, int round_type = 1) -> {_SCALED}, Tensor(out_scales)  {_NEW_SCALE}",
)
def paddle_fake_quantize_range(ctx: Context, x: Tensor, window_size: int) -> tuple[Tensor, ...]:
    return x.like(), Tensor((1,), x.dtype), Tensor((window_size,), x.dtype)


@paddle(
    "fake_channel_wise_quantize_abs_max",
    f"(Tensor x, {_ROUNDING}, int quant_axis = 0, bool is_test = false) -> {_SCALED}",
)
@paddle(
    "fake_channel_wise_quantize_dequantize_abs_max",
    f"(Tensor x, {_ROUNDING}, int quant_axis = 0) -> {_SCALED}",
)
def paddle_fake_channel_wise_quantize(
    ctx: Context, x: Tensor, quant_axis: int
) -> tuple[Tensor, Tensor]:
    among(quant_axis, (0, 1), "quant_axis")
    return x.like(), Tensor((x.shape[axis_of(quant_axis, x.rank)],), x.dtype)


@paddle("fake_dequantize_max_abs", "(Tensor x, Tensor scale, float max_range)")
def paddle_fake_dequantize(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@paddle(
    "fake_channel_wise_dequantize_max_abs",
    "(Tensor x, Tensor[] scales, int[] quant_bits = {8}, int quant_axis = 0,"
    " int x_num_col_dims = 1)",
)
def paddle_fake_channel_wise_dequantize(
    ctx: Context, x: Tensor, scales: tuple[Tensor, ...], quant_axis: int, x_num_col_dims: int
) -> Tensor:
    """A second scale is the activation's, in a product whose columns are the channels."""
    if len(scales) not in (1, 2):
        raise ModelError(f"it takes one or two scales, and has {len(scales)}")
    among(quant_axis, (0, 1), "quant_axis")
    channels = x.shape[axis_of(quant_axis if len(scales) == 1 else x_num_col_dims, x.rank)]
    ctx.require_equal(scales[0].numel, channels, "each channel has one scale")
    for second in scales[1:]:
        ctx.require_equal(second.numel, 1, "the second scale is a single number")
    return x.like()


@paddle("dequantize_abs_max", "(Tensor x, Tensor scale, float max_range)")
@paddle("dequantize_log", "(Tensor x, Tensor dict)")
def paddle_dequantize(ctx: Context, x: Tensor) -> Tensor:
    return x.like(DType.FLOAT32)


_LINEAR = (
    f"(Tensor x, Tensor scale, Tensor zero_point = none, {_HISTORY}, int quant_axis = 0,"
    " int bit_length = 8, int qmin = -128, int qmax = 127, int round_type = 0, bool is_test = true,"
    " bool only_observer = false) -> Tensor(y), Tensor(out_state), Tensor(out_accum),"
    f" Tensor(out_scale)  {_NEW_HISTORY}, (scale -> out_scale)"
)


@paddle("quantize_linear", _LINEAR)
def paddle_quantize_linear(
    ctx: Context,
    x: Tensor,
    scale: Tensor,
    in_accum: Tensor | None,
    in_state: Tensor | None,
    quant_axis: int,
) -> tuple[Tensor, ...]:
    """An axis of -1 means one scale for the whole tensor."""
    among(quant_axis, (-1, 0, 1), "quant_axis")
    scales = scale.shape if quant_axis < 0 else (x.shape[axis_of(quant_axis, x.rank)],)
    return x.like(), *_updated(x, in_state, in_accum), Tensor(scales, x.dtype)


@paddle("dequantize_linear", _LINEAR)
def paddle_dequantize_linear(
    ctx: Context,
    x: Tensor,
    scale: Tensor,
    in_accum: Tensor | None,
    in_state: Tensor | None,
    quant_axis: int,
) -> tuple[Tensor, ...]:
    return paddle_quantize_linear(ctx, x.like(scale.dtype), scale, in_accum, in_state, quant_axis)

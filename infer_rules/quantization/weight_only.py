"""Paddle's linear layers whose weights alone are quantised. It stores those transposed."""

from constraints import UndecidedError, ceildiv, divisible
from infer_rules import Context, DType, Tensor, paddle
from infer_rules.core.operands import among, require_features
from infer_rules.linalg.matmul import paddle_product_macs
from infer_rules.quantization.block_matmul import projected

_WEIGHTS_IN_A_BYTE = {"weight_only_int8": 1, "llm.int8": 1, "weight_only_int4": 2}


def _weights_in_a_byte(algo: str) -> int:
    if algo not in _WEIGHTS_IN_A_BYTE:
        raise UndecidedError(f"the layout of {algo[:40]!r} weights is not known")
    return _WEIGHTS_IN_A_BYTE[algo]


@paddle(
    "weight_quantize",
    "(Tensor x, str algo = weight_only_int8, int arch = 80, int group_size = -1)"
    " -> Tensor(out), Tensor(scale)",
    macs=0,
)
def paddle_weight_quantize(
    ctx: Context, x: Tensor, algo: str, group_size: int
) -> tuple[Tensor, Tensor]:
    inputs, outputs = x.ranked(2)
    ctx.require(divisible(outputs, 16), "the number of columns is a multiple of 16")
    among(group_size, (-1, 64, 128), "group_size")
    scales = (ceildiv(inputs, group_size), outputs) if group_size > 0 else (outputs,)
    weights = Tensor((outputs // _weights_in_a_byte(algo), inputs), DType.INT8)
    return weights, Tensor(scales, DType.FLOAT32 if algo == "llm.int8" else x.dtype)


@paddle(
    "weight_dequantize",
    "(Tensor x, Tensor scale, str algo = weight_only_int8, int group_size = -1)",
    macs=0,
)
def paddle_weight_dequantize(ctx: Context, x: Tensor, scale: Tensor, algo: str) -> Tensor:
    stored, inputs = x.ranked(2)
    outputs = stored * _weights_in_a_byte(algo)
    ctx.require_equal(scale.ranked(1, 2)[-1], outputs, "each column has its scales")
    return Tensor((inputs, outputs), scale.dtype)


_LAYER = "Tensor x, Tensor weight, Tensor bias = none, Tensor weight_scale"


@paddle(
    "weight_only_linear",
    f"({_LAYER}, str weight_dtype, int arch = 80, int group_size = -1)",
    macs=paddle_product_macs,
)
@paddle("llm_int8_linear", f"({_LAYER}, float threshold = 6)", macs=paddle_product_macs)
def paddle_weight_only_linear(
    ctx: Context, x: Tensor, weight: Tensor, bias: Tensor | None, weight_dtype: str = "int8"
) -> Tensor:
    stored, inputs = weight.ranked(2)
    outputs = stored * _weights_in_a_byte(f"weight_only_{weight_dtype}")
    require_features(ctx, outputs, bias=bias)
    return projected(ctx, x, inputs, outputs)


@paddle("apply_per_channel_scale", "(Tensor x, Tensor scales)", macs=0)
def paddle_apply_per_channel_scale(ctx: Context, x: Tensor, scales: Tensor) -> Tensor:
    require_features(ctx, x.ranked(2)[1], scales=scales)
    return x.like()

"""The ops that enter and leave the part of a model that oneDNN runs in 8 bits or in bfloat16."""

from infer_rules import Context, DType, Tensor, paddle

MACS = 0


@paddle(
    "onednn_op.quantize",
    "(Tensor input, bool is_negative_input = false, float scale = 1.0, float shift = 0.0,"
    ' str output_format = "NHWC", bool bfloat16 = false) -> Tensor(output)',
)
def onednn_quantize(
    ctx: Context, input: Tensor, is_negative_input: bool, shift: float, bfloat16: bool
) -> Tensor:
    if bfloat16:
        return input.like(DType.BFLOAT16)
    return input.like(DType.INT8 if is_negative_input and not shift else DType.UINT8)


@paddle(
    "onednn_op.dequantize", "(Tensor input, float scale = 1.0, float shift = 0.0) -> Tensor(output)"
)
def onednn_dequantize(ctx: Context, input: Tensor) -> Tensor:
    return input.like(DType.FLOAT32)


@paddle(
    "onednn_op.requantize",
    "(Tensor input, float scale_in = 1.0, float scale_out = 1.0, float shift_in = 1.0,"
    " float shift_out = 1.0) -> Tensor(output)",
)
def onednn_requantize(ctx: Context, input: Tensor, shift_in: float, shift_out: float) -> Tensor:
    return input.like(DType.UINT8 if shift_in or shift_out else None)

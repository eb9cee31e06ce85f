"""QuantizeLinear and DequantizeLinear: scale a whole tensor, its channels, or blocks of it."""

from constraints import Cond, all_of, ceildiv
from infer_rules import Context, DType, ModelError, Tensor, axis_of, onnx, replaced
from infer_rules.core.operands import has_shape, require_shape, require_single
from infer_rules.dialects import microsoft

MACS = 0


def _is_single(x: Tensor) -> Cond:
    return not x.shape or has_shape(x, (1,))


def _require_scales(
    ctx: Context, x: Tensor, scale: Tensor, zero_point: Tensor | None, axis: int, block_size: int
) -> None:
    if block_size < 0:
        raise ModelError("attribute block_size must not be negative")
    if block_size:
        axis = axis_of(axis, x.rank)
        blocks = replaced(x.shape, axis, ceildiv(x.shape[axis], block_size))
        require_shape(ctx, scale, blocks, "there is one scale for each block")
        require_shape(ctx, zero_point, blocks, "there is one zero point for each block")
    elif scale.shape in ((), (1,)) or not -x.rank <= axis < x.rank:
        require_single(ctx, scale=scale, zero_point=zero_point)
    else:
        given = [scale] if zero_point is None else [scale, zero_point]
        by_channel = all_of(has_shape(setting, (x.shape[axis],)) for setting in given)
        whole = all_of(map(_is_single, given))
        ctx.require(
            whole | by_channel, "there is one scale and zero point, or one for each channel"
        )


_OPERANDS = "Tensor x, Tensor scale, Tensor zero_point = none, int axis = 1"


@onnx(
    "QuantizeLinear",
    f"({_OPERANDS}, int block_size = 0, DataType output_dtype = none, bool saturate = true,"
    " int precision = 0)",
    since=10,
)
@microsoft("QuantizeLinear", f"({_OPERANDS})")
def onnx_quantize_linear(
    ctx: Context,
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor | None,
    axis: int,
    block_size: int = 0,
    output_dtype: DType | None = None,
) -> Tensor:
    _require_scales(ctx, x, scale, zero_point, axis, block_size)
    return x.like(zero_point.dtype if zero_point else output_dtype or DType.UINT8)


@onnx(
    "DequantizeLinear", f"({_OPERANDS}, int block_size = 0, DataType output_dtype = none)", since=10
)
@microsoft("DequantizeLinear", f"({_OPERANDS})")
def onnx_dequantize_linear(
    ctx: Context,
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor | None,
    axis: int,
    block_size: int = 0,
    output_dtype: DType | None = None,
) -> Tensor:
    _require_scales(ctx, x, scale, zero_point, axis, block_size)
    return x.like(output_dtype or scale.dtype)


@onnx(
    "DynamicQuantizeLinear",
    "(Tensor x) -> Tensor(y), Tensor(y_scale), Tensor(y_zero_point)",
    since=11,
)
def onnx_dynamic_quantize_linear(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    return x.like(DType.UINT8), Tensor((), DType.FLOAT32), Tensor((), DType.UINT8)

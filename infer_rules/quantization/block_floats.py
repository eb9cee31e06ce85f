"""Block floating point: numbers that share an exponent, stored as one run of bytes."""

from infer_rules import Context, DType, Shape, Tensor
from infer_rules.core.operands import require_shape
from infer_rules.dialects import microsoft

MACS = 0

_FORMAT = "int bfp_type, int block_dim = -1"


@microsoft("QuantizeBFP", f"(Tensor x, {_FORMAT}) -> Tensor(y), Tensor(shape), Tensor(strides)")
def microsoft_quantize_bfp(ctx: Context, x: Tensor) -> tuple[Tensor, ...]:
    count = ctx.fresh("bytes", "the number of bytes, which the provider's format settles")
    strides = Tensor((x.rank,), DType.INT64)
    return Tensor((count,), DType.UINT8), Tensor((x.rank,), DType.INT64, x.shape), strides


@microsoft(
    "DequantizeBFP",
    f"(Tensor x, IntArray shape, Tensor strides, {_FORMAT}, DataType dtype = float32)",
)
def microsoft_dequantize_bfp(
    ctx: Context, shape: Shape, strides: Tensor, dtype: DType | None
) -> Tensor:
    require_shape(ctx, strides, (len(shape),), "each axis has a stride")
    for size in shape:
        ctx.require(size >= 0, "no size is negative")
    return Tensor(shape, dtype or DType.FLOAT32)

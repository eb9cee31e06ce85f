"""Looking up rows of a quantised table, and dequantising just those."""

from constraints import ceildiv
from infer_rules import Context, DType, Tensor, axis_of, replaced
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import among, positive
from infer_rules.dialects import microsoft
from infer_rules.quantization.formats import block_length, packed_bytes

MACS = 0


@microsoft(
    "GatherBlockQuantized",
    "(Tensor data, Tensor indices, Tensor scales, Tensor zero_points = none, int gather_axis = 0,"
    " int quantize_axis = 1, int block_size = 128, int bits = 4)",
)
def microsoft_gather_block_quantized(
    ctx: Context,
    data: Tensor,
    indices: Tensor,
    scales: Tensor,
    gather_axis: int,
    quantize_axis: int,
    block_size: int,
    bits: int,
) -> Tensor:
    """An index out of range gives zeros, so nothing limits the indices."""
    shape = data.ranked_at_least(1)
    if data.dtype is DType.UINT8:
        shape = (*shape[:-1], shape[-1] * (8 // among(bits, (2, 4, 8), "bits")))
    blocked = axis_of(quantize_axis, data.rank)
    for axis, (size, count) in enumerate(zip(shape, scales.ranked(data.rank), strict=True)):
        if axis == blocked and (block_size or not data.dtype.is_float):
            blocks = ceildiv(size, block_length(block_size))
            ctx.require_equal(blocks, count, "each block has one scale")
        elif not data.dtype.is_float:  # small floats may share their scales
            ctx.require_equal(size, count, "each block has one scale")
    return Tensor(replaced(shape, axis_of(gather_axis, data.rank), *indices.shape), scales.dtype)


@microsoft(
    "GatherPacked",
    "(Tensor data, Tensor indices, int K, int packed_type, DataType output_dtype = bfloat16)",
)
def microsoft_gather_packed(
    ctx: Context,
    data: Tensor,
    indices: Tensor,
    K: int,
    packed_type: int,
    output_dtype: DType | None,
) -> Tensor:
    rows, width = data.ranked(2)
    ctx.require((rows >= 1) | is_empty(indices.shape), "the table has a row")
    if size := packed_bytes(positive(K, "K"), packed_type):
        ctx.require_equal(width, size, "a row holds the bytes of K weights")
    return Tensor((*indices.shape, K), output_dtype or DType.BFLOAT16)

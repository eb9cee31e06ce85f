"""Products with weights that are quantised block by block, and whose sizes are attributes."""

from constraints import Dim, all_of, any_of, ceildiv, eq
from infer_rules import Context, DType, Tensor
from infer_rules.fused.operands import has_shape, microsoft, positive, require_features


def projected(ctx: Context, a: Tensor, inputs: Dim, outputs: Dim) -> Tensor:
    """The product with a matrix of `inputs` rows and `outputs` columns."""
    *rows, features = a.ranked_at_least(1)
    ctx.require_equal(features, inputs, "the weights have a row for each input feature")
    return Tensor((*rows, outputs), a.dtype)


@microsoft(
    "MatMulNBits",
    "(Tensor a, Tensor b, Tensor scales, Tensor zero_points = none, Tensor g_idx = none,"
    " Tensor bias = none, int K, int N, int block_size, int bits = 4, int accuracy_level = 0,"
    " int weight_prepacked = 0)",
)
def microsoft_matmul_n_bits(
    ctx: Context,
    a: Tensor,
    b: Tensor,
    scales: Tensor,
    zero_points: Tensor | None,
    bias: Tensor | None,
    K: int,
    N: int,
    block_size: int,
    bits: int,
    weight_prepacked: int,
) -> Tensor:
    blocks = ceildiv(K, positive(block_size, "block_size"))
    packed = (N, blocks, block_size * positive(bits, "bits") // 8)
    if not weight_prepacked and b.shape != packed:
        # Weights with a size of 0 stand for a projection that is left out.
        fits = [
            eq(size, full) | eq(size, 0) for size, full in zip(b.ranked(3), packed, strict=True)
        ]
        ctx.require(all_of(fits), f"the packed weights have the shape {list(packed)}")
    zero_bytes = ceildiv(blocks * bits, 8)
    is_packed = zero_points is not None and zero_points.dtype is DType.UINT8
    for setting, width in (scales, blocks), (zero_points, zero_bytes if is_packed else blocks):
        if setting is not None and setting.shape not in ((N, width), (N * width,)):
            fitting = any_of(has_shape(setting, form) for form in ((N, width), (N * width,)))
            ctx.require(fitting | eq(b.numel, 0), "each block has one scale and one zero point")
    require_features(ctx, N, bias=bias)
    return projected(ctx, a, K, N)

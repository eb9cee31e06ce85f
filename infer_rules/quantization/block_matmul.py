"""Products with weights that are quantised block by block."""

from constraints import Dim, all_of, any_of, ceildiv, eq
from infer_rules import Context, DType, Shape, ShapeError, Tensor
from infer_rules.core.operands import among, has_shape, positive, require_features
from infer_rules.dialects import microsoft
from infer_rules.linalg.matmul import product_macs
from infer_rules.quantization.formats import block_length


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
    macs=product_macs,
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
    blocks = ceildiv(K, block_length(block_size))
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


@microsoft(
    "MatMulBnb4",
    "(Tensor a, Tensor b, Tensor absmax, int K, int N, int block_size, int quant_type,"
    " bool transB = true, bool training_mode = false)",
    macs=product_macs,
)
def microsoft_matmul_bnb4(
    ctx: Context,
    a: Tensor,
    b: Tensor,
    absmax: Tensor,
    K: int,
    N: int,
    block_size: int,
    quant_type: int,
    transB: bool,
) -> Tensor:
    among(quant_type, (0, 1), "quant_type")
    blocks = ceildiv(positive(K, "K") * positive(N, "N"), block_length(block_size))
    ctx.require(b.numel >= ceildiv(K * N, 2), "there is half a byte for each weight")
    ctx.require(absmax.numel >= blocks, "each block has a scale")
    return projected(ctx, a, K, N) if transB else projected(ctx, a, N, K)


@microsoft(
    "MatMulPacked",
    "(Tensor a, Tensor b, Tensor global_scale = none, int K, int N, int packed_type,"
    " str activation_type = none)",
    macs=product_macs,
)
def microsoft_matmul_packed(ctx: Context, a: Tensor, K: int, N: int) -> Tensor:
    return projected(ctx, a, K, N)


@microsoft(
    "MatMulBlockQuantizedFp4Weight",
    "(Tensor a, Tensor b, Tensor weight_scale, Tensor weight_scale_2, Tensor input_scale = none,"
    " Tensor bias = none, int block_size = 16)",
    macs=product_macs,
)
@microsoft(
    "MatMulBlockQuantizedFp8Weight",
    "(Tensor a, Tensor b, Tensor weight_scale, Tensor input_scale = none, Tensor bias = none,"
    " int block_size = 128)",
    macs=product_macs,
)
def microsoft_matmul_small_floats(
    ctx: Context, a: Tensor, b: Tensor, bias: Tensor | None
) -> Tensor:
    outputs, stored = b.ranked(2)
    require_features(ctx, outputs, bias=bias)
    return projected(ctx, a, 2 * stored if b.dtype is DType.UINT8 else stored, outputs)


_PACKING = "int K, int block_size, int bits = 4, int accuracy_level = 0, float epsilon = 1e-5"


def _packed(*names: str) -> str:
    return ", ".join(f"Tensor {n}_b, Tensor {n}_scales, Tensor {n}_bias = none" for n in names)


@microsoft(
    "MatMulNBitsMlp",
    f"(Tensor a, Tensor skip = none, Tensor norm_scale = none, {_packed('gate', 'up')},"
    f" {_PACKING}, int N, str activation) -> Tensor(y), Tensor(input_skip_bias_sum)",
    macs=lambda a, N: 2 * a.numel * N,
)
def microsoft_matmul_n_bits_mlp(ctx: Context, a: Tensor, K: int, N: int) -> tuple[Tensor, Tensor]:
    return projected(ctx, a, K, N), a.like()


@microsoft(
    "MatMulNBitsQkv",
    f"(Tensor a, Tensor skip = none, Tensor norm_scale, {_packed('q', 'k', 'v')}, {_PACKING},"
    " int Nq, int Nkv) -> Tensor(q), Tensor(k), Tensor(v), Tensor(input_skip_bias_sum)",
    macs=lambda a, Nq, Nkv: a.numel * (Nq + 2 * Nkv),
)
def microsoft_matmul_n_bits_qkv(
    ctx: Context, a: Tensor, K: int, Nq: int, Nkv: int
) -> tuple[Tensor, ...]:
    return *[projected(ctx, a, K, outputs) for outputs in (Nq, Nkv, Nkv)], a.like()


@microsoft(
    "MatMulNBitsQLoRA",
    "(Tensor a, Tensor b, Tensor scales, Tensor lora_a, Tensor lora_a_scales, Tensor lora_b,"
    " Tensor lora_b_scales, int K, int N, int bits = 4, int block_size = 32, int lora_bits = 8,"
    " int lora_block_size = 32)",
)
def microsoft_matmul_n_bits_qlora(
    ctx: Context, a: Tensor, b: Tensor, scales: Tensor, K: int, N: int, block_size: int, bits: int
) -> Tensor:
    """The adapter adds a product of low rank, which has the shape of the base's."""
    return microsoft_matmul_n_bits(ctx, a, b, scales, None, None, K, N, block_size, bits, 0)


@microsoft(
    "MatMulFpQ4",
    "(Tensor a, Tensor b, IntArray b_shape, int blk_quant_type = 1)",
    macs=product_macs,
)
def microsoft_matmul_fp_q4(ctx: Context, a: Tensor, b: Tensor, b_shape: Shape) -> Tensor:
    b.ranked(1)
    if len(b_shape) != 2:
        raise ShapeError(f"the packed weights must be a matrix, not {list(b_shape)}")
    ctx.require(b_shape[1] >= 0, "no size is negative")
    return projected(ctx, a, *b_shape)

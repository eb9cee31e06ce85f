"""onnxruntime's 8-bit ops for cuBLASLt. Their order in memory does not show in their shapes."""

from typing import Any

from constraints import eq
from infer_rules import Context, DType, Tensor, axis_of
from infer_rules.attention.heads import head_size
from infer_rules.attention.sparse import microsoft_longformer_attention
from infer_rules.core.operands import positive, require_features, require_shape
from infer_rules.dialects import microsoft
from infer_rules.linalg.matmul import product_macs


def _operands(names: str) -> str:
    return ", ".join(f"Tensor {name}" for name in names.split())


@microsoft(
    "QuantizeWithOrder", "(Tensor x, Tensor scale, int order_input, int order_output)", macs=0
)
@microsoft("QOrderedGelu", "(Tensor x, Tensor scale_x, Tensor scale_y)", macs=0)
def microsoft_ordered_bytes(ctx: Context, x: Tensor) -> Tensor:
    return x.like(DType.INT8)


@microsoft(
    "DequantizeWithOrder",
    "(Tensor x, Tensor scale, int order_input, int order_output, DataType to)",
    macs=0,
)
def microsoft_dequantize_with_order(ctx: Context, x: Tensor, to: DType | None) -> Tensor:
    return x.like(to or DType.FLOAT32)


@microsoft(
    "QOrderedLayerNormalization",
    "(Tensor x, Tensor scale_x, Tensor scale, Tensor b = none, Tensor scale_y, int axis = -1)",
    macs=0,
)
def microsoft_ordered_layer_normalization(ctx: Context, x: Tensor, axis: int) -> Tensor:
    axis_of(axis, x.rank)
    return x.like()


@microsoft(
    "QOrderedMatMul",
    f"({_operands('a scale_a b scale_b scale_y')}, Tensor bias = none, Tensor c = none,"
    " Tensor scale_c = none, int order_A, int order_B, int order_Y)",
    macs=product_macs,
)
def microsoft_ordered_matmul(
    ctx: Context, a: Tensor, b: Tensor, bias: Tensor | None, c: Tensor | None
) -> Tensor:
    """Only `a` brings a batch. The other matrices have the same one, or are shared."""
    (*batch, rows, inner), (*_, depth, columns) = a.ranked(2, 3), b.ranked(2, 3)
    ctx.require_equal(inner, depth, "the weights have a row for each input feature")
    require_features(ctx, columns, bias=bias)
    if c is not None:
        wanted = (*c.ranked(2, 3)[:-2], rows, columns)
        require_shape(ctx, c, wanted, "the addend has the shape of the product")
    for count in [size for other in (b, c) if other for size in other.shape[:-2]]:
        ctx.require(eq(count, 1) | eq(count, batch[0] if batch else 1), "the batches agree")
    return Tensor((*batch, rows, columns), a.dtype)


@microsoft(
    "QOrderedAttention",
    f"({_operands('x scale_x scale_q scale_k scale_v q_weight k_weight v_weight')},"
    f" {_operands('scale_q_weight scale_k_weight scale_v_weight q_bias k_bias v_bias')},"
    " Tensor scale_scores = none, Tensor scale_softmax = none, Tensor scale_y,"
    " Tensor mask_index = none, Tensor past = none, Tensor attention_bias = none, int num_heads)",
)
def microsoft_ordered_attention(ctx: Context, x: Tensor, num_heads: int, **given: Any) -> Tensor:
    batch, length, features = x.ranked(3)
    for part in "qkv":
        rows, hidden = given[f"{part}_weight"].ranked(2)
        ctx.require_equal(features, rows, "the weights have a row for each input feature")
        head_size(ctx, hidden, positive(num_heads, "num_heads"))
    return Tensor((batch, length, given["v_weight"].shape[1]), x.dtype)


@microsoft(
    "QOrderedLongformerAttention",
    f"({_operands('x scale_x weight scale_weight bias scale_bias scale_qkv mask global_weight')},"
    f" {_operands('scale_global_weight global_bias scale_global_qkv global_flags scale_y')},"
    " int num_heads, int window)",
)
def microsoft_ordered_longformer_attention(
    ctx: Context, x: Tensor, mask: Tensor, global_flags: Tensor, num_heads: int, window: int
) -> Tensor:
    return microsoft_longformer_attention(ctx, x, mask, global_flags, num_heads, window)

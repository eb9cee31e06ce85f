"""XPU ops of transformers. Some drop the padding of a batch, and put its tokens end to end."""

from constraints import Dim, DimExpr
from infer_rules import Context, DType, ModelError, Tensor, paddle, same_shape
from infer_rules.xpu.ranges import RANGE, wanted_type

_TOKENS = "the number of tokens that are not padding"
_HEADS = "the heads make up the features"


def _offsets(batch: Dim) -> Tensor:
    """Where each sequence starts, and where the last one ends."""
    return Tensor((batch + 1,), DType.INT32)


@paddle(
    "embedding_with_eltwise_add_xpu",
    "(Tensor[] ids, Tensor[] tables, Tensor mask = none, int64_t padding_idx) -> Tensor(out),"
    " Tensor(seq_lod), Tensor(max_seq_len)",
    macs=0,
)
def embedding_with_eltwise_add_xpu(
    ctx: Context, ids: tuple[Tensor, ...], tables: tuple[Tensor, ...], mask: Tensor | None
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    if not ids or not tables:
        raise ModelError("it needs at least one table with its ids")
    hidden, dtype = tables[0].ranked(2)[1], tables[0].dtype
    for table in tables[1:]:
        hidden = ctx.require_equal(hidden, table.ranked(2)[1], "the tables are equally wide")
    if mask is None:
        return Tensor((*ids[0].ranked_at_least(2)[:2], hidden), dtype), None, None
    batch, length, *_ = mask.ranked_at_least(2)
    tokens = ctx.fresh("tokens", _TOKENS, 0, batch * length)
    return Tensor((1, tokens, hidden), dtype), _offsets(batch), Tensor((1,), DType.INT32, [length])


@paddle(
    "multi_encoder_xpu",
    "(Tensor x, Tensor[] fc_input_max, Tensor[] fc_weight, Tensor[] fc_weight_max,"
    " Tensor[] fc_bias, Tensor[] ln_scale, Tensor[] ln_bias, Tensor[] smooth_scale_weight,"
    " Tensor[] roformer_embedding, Tensor mask = none, Tensor seq_lod = none,"
    " Tensor max_seq_len = none, int layer_num, bool norm_before, int hidden_dim, int head_num,"
    " int size_per_head, int ffn_hidden_dim_scale, int act_type, int relative_type, int slice_idx,"
    " bool is_per_channel, int max_pos_len, float[] softmax_max_value, str[] quant_types)"
    " -> Tensor(out), Tensor(x_fp16), Tensor(out_fp16)",
)
def multi_encoder_xpu(
    ctx: Context, x: Tensor, seq_lod: Tensor | None, max_seq_len: Tensor | None, slice_idx: int
) -> tuple[Tensor, Tensor, Tensor]:
    """It pads the sequences again, unless `slice_idx` picks one token of each."""
    batch, *middle, hidden = x.ranked(2, 3)
    length = middle[0] if middle else 1
    if seq_lod is not None:
        batch = seq_lod.numel - 1
        ctx.require(batch >= 0, "the offsets have a start")
        if slice_idx == -1:
            stated = max_seq_len.data[0] if max_seq_len and max_seq_len.data else None
            if not isinstance(stated, int | DimExpr):
                stated = ctx.fresh("padded", "the length to which the sequences are padded")
            length = stated
    out = Tensor((batch, length, hidden) if slice_idx == -1 else (batch, hidden), x.dtype)
    return out, x.like(DType.FLOAT16), out.like(DType.FLOAT16)


@paddle(
    "mask_adaptive_xpu",
    "(Tensor mask) -> Tensor(length), Tensor(seq_lod), Tensor(pad_seq_len)",
    macs=0,
)
def mask_adaptive_xpu(ctx: Context, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    batch = mask.ranked(3)[0]
    return Tensor((batch,), DType.INT64), _offsets(batch), Tensor((1,), DType.INT32)


@paddle("sequence_unpad_xpu", "(Tensor x, Tensor length)", macs=0)
def sequence_unpad_xpu(ctx: Context, x: Tensor, length: Tensor) -> Tensor:
    batch, _, *step = x.ranked_at_least(2)
    ctx.require_equal(batch, length.ranked(1)[0], "each sequence has a length")
    return Tensor((ctx.fresh("tokens", _TOKENS), *(step or [1])), x.dtype)


@paddle("generate_sequence_xpu", "(Tensor x, DataType dtype)", macs=0)
def generate_sequence_xpu(ctx: Context, x: Tensor, dtype: DType | None) -> Tensor:
    return x.like(wanted_type(dtype))


@paddle(
    "qkv_attention_xpu",
    "(Tensor q, Tensor k, Tensor v, Tensor q_max = none, Tensor k_max = none, Tensor v_max = none,"
    " Tensor qk_max = none, Tensor qkv_max = none, float alpha, int head_num, int head_dim,"
    " bool qkv_fc_fusion, DataType out_dtype)",
)
def qkv_attention_xpu(
    ctx: Context,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    head_num: int,
    head_dim: int,
    qkv_fc_fusion: bool,
    out_dtype: DType | None,
) -> Tensor:
    """With `qkv_fc_fusion`, each operand holds the queries, the keys and the values."""
    shape, hidden = q.ranked(3), head_num * head_dim
    for other in k, v:
        shape = same_shape(ctx, shape, other.shape, "queries, keys and values have one shape")
    ctx.require_equal(shape[2], 3 * hidden if qkv_fc_fusion else hidden, _HEADS)
    return Tensor((*shape[:2], hidden), wanted_type(out_dtype))


@paddle(
    "cross_attention_xpu",
    "(Tensor input_q, Tensor input_kv, Tensor[] fc_weight, Tensor[] fc_weight_max,"
    " Tensor[] fc_bias, Tensor mask, int head_num, int head_dim, float alpha, DataType out_dtype)"
    " -> Tensor(qkv), Tensor(qkv_max)",
)
def cross_attention_xpu(
    ctx: Context,
    input_q: Tensor,
    input_kv: Tensor,
    head_num: int,
    head_dim: int,
    out_dtype: DType | None,
) -> tuple[Tensor, Tensor]:
    (batch, length, features), (other, _, width) = input_q.ranked(3), input_kv.ranked(3)
    batch = ctx.require_equal(batch, other, "queries and keys have the same batch")
    for size in features, width:
        ctx.require_equal(size, head_num * head_dim, _HEADS)
    return Tensor((batch, length, head_num * head_dim), wanted_type(out_dtype)), RANGE


@paddle(
    "roformer_relative_embedding_xpu",
    "(Tensor x, Tensor sin_emb, Tensor cos_emb, int max_pos_len)",
    macs=0,
)
def roformer_relative_embedding_xpu(
    ctx: Context, x: Tensor, sin_emb: Tensor, cos_emb: Tensor
) -> Tensor:
    angles = same_shape(ctx, sin_emb.ranked(4), cos_emb.shape, "each sine has a cosine")
    ctx.require_equal(x.ranked(4)[3], angles[3], "each feature of a head has an angle")
    return x.like()


@paddle("sine_pos_xpu", "(Tensor x, Tensor y)", macs=0)
def sine_pos_xpu(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    batch, length, one = x.ranked(3)
    ctx.require_equal(one, 1, "each token has one position")
    return Tensor((batch, length, *y.ranked(1)), x.dtype)

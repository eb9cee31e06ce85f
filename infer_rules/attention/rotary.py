"""Rotary position embeddings: turn pairs of features by angles that a table holds."""

from constraints import Dim, DimExpr, divisible, eq
from infer_rules import Context, DType, ModelError, Tensor, onnx, paddle
from infer_rules.attention.heads import Heads, head_size, split_heads
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import positive, require_shape, require_single
from infer_rules.dialects import microsoft
from infer_rules.indexing.positions import require_indices

MACS = 0

_COVERED = "the table of angles covers every position"


def angle_table(ctx: Context, cos: Tensor, sin: Tensor) -> tuple[Dim, Dim]:
    """The number of positions, and of angles for each."""
    positions, angles = cos.ranked(2)
    require_shape(ctx, sin, cos.shape, "the sines and the cosines have the same shape")
    return positions, angles


def _require_run(ctx: Context, starts: Tensor, length: Dim, positions: Dim) -> None:
    """The positions that count up from the first item of `starts` must be in the table."""
    start = starts.data[0] if starts.data else None
    if isinstance(start, int | DimExpr):
        ctx.require(start >= 0, "positions are not negative")
        ctx.require(start + length <= positions, _COVERED)


def _rotated(ctx: Context, heads: Heads, rotary_embedding_dim: int) -> Dim:
    """How many features of each head turn."""
    if rotary_embedding_dim < 0:
        raise ModelError("attribute rotary_embedding_dim must not be negative")
    ctx.require(heads.size >= rotary_embedding_dim, "the rotated features fit in a head")
    return rotary_embedding_dim or heads.size


@onnx(
    "RotaryEmbedding",
    "(Tensor x, Tensor cos_cache, Tensor sin_cache, Tensor position_ids = none,"
    " bool interleaved = false, int rotary_embedding_dim = 0, int num_heads = none)",
    since=23,
)
def onnx_rotary_embedding(
    ctx: Context,
    x: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    position_ids: Tensor | None,
    rotary_embedding_dim: int,
    num_heads: int | None,
) -> Tensor:
    is_split = len(x.ranked(3, 4)) == 4
    heads = Heads(*x.shape) if is_split else split_heads(ctx, x, positive(num_heads, "num_heads"))
    angles = _rotated(ctx, heads, rotary_embedding_dim) // 2
    tokens = (heads.batch, heads.length)
    if position_ids is None:
        for table in cos_cache, sin_cache:
            require_shape(ctx, table, (*tokens, angles), "each token has an angle for each pair")
        return x.like()
    positions, width = angle_table(ctx, cos_cache, sin_cache)
    ctx.require_equal(width, angles, "the table has an angle for each pair of features")
    ctx.require(heads.length <= positions, "the table of angles covers the sequence")
    require_shape(ctx, position_ids, tokens, "each token has one position")
    require_indices(ctx, position_ids, positions, _COVERED, least=0)
    return x.like()


def _turned_heads(
    ctx: Context, x: Tensor, angles: Dim, num_heads: int, rotary_embedding_dim: int
) -> Heads:
    """The heads of a com.microsoft rotary op, whose size the table gives if nothing else does."""
    if rotary_embedding_dim > 0:
        positive(num_heads, "num_heads")
    if len(x.ranked(3, 4)) == 4:
        heads = Heads(*x.shape)
    elif num_heads or rotary_embedding_dim:
        heads = split_heads(ctx, x, positive(num_heads, "num_heads"))
    else:
        batch, length, hidden = x.shape
        ctx.require(angles >= 1, "the table has an angle")
        return Heads(batch, head_size(ctx, hidden, 2 * angles), length, 2 * angles)
    rotated = _rotated(ctx, heads, rotary_embedding_dim)
    fits = eq(angles, rotated // 2) | eq(angles, heads.size // 2)
    ctx.require(fits, "the table has an angle for each pair of features")
    return heads


_CONTRIB = (
    "Tensor x, Tensor position_ids, Tensor cos_cache, Tensor sin_cache, int num_heads = 0,"
    " int rotary_embedding_dim = 0, bool interleaved = false, bool is_packed_batching = false,"
    " float scale = 1"
)


@microsoft("RotaryEmbedding", f"({_CONTRIB})")
def microsoft_rotary_embedding(
    ctx: Context,
    x: Tensor,
    position_ids: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    num_heads: int,
    rotary_embedding_dim: int,
    is_packed_batching: bool,
) -> Tensor:
    positions, angles = angle_table(ctx, cos_cache, sin_cache)
    heads = _turned_heads(ctx, x, angles, num_heads, rotary_embedding_dim)
    if not is_packed_batching:
        ctx.require(heads.length <= positions, "the table of angles covers the sequence")
    if position_ids.rank < 2:
        require_single(ctx, position_ids=position_ids)
        _require_run(ctx, position_ids, heads.length, positions)
    else:
        require_shape(ctx, position_ids, (heads.batch, heads.length), "each token has one position")
        require_indices(ctx, position_ids, positions, _COVERED, least=0)
    return x.like()


@microsoft("MRotaryEmbedding", f"({_CONTRIB}, int[] mrope_section, int mrope_layout = 0)")
def microsoft_m_rotary_embedding(
    ctx: Context,
    x: Tensor,
    position_ids: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    num_heads: int,
    rotary_embedding_dim: int,
    is_packed_batching: bool,
    mrope_section: tuple[int, ...],
) -> Tensor:
    """Each token has a position in time, in height and in width."""
    positions, angles = angle_table(ctx, cos_cache, sin_cache)
    heads = _turned_heads(ctx, x, angles, num_heads, rotary_embedding_dim)
    rotated = rotary_embedding_dim or heads.size
    ctx.require(divisible(rotated, 2) | is_empty(x.shape), "the rotated features come in pairs")
    ctx.require_equal(sum(mrope_section), rotated // 2, "the sections add up to the rotated pairs")
    if not is_packed_batching:
        ctx.require(heads.length <= positions, "the table of angles covers the sequence")
    require_shape(ctx, position_ids, (3, heads.batch, heads.length), "a token has three positions")
    require_indices(ctx, position_ids, positions, _COVERED, least=0)
    return x.like()


@microsoft(
    "GemmaRotaryEmbedding",
    "(Tensor emb, Tensor q, Tensor q_rot, Tensor k, Tensor k_rot) -> Tensor(q_out), Tensor(k_out)",
)
def microsoft_gemma_rotary_embedding(
    ctx: Context, emb: Tensor, q: Tensor, q_rot: Tensor, k: Tensor, k_rot: Tensor
) -> tuple[Tensor, Tensor]:
    batch, _, length, size = q.ranked(4)
    require_shape(ctx, emb, (batch, length, size), "each token has an angle for each feature")
    for other in q_rot, k, k_rot:
        require_shape(ctx, other, q.shape, "queries, keys and their turned forms are alike")
    return q.like(), q.like()


@paddle(
    "fused_rotary_position_embedding",
    "(Tensor q, Tensor k = none, Tensor v = none, Tensor sin = none, Tensor cos = none,"
    " Tensor position_ids = none, bool use_neox_rotary_style = true, bool time_major = false,"
    " float rotary_emb_base = 10000) -> Tensor(out_q), Tensor(out_k), Tensor(out_v)",
)
def paddle_fused_rotary_position_embedding(
    ctx: Context, q: Tensor, k: Tensor | None, v: Tensor | None
) -> tuple[Tensor | None, ...]:
    for x in filter(None, (q, k, v)):
        x.ranked(4)
    return tuple([x and x.like() for x in (q, k, v)])


@microsoft(
    "RMSNormRotary",
    "(Tensor x, Tensor scale, Tensor position_ids, Tensor cosine, Tensor sine,"
    " Tensor prefill_numerics = none, int rotary_embedding_dim, int input_start = 0,"
    " int input_width = 0, bool flatten_batch = false, bool output_fp16 = false)"
    " -> Tensor(y), Tensor(normalized)",
)
def microsoft_rms_norm_rotary(
    ctx: Context,
    x: Tensor,
    scale: Tensor,
    cosine: Tensor,
    sine: Tensor,
    rotary_embedding_dim: int,
    input_start: int,
    input_width: int,
    flatten_batch: bool,
    output_fp16: bool,
) -> tuple[Tensor, Tensor]:
    """It normalises a slice of each head, and rotates the start of that slice."""
    batch, length, heads, stride = x.ranked(4)
    width = input_width or stride
    ctx.require(input_start + width <= stride, "the slice lies inside a head")
    ctx.require(rotary_embedding_dim <= width, "the rotated part lies inside the slice")
    require_shape(ctx, scale, (width,), "each feature of the slice has a scale")
    for angles in cosine, sine:
        wanted = (cosine.ranked(2)[0], rotary_embedding_dim // 2)
        require_shape(ctx, angles, wanted, "each rotated pair has an angle")
    tokens = (1, batch * length) if flatten_batch else (batch, length)
    y = Tensor((*tokens, heads * width), DType.FLOAT16 if output_fp16 else DType.BFLOAT16)
    return y, Tensor((batch, length, heads, width), DType.FLOAT32)

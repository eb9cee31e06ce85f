"""Layers over the steps of sequences, most of them in a ragged batch."""

from constraints import divisible
from infer_rules import Context, DType, Tensor, Trait, paddle, same_shape
from infer_rules.sequence.ragged import sequence_count


@paddle(
    "sequence_conv",
    "(Tensor x, Tensor padding_data = none, Tensor filter, int context_length,"
    " bool padding_trainable = false, int context_start = 0, int context_stride = 1)",
    macs=lambda x, filter: x.shape[0] * filter.numel,
)
def paddle_sequence_conv(
    ctx: Context, x: Tensor, filter: Tensor, context_length: int, context_stride: int
) -> Tensor:
    (rows, width), (window, columns) = x.ranked(2), filter.ranked(2)
    ctx.require(context_stride == 1, "context_stride is 1")
    ctx.require_equal(window, context_length * width, "the filter spans the context")
    return Tensor((rows, columns), x.dtype)


@paddle("row_conv", "(Tensor x, Tensor filter)", macs=lambda x, filter: x.numel * filter.shape[0])
def paddle_row_conv(ctx: Context, x: Tensor, filter: Tensor) -> Tensor:
    filter.ranked(2)
    return Tensor(x.ranked(2, 3), x.dtype)


@paddle(
    "sequence_pool",
    '(Tensor x, bool is_test = false, str pooltype = "AVERAGE", float pad_value = 0.0)'
    " -> Tensor(out), Tensor(max_index)",
    macs=0,
)
def paddle_sequence_pool(
    ctx: Context, x: Tensor, is_test: bool, pooltype: str
) -> tuple[Tensor, Tensor | None]:
    rows, *step = x.ranked_at_least(2)
    count = sequence_count(ctx, most=rows)  # Paddle refuses more sequences than steps.
    out = Tensor((count, *step), x.dtype)
    return out, out.like(DType.INT32) if pooltype == "MAX" and not is_test else None


@paddle(
    "match_matrix_tensor",
    "(Tensor x, Tensor y, Tensor w, int dim_t = 1) -> Tensor(out), Tensor(tmp)",
)
def paddle_match_matrix_tensor(
    ctx: Context, x: Tensor, y: Tensor, w: Tensor, dim_t: int
) -> tuple[Tensor, Tensor]:
    (rows, width), (others, other_width) = x.ranked(2), y.ranked(2)
    same_shape(ctx, w.shape, (width, dim_t, other_width), "the weights fit both inputs")
    reason = "the number of scores for pairs of steps of matching sequences"
    scores = ctx.fresh("scores", reason, 0, rows * others * dim_t)
    return Tensor((scores, 1), x.dtype), Tensor((rows * dim_t * width, 1), x.dtype)


@paddle(
    "rank_attention",
    "(Tensor x, Tensor rank_offset, Tensor rank_param, int max_rank = 3, int max_size = 0)"
    " -> Tensor(input_help), Tensor(out), Tensor(ins_rank)",
)
def paddle_rank_attention(
    ctx: Context, x: Tensor, rank_offset: Tensor, rank_param: Tensor, max_rank: int
) -> tuple[Tensor, Tensor, Tensor]:
    (rows, width), (offset_rows, offsets) = x.ranked(2), rank_offset.ranked(2)
    inner, columns = rank_param.ranked(2)
    rows = ctx.require_equal(rows, offset_rows, "each instance has its offsets")
    ctx.require_equal((offsets - 1) // 2, max_rank, "each rank has a pair of offsets")
    ctx.require_equal(inner, max_rank * max_rank * width, "each pair of ranks has its weights")
    gathered = Tensor((rows, max_rank * width), x.dtype)
    return gathered, Tensor((rows, columns), x.dtype), Tensor((rows, 1), x.dtype)


@paddle(
    "fusion_seqconv_eltadd_relu",
    "(Tensor x, Tensor filter, Tensor bias, int context_length, int context_start = 0,"
    " int context_stride = 1) -> Tensor(out), Tensor(col_mat)",
    macs=lambda x, filter: x.shape[0] * filter.numel,
)
def paddle_fusion_seqconv_eltadd_relu(
    ctx: Context,
    x: Tensor,
    filter: Tensor,
    bias: Tensor,
    context_length: int,
    context_start: int,
    context_stride: int,
) -> tuple[Tensor, Tensor]:
    ctx.require(context_length > max(0, -context_start), "the context reaches the present step")
    out = paddle_sequence_conv(ctx, x, filter, context_length, context_stride)
    ctx.require_equal(bias.numel, out.shape[1], "each column has a bias")
    return out, Tensor((x.shape[0], filter.shape[0]), x.dtype)


@paddle("sequence_softmax", "(Tensor x)", macs=0)
def paddle_sequence_softmax(ctx: Context, x: Tensor) -> Tensor:
    ctx.require_equal(x.ranked_at_least(1)[0], x.numel, "each step has one score")
    return x.like()


@paddle("sequence_expand", "(Tensor x, Tensor y, int ref_level = -1)", macs=0)
def paddle_sequence_expand(ctx: Context, x: Tensor) -> Tensor:
    _, *step = x.ranked_at_least(2)
    rows = ctx.fresh("steps", "the number of steps after each sequence is repeated")
    return Tensor((rows, *step), x.dtype)


@paddle(
    "lod_reset",
    "(Tensor x, Tensor y = none, int[] target_lod = {}, bool append = false)",
    traits=Trait.WRITES_OPERAND,
    macs=0,
)
def paddle_lod_reset(
    ctx: Context, x: Tensor, y: Tensor | None, target_lod: tuple[int, ...]
) -> Tensor:
    """It cuts the same rows into other sequences."""
    if y is None:
        ctx.require(len(target_lod) >= 2 and target_lod[0] == 0, "the offsets start at 0")
        ctx.require(list(target_lod) == sorted(target_lod), "the offsets do not fall")
        ctx.require_equal(x.ranked_at_least(1)[0], target_lod[-1], "the offsets cover the rows")
    return x.like()


@paddle("add_position_encoding", "(Tensor x, float alpha = 1.0, float beta = 1.0)", macs=0)
def paddle_add_position_encoding(ctx: Context, x: Tensor) -> Tensor:
    """A ragged batch has rank 2, and a padded one rank 3."""
    ctx.require(divisible(x.ranked(2, 3)[-1], 2), "sines and cosines share the features evenly")
    return x.like()

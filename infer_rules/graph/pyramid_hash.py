"""Pyramid hash: an embedding for each n-gram of each sequence, found by hashing."""

from constraints import divisible, eq
from infer_rules import Context, DType, Tensor, paddle, same_shape


@paddle(
    "pyramid_hash",
    "(Tensor x, Tensor w, Tensor white_list, Tensor black_list, int num_emb = 0, int space_len = 0,"
    " int pyramid_layer = 2, int rand_len = 0, float drop_out_percent = 0, int is_training = 0,"
    " bool use_filter = true, int white_list_len = 0, int black_list_len = 0, int seed = 0,"
    ' float lr = 0.0, str distribute_update_vars = "")'
    " -> Tensor(out), Tensor(drop_pos), Tensor(x_temp_out)",
    random=True,
)
def paddle_pyramid_hash(
    ctx: Context,
    x: Tensor,
    w: Tensor,
    num_emb: int,
    space_len: int,
    pyramid_layer: int,
    rand_len: int,
) -> tuple[Tensor, Tensor, Tensor]:
    words, width = x.ranked(2)
    ctx.require(eq(words, 0) | (width >= 1), "each word has an id")
    same_shape(ctx, w.shape, (space_len + rand_len, 1), "the table spans the hash space")
    ctx.require(divisible(num_emb, rand_len), "an embedding is a whole number of hashed pieces")
    grams = ctx.fresh("grams", "the number of kept n-grams")
    dropped = Tensor((x.numel * pyramid_layer, 1), DType.INT32)
    return Tensor((grams, num_emb), w.dtype), dropped, x.like(DType.FLOAT32)

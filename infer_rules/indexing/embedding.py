"""Embedding: a row of a table for each id."""

from constraints import Dim, eq
from infer_rules import Context, Shape, Tensor, Trait, aten, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import among, require_shape
from infer_rules.elementwise.promotion import result_type
from infer_rules.indexing.positions import require_indices

NO_PADDING = -1
_IN_TABLE = "the ids lie within the table"
_EMBEDDING = "(Tensor x, Tensor weight, int64_t padding_idx = -1, bool sparse = false)"


@paddle("embedding", _EMBEDDING)
@paddle("sparse_weight_embedding", _EMBEDDING)
@paddle("embedding_with_scaled_gradient", "(Tensor x, Tensor weight, int64_t padding_idx = -1)")
def paddle_embedding(ctx: Context, x: Tensor, weight: Tensor, padding_idx: int) -> Tensor:
    rows, width = weight.ranked(2)
    if padding_idx == NO_PADDING:  # only then does Paddle check the ids, and it lets -1 pass
        require_indices(ctx, x, rows, _IN_TABLE, least=NO_PADDING)
        if (filled := rows >= 1) is not True:
            ctx.require(filled | is_empty((*x.shape, width)), _IN_TABLE)
    # An id of -1 reads the memory before the table, so it is no part of an input's range.
    require_indices(ctx, x, rows, _IN_TABLE, least=0, checked=False)
    return Tensor((*x.shape, width), weight.dtype)


@paddle(
    "c_embedding", "(Tensor weight, Tensor x, int64_t start_index = 0, int64_t vocab_size = -1)"
)
def paddle_c_embedding(ctx: Context, weight: Tensor, x: Tensor, start_index: int) -> Tensor:
    """The table is one shard, so an id outside it gives zeros."""
    rows, width = weight.ranked(2)
    ctx.require((rows >= 1) & (width >= 1), "the table is not empty")
    ctx.require(start_index >= 0, "start_index is not negative")
    return Tensor((*x.shape, width), weight.dtype)


def _looked_up(ctx: Context, ids: Tensor, rows: Dim, width: Dim, padding_idx: int) -> Shape:
    """In the older ops, each id stands alone on the last axis, and its row replaces it."""
    *leading, last = ids.ranked_at_least(1)
    ctx.require_equal(last, 1, "the last axis of the ids has size 1")
    require_indices(ctx, ids, rows, _IN_TABLE, least=0, checked=padding_idx == NO_PADDING)
    return (*leading, width)


@paddle(
    "lookup_table",
    "(Tensor w, Tensor ids, bool is_sparse = false, bool is_distributed = false,"
    ' int64_t padding_idx = -1, bool remote_prefetch = false, str entry_config = "",'
    ' bool is_test = false, str entry = "none", str table_class = "none", str[] table_names = {},'
    " int trainer_id = 0, int slot = 0, bool grad_inplace = false, str[] epmap = {},"
    " int64_t[] height_sections = {})",
)
def paddle_lookup_table(ctx: Context, w: Tensor, ids: Tensor, padding_idx: int) -> Tensor:
    rows, width = w.ranked(2)
    return Tensor(_looked_up(ctx, ids, rows, width, padding_idx), w.dtype)


@paddle("lookup_table_dequant", "(Tensor w, Tensor ids, int64_t padding_idx = -1)")
def paddle_lookup_table_dequant(ctx: Context, w: Tensor, ids: Tensor, padding_idx: int) -> Tensor:
    rows, words = w.ranked(2)
    # A row holds its least and its greatest value, and then four bytes in each float.
    ctx.require(words >= 2, "each row starts with its range")
    return Tensor(_looked_up(ctx, ids, rows, 4 * (words - 2), padding_idx), w.dtype)


@aten(
    "embedding",
    "(Tensor weight, Tensor indices, Scalar(int) padding_idx = -1,"
    " bool scale_grad_by_freq = false, bool sparse = false)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_embedding(ctx: Context, weight: Tensor, indices: Tensor) -> Tensor:
    rows, width = weight.ranked(2)
    require_indices(ctx, indices, rows, _IN_TABLE, least=0)
    return Tensor((*indices.shape, width), weight.dtype)


@aten(
    "embedding_renorm embedding_renorm_",
    "(Tensor self, Tensor indices, float max_norm, float norm_type)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_embedding_renorm(ctx: Context, self: Tensor, indices: Tensor) -> Tensor:
    require_indices(ctx, indices, self.ranked(2)[0], _IN_TABLE)
    return self.like()


@aten(
    "embedding_dense_backward",
    "(Tensor grad_output, Tensor indices, Scalar(int) num_weights, Scalar(int) padding_idx,"
    " bool scale_grad_by_freq)",
    traits=Trait.PURE,
)
def aten_embedding_backward(
    ctx: Context, grad_output: Tensor, indices: Tensor, num_weights: Dim
) -> Tensor:
    width = grad_output.ranked_at_least(1)[-1]
    ctx.require_equal(grad_output.numel, indices.numel * width, "each id has a row of gradients")
    ctx.require(num_weights >= 0, "the number of rows is not negative")
    return Tensor((num_weights, width), grad_output.dtype)


_MAXIMUM = 2  # the mode of a bag, after 0 for a sum and 1 for a mean
_BAGS = "Tensor weight, Tensor indices, Tensor offsets"
_BAG_OPTIONS = (
    "bool scale_grad_by_freq = false, int mode = 0, bool sparse = false,"
    " Tensor per_sample_weights = none, bool include_last_offset = false"
)
_BAGGED = " -> Tensor(out), Tensor(offset2bag), Tensor(bag_size), Tensor(max_indices)"


@aten("embedding_bag", f"({_BAGS}, {_BAG_OPTIONS}){_BAGGED}")
@aten(
    "embedding_bag.padding_idx",
    f"({_BAGS}, bool scale_grad_by_freq, int mode, bool sparse, Tensor per_sample_weights = none,"
    f" bool include_last_offset, int padding_idx = none){_BAGGED}",
)
@aten(
    "_embedding_bag _embedding_bag_forward_only",
    f"({_BAGS}, {_BAG_OPTIONS}, int padding_idx = -1){_BAGGED}",
)
def aten_embedding_bag(
    ctx: Context,
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    mode: int,
    per_sample_weights: Tensor | None,
    include_last_offset: bool,
) -> tuple[Tensor, ...]:
    """The other results are notes for the backward pass, which each kernel keeps in its own way."""
    (rows, width), (starts,) = weight.ranked(2), offsets.ranked(1)
    among(mode, (0, 1, _MAXIMUM), "mode")
    bags = starts - include_last_offset
    ctx.require(bags >= 0, "there is a last offset")
    ctx.assume(starts >= 1, "there is an offset")
    ctx.assume(indices.rank == 1 and width >= 1, "the ids are a vector, and a row is not empty")
    if per_sample_weights is not None:
        ctx.require(mode == 0, "only a sum has weights")
        require_shape(ctx, per_sample_weights, indices.shape, "each id has a weight")
    require_indices(ctx, indices, rows, _IN_TABLE, least=0, unless=eq(bags, 0))
    dtype = result_type(indices, offsets)

    def note(hint: str, most: Dim) -> Tensor:
        return Tensor((ctx.fresh(hint, "a length that the kernel chooses", 0, most),), dtype)

    out = Tensor((bags, width), weight.dtype)
    maxima = out.like(dtype) if mode == _MAXIMUM else note("maxima", starts)
    return out, note("owners", indices.numel + 1), note("bags", starts), maxima

"""Tree-based retrieval (TDM): the children of a node, and samples from each layer of the tree."""

from itertools import pairwise

from infer_rules import Context, DType, ModelError, Tensor, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.positions import require_indices

MACS = 0

_LEGACY_TYPES = {2: DType.INT32, 3: DType.INT64}


@paddle(
    "tdm_child",
    "(Tensor x, Tensor tree_info, int child_nums, DataType dtype = int32)"
    " -> Tensor(child), Tensor(leaf_mask)",
)
def paddle_tdm_child(
    ctx: Context, x: Tensor, tree_info: Tensor, child_nums: int, dtype: DType | None
) -> tuple[Tensor, Tensor]:
    ctx.require(child_nums >= 1, "a node has room for at least one child")
    require_indices(ctx, x, tree_info.ranked(2)[0], "the ids name nodes of the tree", least=0)
    children = Tensor((*x.shape, child_nums), dtype or DType.INT32)
    return children, children


@paddle(
    "tdm_sampler",
    "(Tensor x, Tensor travel, Tensor layer, bool output_positive = true,"
    " int[] neg_samples_num_list = {}, int[] layer_offset = {}, int seed = 0, int dtype = 2)"
    " -> Tensor(out), Tensor(labels), Tensor(mask)",
    random=True,
)
def paddle_tdm_sampler(
    ctx: Context,
    x: Tensor,
    travel: Tensor,
    output_positive: bool,
    neg_samples_num_list: tuple[int, ...],
    layer_offset: tuple[int, ...],
    dtype: int,
) -> tuple[Tensor, Tensor, Tensor]:
    if dtype not in _LEGACY_TYPES:
        raise ModelError(f"dtype must be 2 (int32) or 3 (int64), not {dtype}")
    require_indices(ctx, x, travel.ranked_at_least(1)[0], "each id has a path", least=0)
    for negatives, (start, end) in zip(neg_samples_num_list, pairwise(layer_offset), strict=False):
        ctx.require(end - start >= 2, "each layer has two nodes or more")
        enough = negatives < end - start or is_empty(x.shape)
        ctx.require(enough, "each layer has enough nodes beside the positive one")
    width = sum(negatives + output_positive for negatives in neg_samples_num_list)
    samples = Tensor((x.ranked_at_least(1)[0], width), _LEGACY_TYPES[dtype])
    return samples, samples, samples

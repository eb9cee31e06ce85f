"""Gather tree: trace each beam of a search back through its parents."""

from infer_rules import Context, Tensor, paddle, same_shape


@paddle("gather_tree", "(Tensor ids, Tensor parents)")
def paddle_gather_tree(ctx: Context, ids: Tensor, parents: Tensor) -> Tensor:
    return Tensor(same_shape(ctx, ids.shape, parents.shape, "each id has a parent"), ids.dtype)

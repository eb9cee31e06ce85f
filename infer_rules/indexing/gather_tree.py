"""Gather tree: trace each beam of a search back through its parents."""

from infer_rules import Context, Tensor, paddle
from infer_rules.core.fitting import is_empty, require_same


@paddle("gather_tree", "(Tensor ids, Tensor parents)")
def paddle_gather_tree(ctx: Context, ids: Tensor, parents: Tensor) -> Tensor:
    require_same(ctx, ids.shape, parents.shape, "each id has a parent", is_empty(ids.shape))
    return ids.like()

"""Multiplex: take each row from the tensor that an index names."""

from collections.abc import Sequence

from infer_rules import Context, Tensor, paddle, same_shape
from infer_rules.core.fitting import is_empty
from infer_rules.layout.elements import extremes_of


@paddle("multiplex", "(Tensor[] inputs, Tensor index)")
def paddle_multiplex(ctx: Context, inputs: Sequence[Tensor], index: Tensor) -> Tensor:
    ctx.require(len(inputs) >= 2, "there are at least two candidates")
    shape = inputs[0].ranked_at_least(2)
    for candidate in inputs:
        shape = same_shape(ctx, shape, candidate.shape, "the candidates have one shape")
    rows, width = index.ranked(2)
    ctx.require_equal(width, 1, "the index has one column")
    ctx.require(rows <= shape[0], "the candidates have a row for each index")
    if extremes := extremes_of(index):
        named = (extremes[0] >= 0) & (extremes[1] < len(inputs))
        ctx.require(named | is_empty((rows, *shape[1:])), "each index names a candidate")
    return Tensor((rows, *shape[1:]), inputs[0].dtype)

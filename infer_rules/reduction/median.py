"""Median: the middle element along some axes, and where it stands."""

from infer_rules import Context, Shape, Tensor, paddle
from infer_rules.reduction.nanmedian import paddle_nanmedian


@paddle(
    "median",
    '(Tensor x, int64_t[] axis = {}, bool keepdim = true, str mode = "avg")'
    " -> Tensor(out), Tensor(medians)",
)
def paddle_median(
    ctx: Context, x: Tensor, axis: Shape, keepdim: bool, mode: str
) -> tuple[Tensor, Tensor]:
    return paddle_nanmedian(ctx, x, axis, keepdim, mode)

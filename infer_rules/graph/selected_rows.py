"""Selected rows: a sparse tensor that stores some rows. Its shape is that of the stored rows."""

from constraints import minimum
from infer_rules import Context, Tensor, paddle

MACS = 0


@paddle("merge_selected_rows", "(Tensor x)")
def paddle_merge_selected_rows(ctx: Context, x: Tensor) -> Tensor:
    rows, *row = x.ranked_at_least(1)
    merged = ctx.fresh("rows", "the number of distinct rows", minimum(1, rows), rows)
    return Tensor((merged, *row), x.dtype)


@paddle("get_tensor_from_selected_rows", "(Tensor x)")
def paddle_get_tensor_from_selected_rows(ctx: Context, x: Tensor) -> Tensor:
    return x

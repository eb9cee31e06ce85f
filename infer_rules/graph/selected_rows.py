"""Selected rows: a sparse tensor that stores some rows. Its shape is that of the stored rows."""

from constraints import minimum
from infer_rules import Context, Tensor, paddle

MACS = 0


@paddle("merge_selected_rows", "(Tensor x)")
@paddle("clip_by_norm_sr", "(Tensor x, float max_norm)")
def merged_rows(ctx: Context, x: Tensor) -> Tensor:
    """Rows with the same number are added up, which clipping also does first."""
    rows, *row = x.ranked_at_least(1)
    merged = ctx.fresh("rows", "the number of distinct rows", minimum(1, rows), rows)
    return Tensor((merged, *row), x.dtype)


@paddle("get_tensor_from_selected_rows", "(Tensor x)")
def paddle_get_tensor_from_selected_rows(ctx: Context, x: Tensor) -> Tensor:
    return x


@paddle("multiply_sr", "(Tensor x, Tensor y)")
def paddle_multiply_rows(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    ctx.require_equal(y.numel, 1, "selected rows are multiplied by a single number")
    return x.like()

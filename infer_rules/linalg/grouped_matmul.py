"""GroupedMatMul: each row times the matrices of the groups that were chosen for it."""

from infer_rules import Context, Tensor, onnx, same_shape
from infer_rules.core.fitting import is_empty
from infer_rules.linalg.matmul import matmul_shape


@onnx(
    "GroupedMatMul",
    "(Tensor input, Tensor weights, Tensor group_indices, Tensor bias = none, bool transB = false)",
    since=29,
    macs=lambda input, result: result.numel * input.shape[-1],
)
def onnx_grouped_matmul(
    ctx: Context,
    input: Tensor,
    weights: Tensor,
    group_indices: Tensor,
    bias: Tensor | None,
    transB: bool,
) -> Tensor:
    groups, rows, columns = matmul_shape(ctx, input.ranked(2), weights.ranked(3), False, transB)
    choosers, choices = group_indices.ranked(2)
    rows = ctx.require_equal(rows, choosers, "each row has its group indices")
    ctx.require((groups >= 1) | is_empty((rows, choices)), "there is a group to choose")
    if bias is not None:
        same_shape(ctx, bias.shape, (groups, columns), "each group has a bias for each column")
    return Tensor((rows, choices, columns), input.dtype)

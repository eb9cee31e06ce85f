"""Grouped products: each row times the matrices of the groups that were chosen for it."""

from math import prod

from constraints import Dim, eq
from infer_rules import Context, Tensor, aten, onnx, same_shape
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import given
from infer_rules.linalg.matmul import INNER_SIZES_AGREE, matmul_shape
from infer_rules.linalg.products import batched_shape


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


def _grouped_macs(self: Tensor, mat2: Tensor) -> Dim:
    """Each row meets one matrix, unless it is the columns that are grouped."""
    return (prod(self.shape[-2:]) if mat2.rank == 2 else self.numel) * mat2.shape[-1]


@aten(
    "_grouped_mm",
    "(Tensor self, Tensor mat2, Tensor offs = none, Tensor bias = none, DataType out_dtype = none)",
    macs=_grouped_macs,
)
def aten_grouped_mm(ctx: Context, self: Tensor, mat2: Tensor, offs: Tensor | None) -> Tensor:
    """The offsets cut a factor of rank 2 into groups. If both have rank 2, the sums are cut."""
    a, b = self.ranked(2, 3), mat2.ranked(2, 3)
    if len(a) == len(b) == 3:
        ctx.require(offs is None, "batches of matrices need no offsets")
        return Tensor(batched_shape(ctx, self, mat2), self.dtype)
    (groups,) = given(offs, "offs").ranked(1)
    if len(a) == len(b):
        return Tensor((groups, a[0], b[1]), self.dtype)
    ctx.require_equal(groups, (*a[:-2], *b[:-2])[0], "each group has a matrix")
    return Tensor(matmul_shape(ctx, a[-2:], b[-2:]), self.dtype)


@aten(
    "transformers::grouped_mm_fallback",
    "(Tensor input, Tensor weight, Tensor offs)",
    macs=lambda input, weight: _grouped_macs(input, weight),
)
def transformers_grouped_mm(ctx: Context, input: Tensor, weight: Tensor, offs: Tensor) -> Tensor:
    """The experts of transformers. Only the groups that have rows are multiplied, and checked."""
    (rows, inner), (_, taken, columns) = input.ranked(2), weight.ranked(3)
    offs.ranked(1)
    ctx.assume(eq(inner, taken), INNER_SIZES_AGREE)
    return Tensor((rows, columns), input.dtype)

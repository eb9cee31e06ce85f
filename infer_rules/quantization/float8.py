"""Paddle's kernels for 8-bit floats, which have one scale for each block of 128 elements."""

from math import prod
from typing import Any

from constraints import Dim, ceildiv, divisible, eq
from infer_rules import Context, DType, ModelError, Shape, Tensor, paddle, same_shape
from infer_rules.core.operands import require_any_shape, share
from infer_rules.linalg.matmul import INNER_SIZES_AGREE, matmul_shape, paddle_product_macs

MACS = 0

BLOCK, FLOAT8 = 128, DType.FLOAT8_E4M3FN
_PACKED = 4  # scales of one byte each in an int32
_ROW_ALIGNMENT = 4  # the rows of scales are padded to a multiple of this
_WHOLE_BLOCKS = f"the size is a multiple of {BLOCK}"


def _scales_in_row(columns: Dim, *, packed: bool) -> Dim:
    return ceildiv(columns, BLOCK * _PACKED if packed else BLOCK)


@paddle(
    "fp8_quant_blockwise",
    "(Tensor x, float epsilon, bool using_1x128_vec_quant, bool input_transpose,"
    " bool output_scale_transpose, bool return_transpose_only, bool using_e5m2,"
    " bool using_pow2_scale, bool using_ue8m0_scale) -> Tensor(out), Tensor(scale),"
    " Tensor(out_transposed), Tensor(scale_transposed)",
)
def paddle_fp8_quant_blockwise(
    ctx: Context,
    x: Tensor,
    using_1x128_vec_quant: bool,
    input_transpose: bool,
    output_scale_transpose: bool,
    return_transpose_only: bool,
    using_e5m2: bool,
    using_ue8m0_scale: bool,
) -> tuple[Tensor | None, ...]:
    """A block is part of a row or a square. Packed scales are repeated for each row of a square."""

    def quantised(rows: Dim, columns: Dim) -> tuple[Tensor | None, Tensor | None]:
        by_row = using_1x128_vec_quant or using_ue8m0_scale
        down = ceildiv(rows, _ROW_ALIGNMENT) * _ROW_ALIGNMENT if by_row else rows // BLOCK
        across = _scales_in_row(columns, packed=using_ue8m0_scale)
        scales = (across, down) if output_scale_transpose else (down, across)
        dtype = DType.INT32 if using_ue8m0_scale else DType.FLOAT32
        return Tensor((rows, columns), FLOAT8), Tensor(scales, dtype)

    rows, columns = x.ranked(2)
    ctx.require(not using_e5m2, "the result has the format e4m3")
    ctx.require(divisible(columns, 4), "the columns are a multiple of 4")
    if input_transpose or return_transpose_only or not using_1x128_vec_quant:
        ctx.require(divisible(rows, BLOCK) & divisible(columns, BLOCK), _WHOLE_BLOCKS)
    plain = (None, None) if return_transpose_only else quantised(rows, columns)
    return *plain, *(quantised(columns, rows) if input_transpose else (None, None))


@paddle("fused_act_dequant", "(Tensor x, Tensor x_scale)")
def paddle_fused_act_dequant(ctx: Context, x: Tensor, x_scale: Tensor) -> Tensor:
    rows, columns = x.ranked(2)
    ctx.require((rows >= 1) & (columns >= 1), "the input is not empty")
    across = _scales_in_row(columns, packed=x_scale.dtype.is_integer)
    if x_scale.rank in (1, 2):
        forms = [(rows, across), (rows * across,)]
        require_any_shape(ctx, x_scale, forms, "each block has a scale")
    return x.like(DType.BFLOAT16)


def _common_matrix(ctx: Context, x: tuple[Tensor, ...]) -> Shape:
    if not x:
        raise ModelError("it needs at least one tensor")
    shape = x[0].ranked(2)
    for other in x[1:]:
        shape = same_shape(ctx, shape, other.shape, "the matrices have one shape")
    return shape


def _stacked(ctx: Context, count: int, rows: Dim, columns: Dim) -> tuple[Tensor, Tensor]:
    down, across = (share(ctx, size, BLOCK, _WHOLE_BLOCKS) for size in (rows, columns))
    return Tensor((count * rows, columns), FLOAT8), Tensor((count * down, across), DType.FLOAT32)


@paddle("fused_stack_quant", "(Tensor[] x) -> Tensor(out), Tensor(scale)")
def paddle_fused_stack_quant(ctx: Context, x: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
    rows, columns = _common_matrix(ctx, x)
    return _stacked(ctx, len(x), rows, columns)


@paddle("fused_stack_transpose_quant", "(Tensor[] x) -> Tensor(out), Tensor(scale)")
def paddle_fused_stack_transpose_quant(
    ctx: Context, x: tuple[Tensor, ...]
) -> tuple[Tensor, Tensor]:
    rows, columns = _common_matrix(ctx, x)
    return _stacked(ctx, len(x), columns, rows)


def _split(ctx: Context, shape: Shape, counts: Shape) -> tuple[list[Tensor], list[Tensor]]:
    """Each expert's run of tokens, transposed, and its scales."""
    *tokens, features = shape
    ctx.require_equal(prod(tokens), sum(counts), "the experts' runs make up the tokens")
    blocks = [share(ctx, count, BLOCK, _WHOLE_BLOCKS) for count in counts]
    runs = [Tensor((features, count), FLOAT8) for count in counts]
    return runs, [Tensor((count, features), DType.FLOAT32) for count in blocks]


@paddle(
    "fused_transpose_split_quant",
    "(Tensor x, Tensor input_scales = none, IntArray tokens_per_expert, bool pow_2_scales = false)"
    " -> Tensor[](out), Tensor[](scales)",
)
def paddle_fused_transpose_split_quant(
    ctx: Context, x: Tensor, tokens_per_expert: Shape
) -> tuple[list[Tensor], list[Tensor]]:
    return _split(ctx, x.ranked(2), tokens_per_expert)


@paddle(
    "fused_transpose_wlch_split_quant",
    "(Tensor x, IntArray tokens_per_expert, bool pow_2_scales = false) -> Tensor[](out),"
    " Tensor[](scales)",
)
def paddle_fused_transpose_wlch_split_quant(
    ctx: Context, x: Tensor, tokens_per_expert: Shape
) -> tuple[list[Tensor], list[Tensor]]:
    return _split(ctx, x.ranked(4), tokens_per_expert)


@paddle(
    "fused_weighted_swiglu_act_quant",
    "(Tensor x, Tensor prob = none, bool using_pow2_scaling) -> Tensor(out), Tensor(scale)",
)
def paddle_fused_weighted_swiglu_act_quant(
    ctx: Context, x: Tensor, prob: Tensor | None
) -> tuple[Tensor, Tensor]:
    rows = prod(x.ranked_at_least(1)[:-1])
    half = share(ctx, x.shape[-1], 2, "the features split in halves")
    if prob is not None:
        ctx.require_equal(prob.ranked_at_least(1)[0], rows, "each row has a weight")
    return Tensor((rows, half), FLOAT8), Tensor((rows, ceildiv(half, BLOCK)), DType.FLOAT32)


@paddle(
    "fused_swiglu_weighted_bwd",
    "(Tensor o1, Tensor do2_s, Tensor unzipped_probs) -> Tensor(do1), Tensor(probs_grad),"
    " Tensor(o2_s)",
)
def paddle_fused_swiglu_weighted_bwd(
    ctx: Context, o1: Tensor, do2_s: Tensor, unzipped_probs: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of the op above, and its result before quantisation."""
    *rows, features = o1.ranked_at_least(1)
    for other in do2_s, unzipped_probs:
        ctx.require_equal(prod(rows), prod(other.ranked(o1.rank)[:-1]), "the operands' rows agree")
    ctx.require(eq(features, 2 * do2_s.shape[-1]), "the gradient has half of the features")
    return o1.like(), unzipped_probs.like(DType.FLOAT32), do2_s.like()


@paddle(
    "fp8_fp8_half_gemm_fused",
    "(Tensor x, Tensor y, Tensor bias = none, bool transpose_x = false, bool transpose_y = false,"
    " float scale = 1.0, str output_dtype = float16, str activation_type = identity)",
    macs=paddle_product_macs,
)
def paddle_fp8_fp8_half_gemm_fused(
    ctx: Context, x: Tensor, y: Tensor, transpose_x: bool, transpose_y: bool, output_dtype: str
) -> Tensor:
    if output_dtype not in ("float16", "bfloat16"):
        raise ModelError(f"output_dtype must be float16 or bfloat16, not {output_dtype[:40]!r}")
    return Tensor(matmul_shape(ctx, x.shape, y.shape, transpose_x, transpose_y), output_dtype)


@paddle(
    "fp8_gemm_blockwise",
    "(Tensor A, Tensor A_scale, Tensor B, Tensor B_scale, Tensor input_result, Tensor bias,"
    " Tensor pre_gelu, Tensor workspace, bool transa, bool transb, bool grad, bool accumulate,"
    " bool use_split_accumulator, int math_sm_count, bool is_A_1d_scaled, bool is_B_1d_scaled)"
    " -> Tensor(output), Tensor(pre_gelu_out), Tensor(workspace_out)"
    " inplace: (input_result -> output), (pre_gelu -> pre_gelu_out), (workspace -> workspace_out)",
    macs=lambda A, B: A.numel * B.shape[0],
)
def paddle_fp8_gemm_blockwise(
    ctx: Context, input_result: Tensor, pre_gelu: Tensor, workspace: Tensor, **given: Any
) -> tuple[Tensor, Tensor, Tensor]:
    """It writes the product into an operand, whose shape Paddle takes on trust."""
    ctx.require(given["transa"] and not given["transb"], "only the first factor is transposed")
    ctx.require(given["is_A_1d_scaled"] or given["is_B_1d_scaled"], "a factor is scaled by rows")
    ctx.require(given["use_split_accumulator"], "the accumulator is split")
    ctx.require_equal(given["A"].ranked(2)[1], given["B"].ranked(2)[1], INNER_SIZES_AGREE)
    return input_result.like(), pre_gelu.like(), workspace.like()

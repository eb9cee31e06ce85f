"""Ops that check values while a program runs."""

from __future__ import annotations

from infer_rules import Context, DType, Tensor, paddle


@paddle(
    "check_numerics",
    '(Tensor tensor, str op_type = "", str var_name = "", int check_nan_inf_level = 0,'
    ' int stack_height_limit = -1, str output_dir = "") -> Tensor(stats), Tensor(values)',
)
def paddle_check_numerics(ctx: Context) -> tuple[Tensor, Tensor]:
    """The counts of NaN, infinity and zero; the maximum, the minimum and the mean."""
    return Tensor([3], DType.INT64), Tensor([3], DType.FLOAT32)


@paddle("ap_trivial_fusion_begin", "(Tensor[] xs = none)")
@paddle("ap_trivial_fusion_end", "(Tensor[] xs = none)")
def paddle_fusion_mark(ctx: Context) -> Tensor:
    """These only show Paddle's compiler where a group of ops to fuse starts and ends."""
    return Tensor((), DType.BOOL)

"""Coalesce: lay several tensors out in one buffer."""

from collections.abc import Sequence

from constraints import ceildiv, total
from infer_rules import Context, DType, ModelError, Tensor, paddle

_CPU_ALIGNMENT = 4096  # bytes; other devices have their own


@paddle(
    "coalesce_tensor",
    "(Tensor[] input, DataType dtype, bool copy_data = false, bool set_constant = false,"
    " bool persist_output = false, float constant = 0.0, bool use_align = true,"
    " int align_size = -1, int size_of_dtype = -1, int64_t[] concated_shapes = {},"
    " int64_t[] concated_ranks = {}) -> Tensor[](output), Tensor(fused_output)"
    "  inplace: (input -> output)",
)
def paddle_coalesce_tensor(
    ctx: Context,
    input: Sequence[Tensor],
    dtype: DType | None,
    use_align: bool,
    align_size: int,
    size_of_dtype: int,
) -> tuple[list[Tensor], Tensor]:
    if dtype is None:
        raise ModelError("it needs an element type")
    counts = [x.numel for x in input]
    for count in counts:
        ctx.require(count >= 1, "no tensor is empty")
    if use_align:
        width = size_of_dtype if size_of_dtype > 0 else max(dtype.bits // 8, 1)
        block = align_size if align_size > 0 else _CPU_ALIGNMENT
        counts = [ceildiv(count * width, block) * block // width for count in counts]
    return [Tensor(x.shape, dtype) for x in input], Tensor((total(counts),), dtype)

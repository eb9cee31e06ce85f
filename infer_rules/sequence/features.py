"""Paddle's ops for the sparse features of click models, which come as ragged batches.

CVM stands for the two counters, of shows and of clicks, with which each embedding starts.
"""

from constraints import Dim
from infer_rules import Context, ModelError, Tensor, paddle
from infer_rules.sequence.ragged import sequence_count

MACS = 0

_COUNTERS = 2


@paddle("cvm", "(Tensor x, Tensor cvm, bool use_cvm = true)")
def paddle_cvm(ctx: Context, x: Tensor, use_cvm: bool) -> Tensor:
    rows, width = x.ranked(2)
    ctx.require(use_cvm or width >= _COUNTERS, "each row starts with its counters")
    return Tensor((rows, width if use_cvm else width - _COUNTERS), x.dtype)


@paddle("hash", "(Tensor x, int num_hash = 1, int64_t mod_by = 100000, bool runtime_shape = true)")
def paddle_hash(ctx: Context, x: Tensor, num_hash: int) -> Tensor:
    return Tensor((x.ranked(2)[0], num_hash, 1), x.dtype)


def _widths(x: tuple[Tensor, ...]) -> list[Dim]:
    if not x:
        raise ModelError("it needs at least one tensor")
    return [slot.ranked(2)[1] for slot in x]


@paddle("fusion_seqpool_concat", "(Tensor[] x, str pooltype = SUM, int axis = 1)")
@paddle(
    "fusion_seqpool_cvm_concat",
    "(Tensor[] x, Tensor cvm, str pooltype = SUM, bool use_cvm = true, int axis = 1)",
)
def paddle_fusion_seqpool_concat(
    ctx: Context, x: tuple[Tensor, ...], axis: int, use_cvm: bool = True
) -> Tensor:
    ctx.require(axis == 1, "the slots are joined along axis 1")
    ctx.require(use_cvm, "the counters are kept")
    width, *others = _widths(x)
    for other in others:
        width = ctx.require_equal(width, other, "the slots are equally wide")
    return Tensor((sequence_count(ctx), len(x) * width), x[0].dtype)


@paddle(
    "fused_seqpool_cvm",
    "(Tensor[] x, Tensor cvm, str pooltype = SUM, float pad_value = 0.0, bool use_cvm = true,"
    " int cvm_offset = 2) -> Tensor[](out)",
)
def paddle_fused_seqpool_cvm(
    ctx: Context, x: tuple[Tensor, ...], cvm: Tensor, use_cvm: bool, cvm_offset: int
) -> list[Tensor]:
    ctx.require_equal(cvm.ranked(2)[1], _COUNTERS, "each instance has two counters")
    widths, rows = _widths(x), sequence_count(ctx)
    for width in widths:
        ctx.require(width > _COUNTERS if use_cvm else width >= cvm_offset, "a row has its counters")
    return [
        Tensor((rows, width if use_cvm else width - cvm_offset), x[0].dtype) for width in widths
    ]

"""PyTorch's distances between vectors, which lie on the last axis."""

from constraints import Dim
from infer_rules import Context, DType, Tensor, Trait, aten, axis_of, broadcast_shapes, reduced
from infer_rules.core.operands import among
from infer_rules.elementwise.promotion import result_type
from infer_rules.linalg.element_types import real_of
from infer_rules.linalg.matmul import matmul_shape

MACS = 0

_PAIR = "Tensor x1, Tensor x2"


def _all_pairs_macs(x1: Tensor, result: Tensor) -> Dim:
    return result.numel * x1.shape[-1]


@aten(
    "cdist",
    f"({_PAIR}, float p = 2.0, int compute_mode = none)",
    traits=Trait.PURE,
    macs=_all_pairs_macs,
)
@aten(
    "_cdist_forward",
    f"({_PAIR}, float p, int compute_mode = none)",
    traits=Trait.PURE,
    macs=_all_pairs_macs,
)
@aten("_euclidean_dist", f"({_PAIR})", traits=Trait.PURE, macs=_all_pairs_macs)
def aten_cdist(ctx: Context, x1: Tensor, x2: Tensor, compute_mode: int | None = None) -> Tensor:
    among(compute_mode or 0, (0, 1, 2), "compute_mode")
    a, b = x1.ranked_at_least(2), x2.ranked_at_least(2)
    return Tensor(matmul_shape(ctx, a, b, transpose_b=True), x1.dtype)


@aten(
    "pdist _pdist_forward",
    "(Tensor self, float p = 2.0)",
    traits=Trait.PURE,
    macs=lambda self, result: _all_pairs_macs(self, result),
)
def aten_pdist(ctx: Context, self: Tensor) -> Tensor:
    count, _ = self.ranked(2)
    return Tensor((count * (count - 1) // 2,), self.dtype)


def _folded(ctx: Context, x1: Tensor, x2: Tensor, dim: int, keepdim: bool) -> Tensor:
    shape, dtype = broadcast_shapes(ctx, x1.shape, x2.shape), real_of(result_type(x1, x2))
    shape = reduced(shape, [axis_of(dim, max(len(shape), 1))], keepdim)
    return Tensor(shape, dtype if dtype.is_float else DType.FLOAT32)


@aten(
    "pairwise_distance",
    f"({_PAIR}, float p = 2.0, float eps = 1e-6, bool keepdim = false)",
    traits=Trait.PURE,
)
def aten_pairwise_distance(ctx: Context, x1: Tensor, x2: Tensor, keepdim: bool = False) -> Tensor:
    return _folded(ctx, x1, x2, -1, keepdim)


@aten("cosine_similarity", f"({_PAIR}, int dim = 1, float eps = 1e-8)", traits=Trait.PURE)
def aten_cosine_similarity(ctx: Context, x1: Tensor, x2: Tensor, dim: int) -> Tensor:
    """It stretches the operands first, so a scalar's type counts like any other."""
    shape = broadcast_shapes(ctx, x1.shape, x2.shape)
    return _folded(ctx, Tensor(shape, x1.dtype), Tensor(shape, x2.dtype), dim, keepdim=False)

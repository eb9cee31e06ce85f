"""PyTorch's ops that rescale each slice of a tensor by its norm."""

from infer_rules import Context, Shape, Tensor, Trait, aten, axis_of
from infer_rules.core.fitting import are_same
from infer_rules.normalization.channels import statistics_type


def _norms(v: Tensor, dim: int) -> Shape:
    """One norm for each place on an axis. The axis -1 stands for one norm of everything."""
    if dim == -1:
        return ()
    kept = axis_of(dim, v.rank)
    return tuple([size if axis == kept else 1 for axis, size in enumerate(v.shape)])


@aten("norm_except_dim", "(Tensor v, int pow = 2, int dim = 0)", traits=Trait.PURE)
def aten_norm_except_dim(ctx: Context, v: Tensor, dim: int) -> Tensor:
    if dim != -1:
        ctx.require(v.shape[axis_of(dim, v.rank)] >= 1, "the kept axis is not empty")
    return Tensor(_norms(v, dim), v.dtype)


@aten("_weight_norm", "(Tensor v, Tensor g, int dim = 0)", traits=Trait.PURE)
def aten_weight_norm(ctx: Context, v: Tensor, g: Tensor, dim: int) -> Tensor:
    """The fused kernel checks nothing, and the other one broadcasts."""
    ctx.assume(are_same(g.shape, _norms(v, dim)), "g has a length for each norm of v")
    ctx.assume(v.numel >= 1, "the weights are not empty")
    return v.like()


@aten(
    "_weight_norm_interface",
    "(Tensor v, Tensor g, int dim = 0) -> Tensor(out), Tensor(norms)",
    traits=Trait.PURE,
)
def aten_weight_norm_interface(
    ctx: Context, v: Tensor, g: Tensor, dim: int
) -> tuple[Tensor, Tensor]:
    ctx.require(dim in (0, v.rank - 1), "the kept axis is the first or the last")
    return aten_weight_norm(ctx, v, g, dim), g.like(statistics_type(g.dtype))


@aten("renorm renorm_", "(Tensor self, Scalar p, int dim, Scalar maxnorm)", traits=Trait.PURE)
def aten_renorm(ctx: Context, self: Tensor, dim: int) -> Tensor:
    axis_of(dim, len(self.ranked_at_least(2)))
    return self.like()

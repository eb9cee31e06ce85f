"""PyTorch's products of matrices and vectors, with or without an added term."""

from math import prod
from typing import Any

from constraints import Cond, Dim, eq, ne
from infer_rules import (
    Context,
    DType,
    Shape,
    Tensor,
    Trait,
    aten,
    axes_of,
    axis_of,
    broadcast_shapes,
    reduced,
    replaced,
    same_shape,
)
from infer_rules.core.costs import uncounted
from infer_rules.core.fitting import are_same, require_stretches
from infer_rules.core.operands import require_shape
from infer_rules.elementwise.promotion import result_type
from infer_rules.linalg.matmul import INNER_SIZES_AGREE, matmul_shape, product_macs
from infer_rules.linalg.products import batched_shape, chain_macs, chain_shape, kronecker_shape

_PURE = Trait.PURE
_WEIGHTS = "Scalar beta = 1, Scalar alpha = 1"


def _macs(self: Tensor, result: Tensor) -> Dim:
    return product_macs(self, result)


@aten("matmul linalg_matmul", "(Tensor self, Tensor other)", traits=_PURE, macs=_macs)
def aten_matmul(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return Tensor(matmul_shape(ctx, self.shape, other.shape), self.dtype)


@aten("mm", "(Tensor self, Tensor mat2)", traits=_PURE, macs=_macs)
def aten_mm(ctx: Context, self: Tensor, mat2: Tensor) -> Tensor:
    return Tensor(matmul_shape(ctx, self.ranked(2), mat2.ranked(2)), self.dtype)


@aten("_int_mm", "(Tensor self, Tensor mat2)", traits=_PURE, macs=_macs)
def aten_int_mm(ctx: Context, self: Tensor, mat2: Tensor) -> Tensor:
    return aten_mm(ctx, self, mat2).like(DType.INT32)


@aten("bmm", "(Tensor self, Tensor mat2)", traits=_PURE, macs=_macs)
def aten_bmm(ctx: Context, self: Tensor, mat2: Tensor) -> Tensor:
    return Tensor(batched_shape(ctx, self, mat2), self.dtype)


@aten("mv", "(Tensor self, Tensor vec)", traits=_PURE, macs=_macs)
def aten_mv(ctx: Context, self: Tensor, vec: Tensor) -> Tensor:
    return Tensor(matmul_shape(ctx, self.ranked(2), vec.ranked(1)), self.dtype)


@aten("vdot", "(Tensor self, Tensor other)", traits=_PURE, macs=_macs)
def aten_vdot(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return Tensor(matmul_shape(ctx, self.ranked(1), other.ranked(1)), self.dtype)


@aten("dot", "(Tensor self, Tensor tensor)", traits=_PURE, macs=_macs)
def aten_dot(ctx: Context, self: Tensor, tensor: Tensor) -> Tensor:
    return aten_vdot(ctx, self, tensor)


@aten("outer ger", "(Tensor self, Tensor vec2)", traits=_PURE, macs=0)
def aten_outer(ctx: Context, self: Tensor, vec2: Tensor) -> Tensor:
    return Tensor(self.ranked(1) + vec2.ranked(1), result_type(self, vec2))


def _plus(ctx: Context, term: Tensor, product: Tensor) -> Tensor:
    require_stretches(ctx, term.shape, product.shape, "the added term broadcasts to the product")
    return product


@aten(
    "addmm addmm_",
    f"(Tensor self, Tensor mat1, Tensor mat2, {_WEIGHTS})",
    traits=_PURE,
    macs=lambda mat1, result: product_macs(mat1, result),
)
@aten(
    "_addmm_activation",
    f"(Tensor self, Tensor mat1, Tensor mat2, {_WEIGHTS}, bool use_gelu = false)",
    traits=_PURE,
    macs=lambda mat1, result: product_macs(mat1, result),
)
def aten_addmm(ctx: Context, self: Tensor, mat1: Tensor, mat2: Tensor) -> Tensor:
    return _plus(ctx, self, aten_mm(ctx, mat1, mat2))


@aten(
    "addmv addmv_",
    f"(Tensor self, Tensor mat, Tensor vec, {_WEIGHTS})",
    traits=_PURE,
    macs=lambda mat: mat.numel,
)
def aten_addmv(ctx: Context, self: Tensor, mat: Tensor, vec: Tensor) -> Tensor:
    result = _plus(ctx, self, aten_mv(ctx, mat, vec))
    is_plain = are_same(self.shape, result.shape) | (mat.numel >= 1)
    ctx.assume(is_plain, "the matrix is not empty, or else the term is not stretched")
    return result


@aten("addr addr_", f"(Tensor self, Tensor vec1, Tensor vec2, {_WEIGHTS})", traits=_PURE, macs=0)
def aten_addr(ctx: Context, self: Tensor, vec1: Tensor, vec2: Tensor) -> Tensor:
    product = _plus(ctx, self, aten_outer(ctx, vec1, vec2))
    return product.like(result_type(self.reshaped(product.shape), product))


_BATCHES = f"(Tensor self, Tensor batch1, Tensor batch2, {_WEIGHTS})"


def _batch_macs(batch1: Tensor, batch2: Tensor) -> Dim:
    return batch1.numel * batch2.shape[-1]


@aten("baddbmm baddbmm_", _BATCHES, traits=_PURE, macs=_batch_macs)
def aten_baddbmm(ctx: Context, self: Tensor, batch1: Tensor, batch2: Tensor) -> Tensor:
    return _plus(ctx, self, aten_bmm(ctx, batch1, batch2))


@aten("addbmm", _BATCHES, traits=_PURE, macs=_batch_macs)
def aten_addbmm(ctx: Context, self: Tensor, batch1: Tensor, batch2: Tensor) -> Tensor:
    return _plus(ctx, self, Tensor(batched_shape(ctx, batch1, batch2)[1:], self.dtype))


@aten("addbmm_", _BATCHES, macs=_batch_macs)
def aten_addbmm_in_place(ctx: Context, self: Tensor, batch1: Tensor, batch2: Tensor) -> Tensor:
    """Unlike its kin, it would resize a term that it must stretch."""
    result = aten_addbmm(ctx, self, batch1, batch2)
    ctx.assume(are_same(self.shape, result.shape), "the added term has the shape of the product")
    return result


@aten(
    "linear",
    "(Tensor input, Tensor weight, Tensor bias = none)",
    traits=_PURE,
    macs=lambda input, result: product_macs(input, result),
)
def aten_linear(ctx: Context, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    shape = matmul_shape(ctx, input.shape, weight.ranked(1, 2), transpose_b=True)
    if bias is not None and input.rank == 2:
        weight.ranked(2)
    if bias is not None and bias.shape != shape[-1:]:
        require_stretches(ctx, bias.shape, shape, "the bias broadcasts to the product")
    return Tensor(shape, input.dtype)


@aten(
    "bilinear",
    "(Tensor input1, Tensor input2, Tensor weight, Tensor bias = none)",
    traits=_PURE,
    macs=lambda input1, input2, result: result.numel * (input1.shape[-1] + 1) * input2.shape[-1],
)
def aten_bilinear(
    ctx: Context, input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None
) -> Tensor:
    (*rows, left), (*others, right) = input1.ranked_at_least(1), input2.ranked_at_least(1)
    batch = same_shape(ctx, rows, others, "both inputs have the same batch")
    ctx.require((left >= 1) & (right >= 1), "both inputs have features")
    features = weight.ranked(3)[0]
    require_shape(ctx, weight, (features, left, right), "the weights fit both inputs")
    require_shape(ctx, bias, (features,), "the bias has one item for each feature")
    return Tensor((*batch, features), input1.dtype)


@aten(
    "inner",
    "(Tensor self, Tensor other)",
    traits=_PURE,
    macs=lambda self, other, result: _macs(self, result) if self.rank and other.rank else 0,
)
def aten_inner(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    if not self.rank or not other.rank:
        return Tensor(self.shape + other.shape, result_type(self, other))
    ctx.require_equal(self.shape[-1], other.shape[-1], INNER_SIZES_AGREE)
    return Tensor(self.shape[:-1] + other.shape[:-1], self.dtype)


def _contracted(x: Tensor, dims: tuple[int, ...]) -> Shape:
    return tuple([x.shape[axis] for axis in axes_of(dims, x.rank)])


@aten(
    "tensordot",
    "(Tensor self, Tensor other, int[] dims_self, int[] dims_other)",
    traits=_PURE,
    macs=lambda self, dims_self, result: result.numel * prod(_contracted(self, dims_self)),
)
def aten_tensordot(
    ctx: Context,
    self: Tensor,
    other: Tensor,
    dims_self: tuple[int, ...],
    dims_other: tuple[int, ...],
) -> Tensor:
    """An axis of size 1 pairs with any other, which is then summed alone."""
    ctx.require_equal(len(dims_self), len(dims_other), "the contracted axes come in pairs")
    broadcast_shapes(ctx, _contracted(self, dims_self), _contracted(other, dims_other))
    left = reduced(self.shape, axes_of(dims_self, self.rank), keepdim=False)
    right = reduced(other.shape, axes_of(dims_other, other.rank), keepdim=False)
    return Tensor(left + right, self.dtype)


@aten(
    "linalg_vecdot",
    "(Tensor x, Tensor y, int dim = -1)",
    traits=_PURE,
    macs=lambda ctx, x, y: prod(broadcast_shapes(ctx, x.shape, y.shape)),
)
def aten_vecdot(ctx: Context, x: Tensor, y: Tensor, dim: int) -> Tensor:
    if x.rank == y.rank == 1:
        return aten_vdot(ctx, x, y)
    shape = broadcast_shapes(ctx, x.shape, y.shape)
    return Tensor(replaced(shape, axis_of(dim, max(len(shape), 1))), x.dtype)


@aten(
    "linalg_multi_dot",
    "(Tensor[] tensors)",
    traits=_PURE,
    macs=lambda tensors, result: chain_macs(tensors, result),
)
def aten_multi_dot(ctx: Context, tensors: tuple[Tensor, ...]) -> Tensor:
    return Tensor(chain_shape(ctx, tensors), tensors[0].dtype)


@aten("kron", "(Tensor self, Tensor other)", traits=_PURE, macs=0)
def aten_kron(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    shape = kronecker_shape(self, other)
    return Tensor(shape, result_type(Tensor(shape, self.dtype), Tensor(shape, other.dtype)))


@aten("linalg_cross", "(Tensor self, Tensor other, int dim = -1)", traits=_PURE, macs=0)
@aten("cross", "(Tensor self, Tensor other, int dim = none)", traits=_PURE, macs=0)
def aten_cross(ctx: Context, self: Tensor, other: Tensor, dim: int | None) -> Tensor:
    """Without `dim`, the vectors lie on the first axis of size 3."""
    reason = "the vectors have three elements"
    pairs = list(zip(self.shape, other.ranked(self.rank), strict=True))
    if dim is None:
        fits: Cond = False
        is_first: Cond = True
        for size, partner in pairs:
            fits |= is_first & eq(size, 3) & eq(partner, 3)
            is_first &= ne(size, 3)
        ctx.require(fits, reason)
    else:
        for size in pairs[axis_of(dim, self.rank)]:
            ctx.require_equal(size, 3, reason)
    return Tensor(broadcast_shapes(ctx, self.shape, other.shape), self.dtype)


@aten(
    "_trilinear",
    "(Tensor i1, Tensor i2, Tensor i3, int[] expand1, int[] expand2, int[] expand3, int[] sumdim,"
    " int unroll_dim = 1)",
    traits=_PURE,
    macs=uncounted,
)
def aten_trilinear(ctx: Context, sumdim: tuple[int, ...], **arguments: Any) -> Tensor:
    """Three factors get new axes of size 1, and their product is summed over some axes."""
    rank = arguments["i1"].rank + len(arguments["expand1"])
    axis_of(arguments["unroll_dim"], rank)
    sizes: dict[int, Dim] = {}
    for number in "123":
        x, added = arguments[f"i{number}"], axes_of(arguments[f"expand{number}"], rank)
        own = [axis for axis in range(rank) if axis not in added]
        for axis, size in zip(own, x.ranked(len(own)), strict=True):
            ctx.assume(eq(sizes.setdefault(axis, size), size), "the factors agree on each axis")
    ctx.assume(len(sizes) == rank, "each axis belongs to a factor")
    shape = tuple([sizes[axis] for axis in range(rank)])
    return Tensor(reduced(shape, axes_of(sumdim, rank), keepdim=False), arguments["i1"].dtype)

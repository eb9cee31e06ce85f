"""Paddle's products of a fixed rank, and its chain of them."""

from constraints import Dim, any_of, eq, minimum
from infer_rules import Context, Shape, ShapeError, Tensor, axis_of, paddle, replaced, same_shape
from infer_rules.core.fitting import require_stretches
from infer_rules.linalg.matmul import matmul_shape, paddle_product_macs

FIRST_AXIS_OF_THREE = 9  # the axis of `cross` that stands for "the first of size 3"


def batched_shape(ctx: Context, x: Tensor, y: Tensor) -> Shape:
    batch = ctx.require_equal(x.ranked(3)[0], y.ranked(3)[0], "the factors have the same batch")
    return (batch, *matmul_shape(ctx, x.shape[1:], y.shape[1:]))


@paddle("bmm", "(Tensor x, Tensor y)", macs=paddle_product_macs)
def paddle_bmm(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(batched_shape(ctx, x, y), x.dtype)


@paddle("mv", "(Tensor x, Tensor vec)", macs=paddle_product_macs)
def paddle_mv(ctx: Context, x: Tensor, vec: Tensor) -> Tensor:
    return Tensor(matmul_shape(ctx, x.ranked(2), vec.ranked(1)), x.dtype)


@paddle("dot", "(Tensor x, Tensor y)", macs=paddle_product_macs)
def paddle_dot(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    pairs = list(zip(x.ranked(1, 2), y.ranked(x.rank), strict=True))
    for a, b in pairs:  # a size of 0 matches any other
        ctx.require(eq(a, b) | eq(a, 0) | eq(b, 0), f"the factors' sizes {a} and {b} agree")
    return Tensor([minimum(a, b) for a, b in pairs[:-1]], x.dtype)


@paddle(
    "addmm",
    "(Tensor input, Tensor x, Tensor y, float beta = 1.0, float alpha = 1.0)",
    macs=paddle_product_macs,
)
def paddle_addmm(ctx: Context, input: Tensor, x: Tensor, y: Tensor) -> Tensor:
    shape = matmul_shape(ctx, x.ranked(2), y.ranked(2))
    require_stretches(ctx, input.ranked(1, 2), shape, "the added term broadcasts to the product")
    return Tensor(shape, input.dtype)


@paddle(
    "baddbmm",
    "(Tensor input, Tensor x, Tensor y, float beta = 1.0, float alpha = 1.0)",
    macs=paddle_product_macs,
)
def paddle_baddbmm(ctx: Context, input: Tensor, x: Tensor, y: Tensor) -> Tensor:
    shape = (x.ranked(3)[0], *matmul_shape(ctx, x.shape[1:], y.ranked(3)[1:]))
    for operand in input, x, y:
        ctx.require(operand.numel >= 1, "no operand is empty")
    # Paddle reads a term of rank 2 as [batch, columns].
    term = input.shape if input.rank == 3 else replaced(input.ranked(2), 1, 1, input.shape[1])
    require_stretches(ctx, term, shape, "the added term broadcasts to the product")
    return Tensor(shape, input.dtype)


def chain_macs(x: tuple[Tensor, ...], result: Tensor) -> Dim | None:
    """With more than two factors, the kernel chooses the order of the products."""
    return paddle_product_macs(x[0], result) if len(x) == 2 else None


def chain_shape(ctx: Context, x: tuple[Tensor, ...]) -> Shape:
    if len(x) < 2:
        raise ShapeError("it requires that there are at least two factors")
    shape = x[0].ranked(1, 2)
    for factor in x[1:-1]:
        shape = matmul_shape(ctx, shape, factor.ranked(2))
    return matmul_shape(ctx, shape, x[-1].ranked(1, 2))


@paddle("multi_dot", "(Tensor[] x)", macs=chain_macs)
def paddle_multi_dot(ctx: Context, x: tuple[Tensor, ...]) -> Tensor:
    return Tensor(chain_shape(ctx, x), x[0].dtype)


def kronecker_shape(x: Tensor, y: Tensor) -> Shape:
    gap = x.rank - y.rank
    pairs = zip((1,) * -gap + x.shape, (1,) * gap + y.shape, strict=True)
    return tuple([a * b for a, b in pairs])


@paddle("kron", "(Tensor x, Tensor y)", macs=0)
def paddle_kron(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(kronecker_shape(x, y), x.dtype)


@paddle("cross", "(Tensor x, Tensor y, int axis = 9)", macs=0)
def paddle_cross(ctx: Context, x: Tensor, y: Tensor, axis: int) -> Tensor:
    shape = same_shape(ctx, x.shape, y.shape, "the factors have the same shape")
    sizes = shape if axis == FIRST_AXIS_OF_THREE else [shape[axis_of(axis, x.rank)]]
    ctx.require(any_of(eq(size, 3) for size in sizes), "the vectors have three elements")
    return Tensor(shape, x.dtype)

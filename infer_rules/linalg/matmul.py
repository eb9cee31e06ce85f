"""Matmul: the product of matrices or vectors, with batches that broadcast."""

from constraints import Cond, Dim, all_of, broadcast, broadcastable, eq, implies
from infer_rules import Context, Shape, ShapeError, Tensor, Trait, broadcast_shapes, onnx, paddle
from infer_rules.core.fitting import is_empty

INNER_SIZES_AGREE = "the inner sizes of the product agree"


def _factors(
    ctx: Context, a: Shape, b: Shape, transpose_a: bool, transpose_b: bool
) -> tuple[Shape, Shape, Shape]:
    """Each operand's batch, and the rest of the result. A vector is never transposed."""
    if not a or not b:
        raise ShapeError("it requires that neither factor is a scalar")
    left = a[-2:][::-1] if transpose_a else a[-2:]
    right = b[-2:][::-1] if transpose_b else b[-2:]
    ctx.require_equal(left[-1], right[0], INNER_SIZES_AGREE)
    return a[:-2], b[:-2], left[:-1] + right[1:]


def matmul_shape(
    ctx: Context, a: Shape, b: Shape, transpose_a: bool = False, transpose_b: bool = False
) -> Shape:
    """NumPy's matmul. A transpose swaps the last two axes first."""
    batch_a, batch_b, matrix = _factors(ctx, a, b, transpose_a, transpose_b)
    if not batch_b or batch_a == batch_b:
        return batch_a + matrix
    return broadcast_shapes(ctx, batch_a, batch_b) + matrix


def product_macs(a: Tensor, result: Tensor, transA: bool = False) -> Dim:
    """Each element of the result sums over a row of the first factor. This is in ONNX's names."""
    return result.numel * (a.shape[-2:][0] if transA else a.shape[-1])


def paddle_product_macs(
    x: Tensor, result: Tensor, transpose_x: bool = False, trans_x: bool = False
) -> Dim:
    return product_macs(x, result, transpose_x or trans_x)


def _paddle_batch_size(ctx: Context, a: Dim, b: Dim, empty: Cond) -> Dim:
    """Paddle does not compare the batches if a factor is empty."""
    if a == b or 1 in (a, b):
        return b if a == 1 else a
    fits = broadcastable(a, b)
    ctx.require(fits | empty, f"the batch sizes {a} and {b} broadcast")
    if isinstance(a, int) and isinstance(b, int):
        return max(a, b) if a and b else 0
    ctx.assume(implies(empty, fits), "the batches of empty factors broadcast too")
    return broadcast(a, b)


def _paddle_batch(ctx: Context, a: Shape, b: Shape, empty: Cond) -> Shape:
    """If a factor is empty and the ranks differ, Paddle keeps the longer batch as it is."""
    gap = len(a) - len(b)
    longer = a if gap > 0 else b
    if gap and empty is True:
        return longer
    pairs = zip((1,) * -gap + a, (1,) * gap + b, strict=True)
    batch = tuple([_paddle_batch_size(ctx, *pair, empty) for pair in pairs])
    if gap and batch != longer:
        kept = all_of(map(eq, batch, longer))
        ctx.assume(implies(empty, kept), "neither factor is empty, if the longer batch stretches")
    return batch


@paddle(
    "matmul",
    "(Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false)",
    traits=Trait.PURE,
    macs=paddle_product_macs,
)
@paddle(
    "legacy_matmul",
    "(Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false, float alpha = 1.0)",
    macs=paddle_product_macs,
)
def paddle_matmul(
    ctx: Context, x: Tensor, y: Tensor, transpose_x: bool, transpose_y: bool
) -> Tensor:
    batch, other, matrix = _factors(ctx, x.shape, y.shape, transpose_x, transpose_y)
    if not batch:
        batch = other
    elif other and other != batch:
        batch = _paddle_batch(ctx, batch, other, is_empty(x.shape + y.shape))
    dtype = y.dtype if y.dtype.is_complex else x.dtype  # a real factor yields to a complex one
    return Tensor(batch + matrix, dtype)


@onnx("MatMul", "(Tensor a, Tensor b)", traits=Trait.PURE, macs=product_macs)
def onnx_matmul(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    return Tensor(matmul_shape(ctx, a.shape, b.shape), a.dtype)

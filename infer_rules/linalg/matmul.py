"""Matmul: the product of matrices or vectors, with batches that broadcast."""

from constraints import Dim, broadcast, broadcastable, eq, implies
from infer_rules import Context, DType, Shape, ShapeError, Tensor, broadcast_shapes, onnx, paddle

INNER_SIZES_AGREE = "the inner sizes of the product agree"


def _factors(
    ctx: Context, a: Shape, b: Shape, transpose_a: bool, transpose_b: bool
) -> tuple[Shape, Shape, Shape]:
    """Each operand's batch, and the rest of the result. A vector is never transposed."""
    if not a or not b:
        raise ShapeError("it requires that neither factor is a scalar")
    left = a[:-3:-1] if transpose_a else a[-2:]
    right = b[:-3:-1] if transpose_b else b[-2:]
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


def _paddle_batch_size(ctx: Context, x: Tensor, y: Tensor, a: Dim, b: Dim) -> Dim:
    """Paddle does not compare the batches if a factor is empty."""
    if a == b or 1 in (a, b):
        return b if a == 1 else a
    fits, empty = broadcastable(a, b), eq(x.numel, 0) | eq(y.numel, 0)
    ctx.require(fits | empty, f"the batch sizes {a} and {b} broadcast")
    if isinstance(a, int) and isinstance(b, int):
        return max(a, b) if a and b else 0
    ctx.assume(implies(empty, fits), "the batches of empty factors broadcast too")
    return broadcast(a, b)


@paddle("matmul", "(Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false)")
@paddle(
    "legacy_matmul",
    "(Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false, float alpha = 1.0)",
)
def paddle_matmul(
    ctx: Context, x: Tensor, y: Tensor, transpose_x: bool, transpose_y: bool
) -> Tensor:
    batch, other, matrix = _factors(ctx, x.shape, y.shape, transpose_x, transpose_y)
    if other and other != batch:
        gap = len(batch) - len(other)
        pairs = zip((1,) * -gap + batch, (1,) * gap + other, strict=True)
        batch = tuple([_paddle_batch_size(ctx, x, y, a, b) for a, b in pairs])
    return Tensor(batch + matrix, promoted(x, y))


def promoted(x: Tensor, y: Tensor) -> DType:
    """Paddle makes a real factor complex if the other one is."""
    return y.dtype if y.dtype.is_complex else x.dtype


@onnx("MatMul", "(Tensor a, Tensor b)")
def onnx_matmul(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    return Tensor(matmul_shape(ctx, a.shape, b.shape), a.dtype)

"""Functions of square matrices: determinants, inverses, powers and eigenvalues."""

from constraints import eq
from infer_rules import Context, Shape, Tensor, onnx, paddle
from infer_rules.linalg.element_types import complex_of, real_of
from infer_rules.linalg.emptiness import taken_as_empty


def square_shape(ctx: Context, x: Tensor) -> Shape:
    *batch, rows, columns = x.ranked_at_least(2)
    side = ctx.require_equal(rows, columns, "the matrix is square")
    return (*batch, side, side)


def square_or_empty(ctx: Context, x: Tensor) -> Shape:
    """For the kernels that return at once on an empty tensor."""
    rows, columns = x.ranked_at_least(2)[-2:]
    if rows != columns:
        ctx.require(eq(rows, columns) | eq(x.numel, 0), f"the {rows} by {columns} matrix is square")
    return x.shape


def _determinants(ctx: Context, x: Tensor) -> Shape:
    return (square_shape if x.dtype.is_complex else square_or_empty)(ctx, x)[:-2]


@onnx("Det", "(Tensor x)", since=11)
def onnx_det(ctx: Context, x: Tensor) -> Tensor:
    return Tensor(square_shape(ctx, x)[:-2], x.dtype)


@paddle("det", "(Tensor x)")
def paddle_det(ctx: Context, x: Tensor) -> Tensor:
    return Tensor(_determinants(ctx, x), x.dtype)


@paddle("slogdet", "(Tensor x)")
def paddle_slogdet(ctx: Context, x: Tensor) -> Tensor:
    return Tensor((2, *_determinants(ctx, x)), x.dtype)


@paddle("slogdet_v2", "(Tensor x) -> Tensor(sign), Tensor(logdet)")
def paddle_slogdet_v2(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    batch = square_shape(ctx, x)[:-2]
    return Tensor(batch, x.dtype), Tensor(batch, real_of(x.dtype))


@onnx("Inverse", "(Tensor x)", domain="com.microsoft")
@paddle("inverse", "(Tensor x)")
def inverse(ctx: Context, x: Tensor) -> Tensor:
    return Tensor(square_or_empty(ctx, x), x.dtype)


@paddle("matrix_power", "(Tensor x, int n)")
@paddle("cholesky", "(Tensor x, bool upper = false)")
def same_square(ctx: Context, x: Tensor) -> Tensor:
    return Tensor(square_shape(ctx, x), x.dtype)


@paddle("eig", "(Tensor x) -> Tensor(out_w), Tensor(out_v)")
def paddle_eig(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    shape, dtype = square_shape(ctx, x), complex_of(x.dtype)
    return Tensor(shape[:-1], dtype), Tensor(shape, dtype)


@paddle("eigvals", "(Tensor x)")
def paddle_eigvals(ctx: Context, x: Tensor) -> Tensor:
    return Tensor(square_shape(ctx, x)[:-1], complex_of(x.dtype))


@paddle("eigh", '(Tensor x, str UPLO = "L") -> Tensor(out_w), Tensor(out_v)')
@paddle(
    "eigvalsh",
    '(Tensor x, str uplo = "L", bool is_test = false) -> Tensor(eigenvalues), Tensor(eigenvectors)',
)
def paddle_eigh(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    shape = square_shape(ctx, x)
    stays_complex = x.dtype.is_complex and taken_as_empty(ctx, x.numel)
    eigenvalues = Tensor(shape[:-1], x.dtype if stays_complex else real_of(x.dtype))
    return eigenvalues, Tensor(shape, x.dtype)

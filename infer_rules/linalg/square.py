"""Functions of square matrices: determinants, inverses, powers and eigenvalues."""

from constraints import Cond, eq
from infer_rules import Context, Shape, Tensor, onnx, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.linalg.element_types import complex_of, real_of
from infer_rules.linalg.emptiness import taken_as_empty


def square_shape(ctx: Context, x: Tensor) -> Shape:
    *batch, rows, columns = x.ranked_at_least(2)
    side = ctx.require_equal(rows, columns, "the matrix is square")
    return (*batch, side, side)


def _square_unless(ctx: Context, x: Tensor, unchecked: Cond) -> Shape:
    rows, columns = x.ranked_at_least(2)[-2:]
    if rows != columns:
        ctx.require(eq(rows, columns) | unchecked, f"the {rows} by {columns} matrix is square")
    return x.shape


def square_or_empty(ctx: Context, x: Tensor) -> Shape:
    """For the kernels that return at once on an empty tensor."""
    return _square_unless(ctx, x, is_empty(x.shape))


def _determinants(ctx: Context, x: Tensor) -> Shape:
    no_matrix = not x.dtype.is_complex and is_empty(x.shape[:-2])
    return _square_unless(ctx, x, no_matrix)[:-2]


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
def onnxruntime_inverse(ctx: Context, x: Tensor) -> Tensor:
    """The kernel does not check that a matrix is square, and reads past one that is not."""
    rows, columns = x.ranked_at_least(2)[-2:]
    ctx.assume(eq(rows, columns) | is_empty(x.shape), "the matrix is square")
    return x.like()


@paddle("inverse", "(Tensor x)")
def paddle_inverse(ctx: Context, x: Tensor) -> Tensor:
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

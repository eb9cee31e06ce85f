"""Factors of any matrix (LU, QR, SVD), and the rank that they reveal."""

from math import prod

from constraints import Dim, minimum
from infer_rules import Context, DType, ModelError, Shape, Tensor, broadcast_shapes, paddle
from infer_rules.core.fitting import are_same
from infer_rules.linalg.element_types import real_of
from infer_rules.linalg.emptiness import taken_as_empty
from infer_rules.linalg.square import square_or_empty


def matrices(x: Tensor) -> tuple[Shape, Dim, Dim, Dim]:
    """The batch, the rows, the columns, and the length of the diagonal."""
    rows, columns = x.ranked_at_least(2)[-2:]
    return x.shape[:-2], rows, columns, minimum(rows, columns)


@paddle(
    "lu",
    "(Tensor x, bool pivot = true) -> Tensor(out), Tensor(pivots), Tensor(infos)"
    "  inplace: (x -> out)",
)
def paddle_lu(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    batch, _, _, diagonal = matrices(x)
    return x.like(), Tensor((*batch, diagonal), DType.INT32), Tensor(batch, DType.INT32)


@paddle(
    "lu_unpack",
    "(Tensor x, Tensor y, bool unpack_ludata = true, bool unpack_pivots = true)"
    " -> Tensor(pmat), Tensor(l), Tensor(u)",
)
def paddle_lu_unpack(
    ctx: Context, x: Tensor, y: Tensor, unpack_ludata: bool, unpack_pivots: bool
) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
    batch, rows, columns, diagonal = matrices(x)
    if unpack_pivots:  # Paddle does not check this, and mostly takes the batch of the pivots
        ctx.assume(are_same(y.shape[:-1], batch), "each matrix has its pivots")
    permutation = Tensor((*batch, rows, rows), x.dtype) if unpack_pivots else None
    if not unpack_ludata:
        return permutation, None, None
    lower, upper = (*batch, rows, diagonal), (*batch, diagonal, columns)
    return permutation, Tensor(lower, x.dtype), Tensor(upper, x.dtype)


@paddle("qr", '(Tensor x, str mode = "reduced") -> Tensor(q), Tensor(r)')
def paddle_qr(ctx: Context, x: Tensor, mode: str) -> tuple[Tensor, Tensor]:
    if mode not in ("reduced", "complete", "r"):
        raise ModelError("mode must be reduced, complete or r")
    batch, rows, columns, diagonal = matrices(x)
    inner = rows if mode == "complete" else diagonal
    q = (0,) if mode == "r" else (*batch, rows, inner)
    return Tensor(q, x.dtype), Tensor((*batch, inner, columns), x.dtype)


@paddle("svd", "(Tensor x, bool full_matrices = false) -> Tensor(u), Tensor(s), Tensor(vh)")
def paddle_svd(ctx: Context, x: Tensor, full_matrices: bool) -> tuple[Tensor, Tensor, Tensor]:
    batch, rows, columns, diagonal = matrices(x)
    left, right = (rows, columns) if full_matrices else (diagonal, diagonal)
    u, vh = Tensor((*batch, rows, left), x.dtype), Tensor((*batch, right, columns), x.dtype)
    return u, Tensor((*batch, diagonal), real_of(x.dtype)), vh


@paddle("svdvals", "(Tensor x) -> Tensor(s)")
def paddle_svdvals(ctx: Context, x: Tensor) -> Tensor:
    batch, _, _, diagonal = matrices(x)
    if len(batch) > 1 and not taken_as_empty(ctx, x.numel):
        batch = (prod(batch),)  # the kernel flattens it
    return Tensor((*batch, diagonal), real_of(x.dtype))


def _rank_batch(ctx: Context, x: Tensor, hermitian: bool) -> Shape:
    shape = square_or_empty(ctx, x) if hermitian else x.ranked_at_least(2)
    return shape[:-2]


@paddle("matrix_rank", "(Tensor x, float tol, bool use_default_tol = true, bool hermitian = false)")
def paddle_matrix_rank(ctx: Context, x: Tensor, hermitian: bool) -> Tensor:
    return Tensor(_rank_batch(ctx, x, hermitian), DType.INT64)


@paddle(
    "matrix_rank_tol",
    "(Tensor x, Tensor atol, bool use_default_tol = true, bool hermitian = false)",
)
@paddle(
    "matrix_rank_atol_rtol", "(Tensor x, Tensor atol, Tensor rtol = none, bool hermitian = false)"
)
def paddle_matrix_rank_tol(
    ctx: Context, x: Tensor, atol: Tensor, hermitian: bool, rtol: Tensor | None = None
) -> Tensor:
    batch = _rank_batch(ctx, x, hermitian)
    if atol.shape not in ((), batch) and not taken_as_empty(ctx, x.numel):
        batch = broadcast_shapes(ctx, batch, atol.shape)
    if rtol and rtol.shape not in ((), batch) and not taken_as_empty(ctx, x.numel * prod(batch)):
        broadcast_shapes(ctx, batch, rtol.shape)  # it must fit, but adds no size to the result
    return Tensor(batch, DType.INT64)

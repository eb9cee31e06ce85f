"""Solutions of linear systems, exact or by least squares."""

from math import prod

from constraints import Dim, all_of, eq, ne, select
from infer_rules import (
    Context,
    DType,
    ModelError,
    Shape,
    Tensor,
    Unknown,
    broadcast_shapes,
    paddle,
    same_shape,
)
from infer_rules.linalg.element_types import real_of
from infer_rules.linalg.factors import matrices
from infer_rules.linalg.square import square_shape

_ROWS_AGREE = "the right-hand side has a row for each equation"
_DRIVERS = ("gels", "gelsy", "gelsd", "gelss")


def _solution(ctx: Context, system: Tensor, sides: Shape) -> Shape:
    matrix = square_shape(ctx, system)
    rows = ctx.require_equal(matrix[-1], sides[-2], _ROWS_AGREE)
    return (*broadcast_shapes(ctx, matrix[:-2], sides[:-2]), rows, sides[-1])


@paddle("solve", "(Tensor x, Tensor y)")
def paddle_solve(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    sides = (*y.shape, 1) if y.rank == 1 else y.ranked_at_least(2)
    if sides[:-1] not in (x.shape[:-1], x.shape[-1:]) or y.rank == x.rank - 1 > 1:
        # Paddle checks nothing of empty operands, and shapes their result in its own way.
        ctx.assume((x.numel >= 1) & (y.numel >= 1), "the system is not empty")
    if y.rank == 1:  # the kernel does not check the vector's length
        *batch, _, rows = square_shape(ctx, x)
        ctx.assume(eq(rows, y.shape[0]), _ROWS_AGREE)
        return Tensor((*batch, *y.shape), x.dtype)
    # A right-hand side with one vector for each matrix is not read as one matrix.
    if y.rank == x.rank - 1 and all_of(map(eq, x.shape, y.shape)):
        return Tensor(_solution(ctx, x, (*y.shape, 1))[:-1], x.dtype)
    return Tensor(_solution(ctx, x, sides), x.dtype)


@paddle(
    "triangular_solve",
    "(Tensor x, Tensor y, bool upper = true, bool transpose = false, bool unitriangular = false)",
)
def paddle_triangular_solve(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    # The kernel does not count the rows of the right-hand side.
    batch = broadcast_shapes(ctx, square_shape(ctx, x)[:-2], y.ranked_at_least(2)[:-2])
    return Tensor(batch + y.shape[-2:], y.dtype)


@paddle("cholesky_solve", "(Tensor x, Tensor y, bool upper = false)")
def paddle_cholesky_solve(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(_solution(ctx, y, x.ranked_at_least(2)), x.dtype)


@paddle("lu_solve", "(Tensor b, Tensor lu, Tensor pivots, str trans)")
def paddle_lu_solve(ctx: Context, b: Tensor, lu: Tensor) -> Tensor:
    for size in b.shape + lu.shape:
        ctx.require(size >= 1, "the system is not empty")
    return Tensor(b.ranked_at_least(2), b.dtype)


def _residuals(ctx: Context, x: Tensor, batch: Shape, count: Dim, driver: str) -> Tensor | Unknown:
    """Only a tall system of full rank has residuals. Otherwise they are a vector of none."""
    tall = driver != "gelsy" and x.shape[-2] > x.shape[-1]
    if tall is False:
        return Tensor((0,), x.dtype)
    if not batch and driver == "gels":
        return Tensor((select(tall, count, 0),), x.dtype)
    if not batch:
        reason = "the number of residuals, which a matrix of full rank has"
        return Tensor((ctx.fresh("residuals", reason, 0, select(tall, count, 0)),), x.dtype)
    if tall is True and driver == "gels":
        return Tensor((*batch, count), x.dtype)
    return Unknown("lstsq has a batch of residuals only for tall matrices of full rank", x.dtype)


@paddle(
    "lstsq",
    '(Tensor x, Tensor y, Scalar(float) rcond = 0.0, str driver = "gels")'
    " -> Tensor(solution), Tensor(residuals), Tensor(rank), Tensor(singular_values)",
)
def paddle_lstsq(
    ctx: Context, x: Tensor, y: Tensor, driver: str
) -> tuple[Tensor, Tensor | Unknown, Tensor | None, Tensor | None]:
    if driver not in _DRIVERS:
        raise ModelError(f"driver must be one of {', '.join(_DRIVERS)}")
    batch, rows, columns, diagonal = matrices(x)
    other, equations, count, _ = matrices(y)
    batch = same_shape(ctx, batch, other, "both sides have the same batch")
    ctx.require_equal(rows, equations, _ROWS_AGREE)
    ctx.assume((x.numel >= 1) & (count >= 1), "the least-squares system is not empty")
    solution = (*batch, columns, count)
    if prod(batch) == 1:
        solution = solution[-2:]
    else:
        ctx.assume(ne(prod(batch), 1), "there are several systems, as Paddle drops a batch of one")
    rank = None if driver == "gels" else Tensor(batch, DType.INT32)
    singular_values = Tensor((*batch, diagonal), real_of(x.dtype))
    return (
        Tensor(solution, x.dtype),
        _residuals(ctx, x, batch, count, driver),
        rank,
        singular_values if driver in ("gelsd", "gelss") else None,
    )

"""PyTorch's inverses, determinants and factors of matrices.

Most have several spellings, each of which gives some of the same results under its own names.
"""

import re
from collections.abc import Callable
from math import prod
from typing import Any

from constraints import Dim, eq
from infer_rules import (
    Context,
    DType,
    Shape,
    Tensor,
    Trait,
    Unknown,
    aten,
    broadcast_shapes,
    same_shape,
)
from infer_rules.core.fitting import are_same, is_empty, stretches
from infer_rules.linalg.element_types import complex_of, real_of
from infer_rules.linalg.factors import matrices, paddle_qr, paddle_svd
from infer_rules.linalg.square import square_shape

Results = dict[str, Tensor]
_CHECKED = "bool check_errors = false"


def _bind(names: str, parameters: str, results: str, maths: Callable[..., Results]) -> None:
    """The maths gets the operands in order and the attributes by name. `results` picks from it."""
    picked, operand_names = results.split(), re.findall(r"Tensor (\w+)", parameters)
    listed = ", ".join(f"Tensor({name})" for name in picked)

    @aten(names, f"({parameters}) -> {listed}")
    def aten_picked(ctx: Context, **arguments: Any) -> Tensor | tuple[Tensor, ...]:
        operands = [arguments.pop(name) for name in operand_names]
        found = maths(ctx, *operands, **arguments)
        return found[results] if len(picked) == 1 else tuple([found[name] for name in picked])


def _square(ctx: Context, x: Tensor, compute_v: bool = True, **_: object) -> Results:
    shape, real, whole = square_shape(ctx, x), real_of(x.dtype), complex_of(x.dtype)
    return {
        "matrix": Tensor(shape, x.dtype),
        "info": Tensor(shape[:-2], DType.INT32),
        "pivots": Tensor(shape[:-1], DType.INT32),
        "det": Tensor(shape[:-2], x.dtype),
        "logabsdet": Tensor(shape[:-2], real),
        "real_values": Tensor(shape[:-1], real),
        "vectors": Tensor(shape if compute_v else (0,), x.dtype),
        "complex_values": Tensor(shape[:-1], whole),
        "complex_vectors": Tensor(shape, whole),
    }


_UPPER, _SIDE = "Tensor self, bool upper = false", 'str UPLO = "L"'
_HERMITIAN = "Tensor self, bool hermitian = false"
for _spelling in [
    ("inverse matrix_exp linalg_matrix_exp", "Tensor self", "matrix"),
    ("linalg_inv", "Tensor A", "matrix"),
    ("linalg_inv_ex", f"Tensor A, {_CHECKED}", "matrix info"),
    ("matrix_power linalg_matrix_power", "Tensor self, int n", "matrix"),
    ("linalg_cholesky cholesky_inverse", _UPPER, "matrix"),
    ("linalg_cholesky_ex", f"{_UPPER}, {_CHECKED}", "matrix info"),
    ("linalg_ldl_factor", _HERMITIAN, "matrix pivots"),
    ("linalg_ldl_factor_ex", f"{_HERMITIAN}, {_CHECKED}", "matrix pivots info"),
    ("det logdet", "Tensor self", "det"),
    ("linalg_det", "Tensor A", "det"),
    ("_linalg_det", "Tensor A", "det matrix pivots"),
    ("slogdet", "Tensor self", "det logabsdet"),
    ("linalg_slogdet", "Tensor A", "det logabsdet"),
    ("_linalg_slogdet", "Tensor A", "det logabsdet matrix pivots"),
    ("linalg_eig", "Tensor self", "complex_values complex_vectors"),
    ("linalg_eigvals _linalg_eigvals", "Tensor self", "complex_values"),
    ("linalg_eigh", f"Tensor self, {_SIDE}", "real_values vectors"),
    ("_linalg_eigh", f"Tensor A, {_SIDE}, bool compute_v = true", "real_values vectors"),
    ("linalg_eigvalsh", f"Tensor self, {_SIDE}", "real_values"),
]:
    _bind(*_spelling, _square)


def _triangles(ctx: Context, x: Tensor, pivot: bool = True, **_: object) -> Results:
    batch, rows, columns, diagonal = matrices(x)
    return {
        "LU": x.like(),
        "pivots": Tensor((*batch, diagonal), DType.INT32),
        "info": Tensor(batch, DType.INT32),
        "tau": Tensor((*batch, diagonal), x.dtype),
        "P": Tensor((*batch, rows, rows) if pivot else (0,), x.dtype),
        "L": Tensor((*batch, rows, diagonal), x.dtype),
        "U": Tensor((*batch, diagonal, columns), x.dtype),
    }


_PIVOTED = "Tensor A, bool pivot = true"
_bind("linalg_lu", _PIVOTED, "P L U", _triangles)
_bind("linalg_lu_factor", _PIVOTED, "LU pivots", _triangles)
_bind("linalg_lu_factor_ex", f"{_PIVOTED}, {_CHECKED}", "LU pivots info", _triangles)
_bind("geqrf", "Tensor self", "LU tau", _triangles)


def _orthogonal(ctx: Context, x: Tensor, mode: str) -> Results:
    q, r = paddle_qr(ctx, x, mode)
    return {"Q": q, "R": r}


_bind("linalg_qr", 'Tensor A, str mode = "reduced"', "Q R", _orthogonal)


def _singular(
    ctx: Context,
    x: Tensor,
    full_matrices: bool = False,
    compute_uv: bool = True,
    hermitian: bool = False,
    **_: object,
) -> Results:
    batch, rows, columns, _diagonal = matrices(x)
    if hermitian:
        ctx.require(eq(rows, columns) | is_empty(x.shape), "the matrix is square")
    u, s, vh = paddle_svd(ctx, x, full_matrices)
    nothing = Tensor((0,), x.dtype)
    return {
        "U": u if compute_uv else nothing,
        "S": s,
        "Vh": vh if compute_uv else nothing,
        "rank": Tensor(batch, DType.INT64),
        "inverse": Tensor((*batch, columns, rows), x.dtype),
    }


_DRIVER = "str driver = none"
_TOLERANCES = "Tensor self, float atol = none, float rtol = none, bool hermitian = false"
for _spelling in [
    ("linalg_svd", f"Tensor A, bool full_matrices = true, {_DRIVER}", "U S Vh"),
    (
        "_linalg_svd",
        f"Tensor A, bool full_matrices = false, bool compute_uv = true, {_DRIVER}",
        "U S Vh",
    ),
    ("linalg_svdvals", f"Tensor A, {_DRIVER}", "S"),
    ("pinverse", "Tensor self, float rcond = 1e-15", "inverse"),
    ("linalg_pinv", "Tensor self, float rcond, bool hermitian = false", "inverse"),
    ("linalg_pinv.atol_rtol_float", _TOLERANCES, "inverse"),
    ("linalg_matrix_rank", "Tensor self, float tol, bool hermitian = false", "rank"),
    ("linalg_matrix_rank.atol_rtol_float", _TOLERANCES, "rank"),
]:
    _bind(*_spelling, _singular)


def _with_tolerances(
    ctx: Context, x: Tensor, *tolerances: Tensor | None, hermitian: bool
) -> Results:
    for tolerance in filter(None, tolerances):
        ctx.assume(stretches(tolerance.shape, x.shape[:-2]), "the tolerances fit the batch")
    return _singular(ctx, x, hermitian=hermitian)


_TENSORS = "Tensor atol = none, Tensor rtol = none, bool hermitian = false"
_bind("linalg_pinv.atol_rtol_tensor", f"Tensor self, {_TENSORS}", "inverse", _with_tolerances)
_bind("linalg_matrix_rank.atol_rtol_tensor", f"Tensor input, {_TENSORS}", "rank", _with_tolerances)


def _older_svd(ctx: Context, x: Tensor, some: bool, compute_uv: bool) -> Results:
    """It gives V, not its transpose. Factors that it does not compute are square zeros."""
    u, s, vh = paddle_svd(ctx, x, full_matrices=not (some and compute_uv))
    return {"U": u, "S": s, "V": Tensor((*vh.shape[:-2], vh.shape[-1], vh.shape[-2]), x.dtype)}


_bind("svd", "Tensor self, bool some = true, bool compute_uv = true", "U S V", _older_svd)


def _reflected(ctx: Context, x: Tensor, tau: Tensor) -> Results:
    batch, rows, columns, _ = matrices(x)
    same_shape(ctx, batch, tau.ranked(x.rank - 1)[:-1], "each matrix has its reflectors")
    ctx.require(rows >= columns, "the matrix is not wide")
    ctx.require(columns >= tau.shape[-1], "each reflector has a column")
    return {"Q": x.like()}


_bind("linalg_householder_product", "Tensor input, Tensor tau", "Q", _reflected)
_bind("orgqr", "Tensor self, Tensor input2", "Q", _reflected)


def _solved(ctx: Context, system: Tensor, sides: Shape, left: bool = True) -> Shape:
    matrix = square_shape(ctx, system)
    reason = "the right-hand side has an entry for each equation"
    ctx.require_equal(matrix[-1], sides[-2 if left else -1], reason)
    return broadcast_shapes(ctx, matrix[:-2], sides[:-2]) + sides[-2:]


def _solution(ctx: Context, system: Tensor, sides: Tensor, left: bool, **_: object) -> Results:
    """A right-hand side with one vector for each matrix is not read as one matrix."""
    if sides.rank == 1 or are_same(sides.shape, system.shape[:-1]):
        ctx.require(left, "vectors stand on the right of the matrix")
        shape = _solved(ctx, system, (*sides.shape, 1))[:-1]
    else:
        shape = _solved(ctx, system, sides.ranked_at_least(2), left)
    return _square(ctx, system) | {"result": Tensor(shape, sides.dtype)}


_SYSTEM = "Tensor A, Tensor B, bool left = true"
_bind("linalg_solve", _SYSTEM, "result", _solution)
_bind("linalg_solve_ex", f"{_SYSTEM}, {_CHECKED}", "result info", _solution)
_bind("_linalg_solve_ex", f"{_SYSTEM}, {_CHECKED}", "result matrix pivots info", _solution)


@aten(
    "linalg_solve_triangular",
    "(Tensor self, Tensor B, bool upper, bool left = true, bool unitriangular = false)",
    traits=Trait.PURE,
)
def aten_solve_triangular(ctx: Context, self: Tensor, B: Tensor, left: bool = True) -> Tensor:
    return Tensor(_solved(ctx, self, B.ranked_at_least(2), left), self.dtype)


@aten("cholesky_solve", "(Tensor self, Tensor input2, bool upper = false)", traits=Trait.PURE)
def aten_cholesky_solve(ctx: Context, self: Tensor, input2: Tensor) -> Tensor:
    return aten_solve_triangular(ctx, input2, self)


@aten(
    "linalg_lu_solve",
    "(Tensor LU, Tensor pivots, Tensor B, bool left = true, bool adjoint = false)",
)
def aten_lu_solve(ctx: Context, LU: Tensor, pivots: Tensor, B: Tensor, left: bool) -> Tensor:
    same_shape(ctx, LU.shape[:-1], pivots.shape, "each row has a pivot")
    return aten_solve_triangular(ctx, LU, B, left)


@aten("_linalg_check_errors", "(Tensor info, str api_name, bool is_matrix) -> ()", macs=0)
def aten_check_errors(ctx: Context) -> tuple[()]:
    return ()


@aten(
    "lu_unpack",
    "(Tensor LU_data, Tensor LU_pivots, bool unpack_data = true, bool unpack_pivots = true)"
    " -> Tensor(P), Tensor(L), Tensor(U)",
)
def aten_lu_unpack(
    ctx: Context, LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool, unpack_pivots: bool
) -> tuple[Tensor, ...]:
    found, nothing = _triangles(ctx, LU_data, unpack_pivots), Tensor((0,), LU_data.dtype)
    if unpack_pivots:
        ctx.assume(are_same(LU_pivots.shape, found["pivots"].shape), "each matrix has its pivots")
    return found["P"], *[found[name] if unpack_data else nothing for name in "LU"]


@aten("linalg_vander", "(Tensor x, Scalar(int) N = none)", traits=Trait.PURE, macs=0)
def aten_vander(ctx: Context, x: Tensor, N: Dim | None) -> Tensor:
    shape = x.shape or (1,)
    powers = shape[-1] if N is None else N
    ctx.require(powers >= 2, "there are at least two powers")
    return Tensor((*shape, powers), DType.INT64 if x.dtype.is_integer else x.dtype)


@aten("linalg_tensorinv", "(Tensor self, int ind = 2)")
def aten_tensor_inverse(ctx: Context, self: Tensor, ind: int) -> Tensor:
    ctx.require(0 < ind <= self.rank, "ind counts some of the axes")
    rows, columns = self.shape[:ind], self.shape[ind:]
    ctx.require_equal(prod(rows), prod(columns), "the tensor flattens to a square matrix")
    return Tensor(columns + rows, self.dtype)


@aten(
    "linalg_lstsq",
    "(Tensor self, Tensor b, float rcond = none, str driver = none)"
    " -> Tensor(solution), Tensor(residuals), Tensor(rank), Tensor(singular_values)",
)
def aten_lstsq(
    ctx: Context, self: Tensor, b: Tensor, driver: str | None
) -> tuple[Tensor, Tensor | Unknown, Tensor, Tensor]:
    """What a driver does not compute is a vector of nothing. On a CPU the default is gelsy."""
    batch, rows, columns, diagonal = matrices(self)
    ctx.assume((self.numel >= 1) & (b.numel >= 1), "the least-squares system is not empty")
    b.ranked(self.rank - 1, self.rank)
    own, (equations, *count) = b.shape[: len(batch)], b.shape[len(batch) :]
    if batch and not count:  # any other sizes would be read as a matrix
        ctx.assume(eq(rows, equations), "the right-hand side has a vector for each matrix")
    else:
        ctx.require_equal(rows, equations, "the right-hand side has a row for each equation")
    ctx.assume(are_same(batch, own), "both sides have the same batch")
    real, driver = real_of(self.dtype), driver or "gelsy"
    residuals: Tensor | Unknown = Tensor((0,), real)
    if driver != "gelsy":
        residuals = Unknown("there are residuals only for tall matrices of full rank", real)
    return (
        Tensor((*batch, columns, *count), self.dtype),
        residuals,
        Tensor((0,) if driver == "gels" else batch, DType.INT64),
        Tensor((*batch, diagonal) if driver in ("gelsd", "gelss") else (0,), real),
    )

import numpy as np
from hypothesis import strategies as st

from symshape.testing import broadcastable_shapes, dtypes, shapes, tensors
from tests.rules.aten_layers import (
    flags,
    named,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely

_TYPES = dtypes("float32", "complex128")


def _identities(draw, batch, rows, columns):
    return np.zeros((*batch, 1, 1), dtype := draw(_TYPES)) + np.eye(rows, columns, dtype=dtype)


def _may_be_vectors(arguments):
    """The rank of the solution then depends on whether some sizes are equal."""
    return "A" in arguments and 1 < arguments["B"].ndim == arguments["A"].ndim - 1


@checks(
    *named(
        """
        inverse matrix_exp linalg_matrix_exp linalg_inv linalg_inv_ex matrix_power
        linalg_matrix_power linalg_cholesky cholesky_inverse linalg_cholesky_ex linalg_ldl_factor
        linalg_ldl_factor_ex det logdet linalg_det _linalg_det slogdet linalg_slogdet
        _linalg_slogdet linalg_eig linalg_eigvals _linalg_eigvals linalg_eigh _linalg_eigh
        linalg_eigvalsh
        """
    )
)
def test_square(draw, op):
    *batch, side = draw(sizes_of((1, 2), 3))
    x = _identities(draw, batch, side, side)
    return taking(op, self=x, A=x, n=2, compute_v=draw(flags))


@checks(
    *named(
        """
        linalg_lu linalg_lu_factor_ex geqrf linalg_qr linalg_svd _linalg_svd svd
        linalg_svdvals pinverse linalg_pinv linalg_pinv.atol_rtol_float linalg_matrix_rank
        linalg_matrix_rank.atol_rtol_float linalg_pinv.atol_rtol_tensor
        linalg_matrix_rank.atol_rtol_tensor
        """
    )
)
def test_any_matrix(draw, op):
    *batch, rows, columns = draw(sizes_of((2, 3), 3))
    x = _identities(draw, batch, rows, columns)
    return taking(
        op,
        **dict.fromkeys(["self", "A", "input"], x),
        **{name: draw(flags) for name in ("full_matrices", "compute_uv", "some")},
        mode=draw(st.sampled_from(["reduced", "complete", "r"])),
        hermitian=draw(rarely),
        **dict(rcond=0.1, tol=0.1, atol=ones(*batch) if "tensor" in op.name else 0.1),
    )


@checks("aten.linalg_householder_product", "aten.orgqr")
def test_reflectors(draw, op):
    batch, (count, columns, rows) = draw(sizes_of((0, 1))), sorted(draw(sizes_of(3)))
    x, tau = ones(*batch, rows, columns), ones(*batch, count)
    return taking(op, self=x, input=x, tau=tau, input2=tau)


@checks(
    *named("linalg_solve linalg_solve_ex _linalg_solve_ex"),
    *named("linalg_solve_triangular cholesky_solve linalg_lu_solve"),
    excused=_may_be_vectors,
)
def test_solve(draw, op):
    (a, b), (side, count) = draw(broadcastable_shapes(rank=(0, 1), sizes=(1, 3))), draw(sizes_of(2))
    system, left = _identities(draw, a, side, side), not draw(rarely)
    shape = (*a, side) if draw(rarely) else (*b, side, count) if left else (*b, count, side)
    sides = ones(*shape, dtype=system.dtype)
    return taking(
        op,
        **dict.fromkeys(["A", "LU", "input2"], system),
        self=sides if "cholesky" in op.name else system,
        B=sides,
        pivots=ones(*a, side, dtype="int32"),
        left=left,
        upper=True,
    )


@checks("aten._linalg_check_errors")
def test_check_errors(draw, op):
    return dict(info=np.zeros(draw(shapes((0, 2))), "int32"), api_name="inv", is_matrix=False)


def _is_singular(arguments):
    return (
        arguments["A"].size
        and (np.linalg.matrix_rank(x := arguments["A"]) < min(x.shape[-2:])).any()
    )


@checks("aten.linalg_lu_factor", excused=_is_singular)
def test_lu_factor(draw, op):
    *batch, rows, columns = draw(sizes_of((2, 3), 3))
    return dict(A=_identities(draw, batch, rows, columns))


@checks("aten.lu_unpack")
def test_lu_unpack(draw, op):
    *batch, rows, columns = draw(sizes_of((2, 3), 3))
    return dict(
        LU_data=ones(*batch, rows, columns),
        LU_pivots=ones(*batch, min(rows, columns), dtype="int32"),
        unpack_data=draw(flags),
        unpack_pivots=draw(flags),
    )


@checks("aten.linalg_vander")
def test_vander(draw, op):
    x = draw(tensors(dtype=dtypes("float32", "int32"), rank=(0, 2)))
    return dict(x=x, N=perhaps(draw, draw(st.integers(1, 4))))


@checks("aten.linalg_tensorinv")
def test_tensor_inverse(draw, op):
    shape = draw(sizes_of((1, 2), 3))
    side = np.prod(shape)
    return dict(self=np.eye(side).reshape(*shape, side), ind=len(shape))


# The rank of the residuals depends on contents, with every driver but the default.
@checks("aten.linalg_lstsq", excused=lambda given: given.get("driver"))
def test_least_squares(draw, op):
    *batch, rows, columns = draw(sizes_of((2, 3), 3))
    x = _identities(draw, batch, rows, columns)
    sides = ones(*batch, rows, *draw(sizes_of((0, 1))), dtype=x.dtype)
    return dict(self=x, b=sides, driver=draw(st.sampled_from([None, "gels", "gelsd"])))

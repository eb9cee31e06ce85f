import numpy as np
from hypothesis import strategies as st

from symshape.testing import dtypes
from tests.rules.harness import agrees, checks, needs_paddle, ones
from tests.rules.linalg.operands import Operands, inferred, tensor


def matrices(new, kinds=("float32", "float64", "complex64")):
    return new.regular(*new.batch(), "m", "n", dtype=dtypes(*kinds))


@checks("paddle.lu")
def test_lu(draw, op):
    return dict(x=matrices(Operands(draw)))


@checks("paddle.svdvals")
def test_svdvals(draw, op):
    return dict(x=matrices(Operands(draw), ["float32"]))


def test_svdvals_flattens_its_batch_and_svd_does_not():
    x = tensor("b", 2, 4, 5)
    assert inferred("paddle.svdvals", x)[0] == ["float32[2*b, 4]"]
    assert inferred("paddle.svd", x, results=2)[0][1] == "float32[b, 2, 4]"


@checks("paddle.lu_unpack")
def test_lu_unpack(draw, op):
    x = matrices(Operands(draw))
    return dict(
        x=x,
        y=np.ones((*x.shape[:-2], min(x.shape[-2:])), "int32"),
        unpack_ludata=draw(st.booleans()),
        unpack_pivots=draw(st.booleans()),
    )


@checks("paddle.qr")
def test_qr(draw, op):
    mode = draw(st.sampled_from(["reduced", "complete", "r"]))
    return dict(x=matrices(Operands(draw)), mode=mode)


@checks("paddle.svd")
def test_svd(draw, op):
    return dict(x=matrices(Operands(draw)), full_matrices=draw(st.booleans()))


def has_an_empty_rtol(given):
    """The rule does not follow which of its checks Paddle then skips."""
    return given.get("rtol") is not None and not given["rtol"].size


@checks(
    "paddle.matrix_rank",
    "paddle.matrix_rank_tol",
    "paddle.matrix_rank_atol_rtol",
    excused=has_an_empty_rtol,
)
def test_matrix_rank(draw, op):
    new, hermitian = Operands(draw), draw(st.booleans())
    given = dict(x=new(*new.batch(True), "m", "m" if hermitian else "n"), hermitian=hermitian)
    if op.name == "paddle.matrix_rank":
        return given | dict(tol=0.1, use_default_tol=draw(st.booleans()))
    batch = new.batch(True)
    if op.name == "paddle.matrix_rank_tol":
        return given | dict(atol=new(*batch), use_default_tol=False)
    return given | dict(atol=new(*batch), rtol=new.maybe(*batch))


@needs_paddle
def test_an_empty_hermitian_matrix_need_not_be_square():
    assert agrees("paddle.matrix_rank", x=ones(2, 0, 1), tol=0.1, hermitian=True)

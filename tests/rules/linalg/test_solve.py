import numpy as np
from hypothesis import strategies as st

from tests.rules.harness import agrees, checks, needs_paddle, ones
from tests.rules.linalg.operands import Operands, inferred, tensor
from tests.rules.witnesses import paddle_runs


def is_empty(given):
    """Paddle shapes the solution of an empty system in its own way, which the rule assumes away."""
    return not (given["x"].size and given["y"].size)


def is_empty_or_may_be_vectors(given):
    """Sizes decide whether y is a batch of vectors or of matrices, and so decide the rank."""
    return is_empty(given) or given["y"].ndim == given["x"].ndim - 1 > 1


def is_empty_or_has_batched_residuals(given):
    """Residuals have the batch's axes only if the matrices are tall and of full rank."""
    return is_empty(given) or (given["x"].ndim > 2 and given["driver"] != "gelsy")


def is_beyond_the_rule(given):
    """Paddle refuses only some vectors of a wrong length, so the rule assumes the right one."""
    is_odd_vector = given["y"].ndim == 1 and given["y"].shape != given["x"].shape[-1:]
    return is_odd_vector or is_empty_or_may_be_vectors(given)


@checks("paddle.solve", excused=is_beyond_the_rule)
def test_solve(draw, op):
    new = Operands(draw)
    batch = new.batch(True)
    sides = draw(st.sampled_from([["n"], [*batch, "n"], [*new.batch(True), "n", "k"]]))
    x, y = new.regular(*batch, "n", "n"), new(*sides)
    if y.ndim == 1:  # the kernel does not check a vector's length, and reads past the matrix
        y = ones(x.shape[-1])
    return dict(x=x, y=y)


@checks("paddle.triangular_solve", "paddle.cholesky_solve")
def test_triangular(draw, op):
    new = Operands(draw)
    pair = new.regular(*new.batch(True), "n", "n"), new(*new.batch(True), "n", "k")
    return dict(zip("xy" if op.name == "paddle.triangular_solve" else "yx", pair, strict=True))


@checks("paddle.lu_solve")
def test_lu_solve(draw, op):
    new = Operands(draw, misses=False)  # the kernel checks nothing, and reads past its operands
    batch = new.batch()
    return dict(
        b=new(*batch, "n", "k"),
        lu=new.regular(*batch, "n", "n"),
        pivots=new(*batch, "n", dtype="int32", elements=(1, 1)),
        trans=draw(st.sampled_from("NT")),
    )


@checks("paddle.lstsq", excused=is_empty_or_has_batched_residuals)
def test_lstsq(draw, op):
    new = Operands(draw)
    batch = new.batch()
    return dict(
        x=new.regular(*batch, "m", "n") * draw(st.sampled_from([1, 1, 0])),
        y=new(*batch, "m", "k"),
        driver=draw(st.sampled_from(["gels", "gelsy", "gelsd", "gelss"])),
    )


def test_lstsq_drops_a_batch_of_one():
    assert inferred("paddle.lstsq", tensor(1, 4, 3), tensor(1, 4, 2))[0] == ["float32[3, 2]"]


def test_triangular_solve_does_not_count_rows():
    assert inferred("paddle.triangular_solve", tensor(3, 3), tensor(1, 0))[0] == ["float32[1, 0]"]


@needs_paddle
def test_a_vector_of_another_length_is_assumed_away():
    given = dict(x=np.eye(2, dtype="float32"), y=ones(3))
    assert paddle_runs("paddle.solve", given)
    assert not agrees("paddle.solve", **given)

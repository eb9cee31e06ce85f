import pytest
from hypothesis import strategies as st

from infer_rules import ShapeError
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import NUMBERS, numbers, run
from tests.rules.harness import checks, needs_paddle, refuses_at_run_time
from tests.rules.witnesses import paddle_runs

SIZES, OFFSETS = st.integers(0, 5), st.integers(-6, 6)


@checks("onnx.EyeLike")
def test_eye_like(draw, op):
    x = draw(tensors(rank=draw(st.sampled_from([2, 2, 2, 1]))))
    return dict(x=x, dtype=draw(st.none() | dtypes(*NUMBERS)), k=draw(OFFSETS))


# Paddle hangs on a negative number of rows.
@checks("paddle.eye", excused=lambda given: given["num_rows"] < 0)
def test_eye(draw, op):
    columns = draw(st.integers(-2, 4))
    return dict(num_rows=draw(SIZES), num_columns=columns, dtype=draw(dtypes(*NUMBERS)))


@checks("paddle.tril_indices", "paddle.triu_indices")
def test_triangles(draw, op):
    names = ("rows", "cols") if op.name == "paddle.tril_indices" else ("row", "col")
    given = {name: draw(SIZES) for name in names}
    return given | dict(offset=draw(OFFSETS), dtype=draw(dtypes("int64", "int32")))


@checks("paddle.meshgrid")
def test_meshgrid(draw, op):
    line = numbers(dtype=draw(dtypes("int64", "float32")), rank=(0, 1))
    return dict(inputs=draw(st.lists(line, min_size=1, max_size=3)))


@needs_paddle
def test_eye_refuses_a_negative_size():
    refuses_at_run_time("paddle.eye", num_rows=2, num_columns=-2)


@needs_paddle
def test_a_triangle_past_the_last_column_needs_a_row():
    given = dict(row=0, col=1, offset=5, dtype="int64")
    assert not paddle_runs("paddle.triu_indices", given)
    with pytest.raises(ShapeError, match="there is a row"):
        run("paddle.triu_indices", **given)

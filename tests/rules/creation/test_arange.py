import numpy as np
from hypothesis import strategies as st

from infer_rules import DType, Ratio
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import NUMBERS, QUARTERS, m, n, run, scalar
from tests.rules.harness import checks, needs_paddle, refuses_at_run_time

TENTHS = st.integers(-20, 20).map(lambda count: count / 10)


def ends(draw, dtype):
    item = draw(st.sampled_from([QUARTERS, TENTHS])) if "float" in dtype else st.integers(-6, 6)
    shape = st.sampled_from([(), (), (1,)])
    return [draw(tensors(shape, dtype, elements=item)) for _ in range(3)]


@checks("onnx.Range")
def test_range(draw, op):
    start, limit, delta = ends(draw, draw(dtypes(*NUMBERS, "int16")))
    return dict(start=start, limit=limit, delta=delta)


@checks("paddle.arange", "paddle.range_v2")
def test_arange(draw, op):
    dtype = draw(dtypes(*NUMBERS))
    start, end, step = ends(draw, draw(st.just(dtype) | dtypes(*NUMBERS)))
    if op.name == "paddle.range_v2" and not step.astype(dtype):  # a step of 0 crashes it
        step = np.full_like(step, 2)
    return dict(start=start, end=end, step=step, dtype=dtype)


@checks("paddle.linspace", "paddle.logspace")
def test_spaces(draw, op):
    start, stop, base = (draw(tensors((1,))) for _ in range(3))
    count = np.array([draw(st.integers(-1, 5))], "int32")
    given = dict(start=start, stop=stop, dtype=draw(dtypes(*NUMBERS)))
    return given | (
        dict(number=count) if op.name == "paddle.linspace" else dict(num=count, base=base)
    )


def test_positions_after_a_cache():
    positions = run("onnx.Range", scalar(m), scalar(m + n), scalar(1))
    assert (positions.shape, positions.extremes) == ((n,), (m, m + n - 1))


def test_a_range_over_floats_has_the_length_of_the_size():
    start, limit, delta = (scalar(item, DType.FLOAT32) for item in (0.0, Ratio(n), 0.5))
    assert run("onnx.Range", start, limit, delta).shape == (2 * n,)


def test_a_huge_range_costs_nothing():
    assert run("onnx.Range", scalar(0), scalar(10**12), scalar(1)).extremes == (0, 10**12 - 1)


def test_an_inclusive_range_adds_its_last_point_before_it_rounds():
    assert run("paddle.range_v2", start=0.1, end=0.3, step=0.1, dtype="float64").shape == (3,)


@needs_paddle
def test_an_inclusive_range_must_step_toward_its_end():
    start, end, step = np.array([0]), np.array([6]), np.array([-2])
    refuses_at_run_time("paddle.range_v2", start=start, end=end, step=step, dtype="int64")

from hypothesis import strategies as st

from infer_rules import DType, Tensor, TensorList
from infer_rules.core.call import Call
from symshape.testing import dtypes
from tests.rules.elementwise.drawing import NUMBERS, QUARTERS, RARELY, n, numbers, run, scalar
from tests.rules.harness import checks, checks_with_defaults


@checks("paddle.scale")
def test_scale(draw, op):
    x = draw(numbers(dtype=draw(dtypes(*NUMBERS))))
    after = draw(st.booleans())
    return dict(x=x, scale=draw(QUARTERS), bias=draw(QUARTERS), bias_after_scale=after)


@checks("paddle.increment")
def test_increment(draw, op):
    shape = draw(st.sampled_from([(), (1,), (1, 1), (), (0,), (2,)]))
    return dict(x=draw(numbers(shape, draw(dtypes(*NUMBERS)))), value=draw(QUARTERS))


@checks("onnx.Clip")
def test_onnx_clip(draw, op):
    dtype = draw(dtypes(*NUMBERS)) if op.version >= 12 else "float32"
    shape = st.sampled_from([(), (), (), (1,), (2,)])
    bounds = st.none() | (QUARTERS if op.version < 11 else numbers(shape, dtype))
    return dict(x=draw(numbers(dtype=dtype)), min=draw(bounds), max=draw(bounds))


@checks("paddle.clip")
def test_paddle_clip(draw, op):
    bound = draw(st.sampled_from([QUARTERS, st.integers(-4, 4)]))
    lo, hi = sorted([draw(bound), draw(bound)], reverse=draw(RARELY))
    return dict(x=draw(numbers(dtype=draw(dtypes(*NUMBERS)))), min=lo, max=hi)


test_clip_by_norm = checks_with_defaults("paddle.clip_by_norm")


def test_the_factor_takes_the_type_of_an_integer_operand():
    assert run("paddle.scale", scalar(n), scalar(2.0, DType.FLOAT32), bias=1.0).data == (2 * n + 1,)
    assert run("paddle.scale", scalar(n), scalar(0.5, DType.FLOAT32)).data == (0,)


def test_a_bound_that_stands_for_none_stays_out_of_the_formula():
    most = scalar(2**63 - 1 - 2**39)  # what paddle.clip passes when it is given no maximum
    assert str(run("paddle.clip", scalar(n - 8), scalar(0), most).data[0]) == "max(0, n - 8)"


def test_shifted_coordinates_do_not_keep_the_old_extremes():
    rows = Tensor([n], DType.INT64, extremes=(1, n))
    pairs = run("paddle.stack", TensorList([rows, rows.like()]), axis=1)
    shifted = run("paddle.scale", pairs, scale=1.0, bias=-1.0)
    outcome = Call("paddle.gather_nd", {}).apply([Tensor([n, 4], DType.FLOAT32), shifted])
    assert not outcome.statements

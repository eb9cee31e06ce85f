from hypothesis import strategies as st

from tests.rules.aten_drawing import floats, integers
from tests.rules.harness import checks, needs_torch, refuses_at_run_time

reals = integers | floats


def python(names):
    return [f"python.{name}" for name in names.split()]


@checks(*python("add sub mul floordiv mod truediv sym_min sym_max eq ne lt le gt ge"))
def test_binary(draw, op):
    return dict(a=draw(reals), b=draw(reals))


@checks("python.pow")
def test_power(draw, op):
    if draw(st.booleans()):
        return dict(a=draw(st.integers(0, 9)), b=0.5)
    return dict(a=draw(reals), b=draw(st.integers(-2, 3)))


@checks(*python("and_ or_ lshift rshift"))
def test_bits(draw, op):
    kind = draw(st.sampled_from([integers, st.booleans()]))
    return dict(a=draw(kind), b=draw(kind))


@checks(*python("neg pos abs sym_int sym_float sym_sqrt sym_not not_"))
def test_unary(draw, op):
    return dict(a=draw(reals | st.booleans()))


@checks(*python("trunc floor ceil"))
def test_rounding(draw, op):
    return dict(x=draw(reals))


@checks("python.sym_ite")
def test_choice(draw, op):
    kind = draw(st.sampled_from([integers, floats, st.booleans()]))
    return dict(b=draw(st.booleans()), t=draw(kind), f=draw(kind))


@needs_torch
def test_a_computed_divisor_is_not_zero():
    refuses_at_run_time("python.floordiv", a=3, b=0)

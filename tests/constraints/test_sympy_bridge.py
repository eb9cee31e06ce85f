import pickle
from math import inf

import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from constraints import (
    ConstraintStore,
    FormulaError,
    divisible,
    evaluate,
    from_sympy,
    parse_condition,
    parse_dim,
    symbol,
    to_sympy,
)
from tests.constraints.formulas import GRID, SYMBOLS, conditions, parsed, sizes

a, b, k = SYMBOLS.values()

# sympy goes wrong on even factors over 6, so these draw many of them.
EVEN_PARTS = st.sampled_from(
    ["(2*a if b >= 2 else 4)", "(a if k >= 0 else 2*b)", "min(a, 2*b)", "((a*b + k)//3)", "k"]
)
DIVISORS = st.sampled_from(["6", "10", "12", "(b + 4)", "(6 if a >= 1 else 0)"])
quotients = st.builds(
    "({} * {}) {} {}".format, EVEN_PARTS, EVEN_PARTS, st.sampled_from(["//", "%"]), DIVISORS
)
formulas = st.tuples(st.just(parse_dim), sizes | quotients) | st.tuples(
    st.just(parse_condition), conditions
)


@settings(max_examples=2 * settings().max_examples)
@given(formulas, st.randoms(use_true_random=True))
@example((parse_dim, "(2*a if b >= 2 else 4) % 6"), None)
@example((parse_dim, "(k*min(a, 2*b))//6"), None)
@example((parse_dim, "1 if 5 % (2 if a >= 1 else 0) >= b else 7"), None)
@example((parse_condition, "k >= 1 or a//b >= 2"), None)
def test_sympy_has_the_same_value_whichever_symbol_is_put_in_first(case, random):
    formula = parsed(*case)
    converted = to_sympy(formula)
    for point in random.sample(GRID, 4) if random else GRID[::5]:
        if (expected := evaluate(formula, point)) is not None:
            symbols = sorted(converted.free_symbols, key=str)
            for order in symbols, symbols[::-1]:
                assert converted.subs([(s, point[s.name]) for s in order]) == expected, point


@given(formulas)
def test_a_round_trip_keeps_values_and_signs(case):
    formula = parsed(*case)
    copy = from_sympy(pickle.loads(pickle.dumps(to_sympy(formula))))
    assert getattr(copy, "symbols", set()) <= getattr(formula, "symbols", set())
    assert all(evaluate(formula, point) in (None, evaluate(copy, point)) for point in GRID)


def test_plain_divisions_are_sympys_own_floors():
    x, y = sympy.symbols("a b", integer=True, nonnegative=True)
    assert to_sympy((a + 31) // 32) == sympy.floor((x + 31) / 32)
    assert to_sympy(a // b) == sympy.floor(x / y)
    assert from_sympy(sympy.ceiling(x / 32)) == (a + 31) // 32
    assert from_sympy(sympy.Eq(sympy.Mod(x, 4), 0)) == divisible(a, 4)
    with pytest.raises(FormulaError, match="no integer"):
        from_sympy(x / 2)


def test_a_users_symbol_is_a_size_unless_it_is_declared_negative():
    assert from_sympy(sympy.Symbol("a")) is from_sympy(sympy.Symbol("a", integer=True)) is a
    assert from_sympy(sympy.Symbol("k", negative=True)) is symbol("k", -inf, -1)


def test_a_copy_of_a_store_through_sympy_keeps_signs_and_ranges():
    store = ConstraintStore([k <= 5, symbol("j", -3, 9) <= a])
    copy = ConstraintStore(store.to_sympy())
    questions = "k >= 0", "k <= 5", "j >= 0", "-3 <= j <= 9"
    assert [copy.decide(question) for question in questions] == [None, True, None, True]

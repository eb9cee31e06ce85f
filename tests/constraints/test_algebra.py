import pickle

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from constraints import (
    FormulaError,
    evaluate,
    from_sympy,
    interval,
    parse_condition,
    parse_dim,
    to_sympy,
)
from tests.constraints.formulas import GRID, SYMBOLS, conditions, meaning, sizes


def parsed(parse, text):
    try:
        return parse(text, SYMBOLS)
    except FormulaError as error:
        assert "divides by zero" in str(error)
        assume(False)


def agree(text, formula):
    plain, printed = meaning(text), meaning(str(formula))
    for point in GRID:
        if (value := plain(point)) is not None:
            assert evaluate(formula, point) == value, (formula, point)
            # Python stops at the first undefined part of an `and`, whatever the others say.
            assert printed(point) == value or (printed(point) is None and formula.partial)
            yield value


@settings(max_examples=10 * settings().max_examples)
@given(sizes)
def test_a_simplified_size_equals_the_plain_one_and_keeps_to_its_interval(text):
    dim = parsed(parse_dim, text)
    lo, hi = interval(dim)
    assert all(lo <= value <= hi for value in agree(text, dim))


@settings(max_examples=10 * settings().max_examples)
@given(conditions)
def test_a_simplified_condition_equals_the_plain_one(text):
    assert set(agree(text, parsed(parse_condition, text))) <= {False, True}


@given(st.tuples(st.just(parse_dim), sizes) | st.tuples(st.just(parse_condition), conditions))
def test_text_and_pickles_give_the_same_formula_back(case):
    formula = parsed(*case)
    for copy in case[0](str(formula), SYMBOLS), pickle.loads(pickle.dumps(formula)):
        for point in GRID:
            assert evaluate(formula, point) in (None, evaluate(copy, point))


@given(sizes)
def test_sympy_gives_the_same_size_back(text):
    dim = parsed(parse_dim, text)
    assume(isinstance(dim, int) or not dim.partial)
    copy = from_sympy(to_sympy(dim), SYMBOLS.get)
    assert all(evaluate(dim, point) == evaluate(copy, point) for point in GRID)

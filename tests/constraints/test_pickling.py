import pickle
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from constraints import (
    ConstraintStore,
    ContradictionError,
    FormulaError,
    UndecidedError,
    capped,
    maximum,
    parse_condition,
    parse_dim,
    symbol,
)
from tests.constraints.formulas import conditions, parsed, sizes


def copied(item):
    return pickle.loads(pickle.dumps(item))


@given(st.tuples(st.just(parse_dim), sizes) | st.tuples(st.just(parse_condition), conditions))
def test_a_copy_is_the_same_formula(case):
    formula = parsed(*case)
    assert copied(formula) == formula


def test_formulas_that_no_text_could_hold_are_copied():
    deep = symbol("not a name", -inf, 7) * 2**300
    for step in range(400):
        deep = capped(maximum(deep * 3 // 2, step) % 1009 + symbol("a"))
    assert copied(deep) is deep


def test_a_pickle_of_the_first_release_opens():
    old = b"cconstraints.parsing\nrestore\n(Va + d0\n(dVd0\nV2*k\ns(l(Vk\nI-4\nI9\ntatR."
    assert pickle.loads(old) is symbol("a") + 2 * symbol("k", -4, 9)


@pytest.mark.parametrize(
    "error",
    [ContradictionError([symbol("a") > 2, "a < 1"]), FormulaError("x"), UndecidedError("y")],
)
def test_errors_keep_their_message_and_their_facts(error):
    copy = copied(error)
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_a_store_that_has_answered_is_copied():
    store = ConstraintStore(["h % 32 == 0"])
    store.add_equal("a", "h + 1")
    assert store.decide("a % 2 == 1") is True
    assert copied(store).decide("a % 4 == 1") is True

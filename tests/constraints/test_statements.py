from itertools import permutations
from math import inf

import pytest

from constraints import ConstraintStore, FormulaError, symbol, to_sympy

k, n = symbol("k", -inf), symbol("n")


@pytest.mark.parametrize("signed", [k <= 5, to_sympy(k <= 5)], ids=["formula", "sympy"])
def test_a_name_means_the_signed_symbol_of_any_fact(signed):
    for facts in permutations([signed, "k <= -1", "max(k, 0) + n >= 3"]):
        store = ConstraintStore(facts)
        assert (store.decide(k < 0), store.decide("n >= 3")) == (True, True)


def test_a_question_between_the_facts_changes_nothing():
    store = ConstraintStore()
    store.add_greater(0, "k")
    assert store.conflict() == ["0 > k"]
    store.add_equal("k + n", k * 2 + 9)
    assert store.conflict() == []
    assert store.decide("n <= 8") is True


def test_the_facts_that_are_blamed_do_not_depend_on_their_order():
    for facts in [n >= 5, (n >= 5) & (k >= 1), n <= 2], ["n < 0", "1 > 2"]:
        assert len({str(ConstraintStore(order).conflict()) for order in permutations(facts)}) == 1


def test_two_symbols_of_one_name_give_one_answer():
    facts = [symbol("k", 3) <= n, k <= 9]
    assert [ConstraintStore(order).decide("k >= 3") for order in permutations(facts)] == [True] * 2


def test_a_refused_fact_leaves_the_store_as_it_was():
    store = ConstraintStore(["k <= 9"])
    with pytest.raises(FormulaError):
        store.add_equal(k, "1 +")
    assert store.decide("0 <= k <= 9") is True

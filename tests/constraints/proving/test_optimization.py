from math import inf

import pytest

from constraints import ConstraintStore, ContradictionError, symbol


@pytest.mark.parametrize(
    ("facts", "size", "bounds"),
    [
        (["past + seq <= 512", "seq >= 1"], "past", (0, 511)),
        (["past + seq <= 512"], "seq*(past + seq)", (0, 512 * 512)),
        (["past + seq <= 512"], "past - 2*seq", (-1024, 512)),
        (["past + seq <= 512"], "batch*seq", (0, inf)),
        (["a + b <= 100"], "a*b", (0, 2500)),
        (["n*n <= 1000"], "n", (0, 31)),
        (["n*n >= 1000"], "n", (32, inf)),
        (["h % 97 == 3", "h % 89 == 5"], "h", (6502, inf)),
        (["i < h", "j < w", "h*w <= 2147483648"], "i*w + j", (0, 2**31 - 1)),
        (["k >= 1", "k <= 8"], "n % k", (0, 7)),
        (["a >= b + 3"], "b - a", (-inf, -3)),
        (["a == 4"], "a", (4, 4)),
    ],
)
def test_bounds_use_all_the_facts(facts, size, bounds):
    store = ConstraintStore(facts)
    assert store.bounds(size) == bounds
    lo, hi = store.quick_bounds(size)
    assert lo <= bounds[0] and bounds[1] <= hi


def test_a_signed_symbol_gets_both_ends():
    k = symbol("k", -inf)
    assert ConstraintStore([k * k <= 50 + k]).bounds(k) == (-6, 7)


def test_facts_that_clash_bound_nothing():
    with pytest.raises(ContradictionError):
        ConstraintStore(["a < b", "b*b <= a*a"]).bounds("a")

"""The integer square root."""

import math

import pytest

from constraints import (
    ConstraintStore,
    evaluate,
    exact_root,
    isqrt,
    parse_condition,
    parse_dim,
    symbol,
)

h, w = symbol("h"), symbol("w")


@pytest.mark.parametrize("side", [h, 3 * h * w, h // 4 - 1, h + 2 * w + 3, h - w])
def test_the_root_of_a_square_needs_no_atom(side):
    assert isqrt(side * side) == abs(side)
    assert exact_root(side * side + 1) is None


def test_a_comparison_with_a_root_is_one_with_its_radicand():
    assert (isqrt(h) >= 3, isqrt(h) <= 3) == (h >= 9, h <= 15)


def test_a_root_is_written_as_python_reads_it():
    root = isqrt(h * w + 1)
    assert str(root) == "floor((h*w + 1)**0.5)"
    assert parse_dim(str(root)) == root
    assert evaluate(root, {"h": 2**40, "w": 2**40 - 1}) == math.isqrt(2**80 - 2**40 + 1)


def test_the_store_knows_what_a_root_is():
    store = ConstraintStore()
    store.add("h == floor(h**0.5)*floor(h**0.5)")
    store.add("10 <= h <= 24")
    assert store.decide("h == 16") is True


def test_a_square_equals_a_number_if_its_side_equals_the_root():
    for area in range(70):
        condition = parse_condition(f"3*(h//2)*(h//2) == {area}")
        assert "*" not in str(condition)
        for size in range(20):
            assert evaluate(condition, {"h": size}) == (3 * (size // 2) ** 2 == area)

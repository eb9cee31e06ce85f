from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from constraints import (
    FormulaError,
    capped,
    evaluate,
    maximum,
    parse_condition,
    parse_dim,
    symbol,
    total,
)
from tests.constraints.formulas import GRID, SYMBOLS, conditions, parsed, sizes


@given(st.tuples(st.just(parse_dim), sizes) | st.tuples(st.just(parse_condition), conditions))
def test_a_printed_formula_is_read_back(case):
    formula = parsed(*case)
    copy = case[0](str(formula), SYMBOLS)
    assert all(evaluate(formula, point) in (None, evaluate(copy, point)) for point in GRID)


def test_a_formula_with_definitions_is_read_back():
    size = symbol("d0")
    for step in range(60):
        size = capped(maximum(size * 3 // 2 - symbol("where"), step) % 1009 + symbol("d0"))
    assert "; d2 = " in str(size)
    for point in {"d0": 5, "where": 2}, {"d0": 900, "where": 77}:
        assert evaluate(parse_dim(str(size)), point) == evaluate(size, point)
        assert evaluate(parse_condition(str(size > 800)), point) == evaluate(size > 800, point)


def test_a_short_definition_is_written_out():
    assert str(parse_condition("d1 <= 100 where d0 = h*w; d1 = d0 + 1")) == "h*w <= 99"


def test_a_product_of_many_bounded_sizes_is_read_back():
    symbols = {name: symbol(name, 0, 2**63 - 1) for name in "abcdef"}
    assert parse_dim("a*b*c*d*e*f", symbols) is prod(symbols.values())


def test_a_long_sum_prints_so_that_python_reads_it():
    long = total(symbol(f"s{i}") for i in range(3000))
    assert parse_dim(str(long)) is long


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a / 2 > 1", "written //"),
        ("a = 3", "written =="),
        ("d0 > 1 where d0 = a; d0 = b", "a new name"),
        ("d0 > 1 where d0 = a > 1", "a size is needed"),
        ("a + 1", "comparison is needed"),
        ("a // 0 > 1", "divides by zero"),
        ("a ** 99 > 1", "may appear"),
        ("a.real > 1", "may appear"),
        ("__import__('os') > 1", "may appear"),
        ("(" * 5000 + "a" + ")" * 5000, "expression|deeply"),
        ("a" * 200_000, "longer than"),
        ("9" * 100 + " * a > 1", "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_text_that_is_no_condition_gets_its_cause(text, cause):
    with pytest.raises(FormulaError, match=cause):
        parse_condition(text)

import pytest
from hypothesis import given, settings

from constraints import evaluate, parse_dim, symbol
from constraints.queries import summation
from tests.constraints.formulas import GRID, SYMBOLS, parsed, sizes

a, n = SYMBOLS["a"], symbol("n")


def assert_is_the_sum(found, term):
    for point in GRID[::11]:
        values = [evaluate(term, point | {"a": index}) for index in range(point["a"])]
        value = evaluate(found, point | {"n": point["a"]})
        if None not in values and (values or value is not None):
            assert value == sum(values)


@pytest.mark.parametrize(
    "text",
    [
        "b",
        "a*a*b + k*a",
        "a*a*a",
        "(a + 1)//2",
        "(a + b) % 3",
        "min(a, b)",
        "max(0, b - 2*a)",
        "min(4, b - 4*a)",
        "max(0, min(4, b - 4*a))",
        "max(0, min(2, k - 3*a))",
        "max(0, min(5, b - 2*a))",
        "3*max(0, min(k, b - k*a)) + 1",
        "b if a == 2 else 1",
        "7 if 2*a >= b else a",
    ],
)
def test_a_sum_has_a_closed_form(text):
    term = parse_dim(text, SYMBOLS)
    found = summation(term, a, n)
    assert a.atom not in found.symbols
    assert_is_the_sum(found, term)


@pytest.mark.parametrize("text", ["b//(a + 1)", "a//1000", "min(a*a, b)", "a*a*a*a*a*a"])
def test_a_sum_without_a_short_form_gives_none(text):
    assert summation(parse_dim(text, SYMBOLS), a, n) is None


@settings(max_examples=5 * settings().max_examples)
@given(sizes)
def test_any_closed_form_is_the_sum(text):
    term = parsed(parse_dim, text)
    if (found := summation(term, a, n)) is not None:
        assert_is_the_sum(found, term)

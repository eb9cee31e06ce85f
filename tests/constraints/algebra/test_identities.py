import operator
from itertools import product

import pytest

from constraints import (
    Printer,
    UndecidedError,
    broadcast,
    broadcastable,
    capped,
    ceildiv,
    divisible,
    eq,
    evaluate,
    maximum,
    minimum,
    parse_condition,
    parse_dim,
    select,
    symbol,
    truncdiv,
)
from tests.constraints.formulas import SYMBOLS, meaning

a, b, k = SYMBOLS.values()

NORMAL_FORMS = [
    ("(a + 4*b)//4", "b + a//4"),
    ("(a//2 + b)//3", "(a + 2*b)//6"),
    ("((a + 1)//2 + 2)//3", "(a + 5)//6"),
    ("(6*a + 5)//12", "a//2"),
    ("-k//3", "-((k + 2)//3)"),
    ("(a*b*24)//(b*24)", "a"),
    ("(a*b)//(4*b)", "a//4"),
    ("a//3 + (a + 1)//3 + (a + 2)//3", "a"),
    ("(a + a % 2)//2", "(a + 1)//2"),
    ("a - a//2", "(a + 1)//2"),
    ("a + (4 - a % 4) % 4", "4*((a + 3)//4)"),
    ("(a + 6*b) % 3", "a % 3"),
    ("(a + 1)//2 - a//2", "a % 2"),
    ("(a % 6) % 3", "a % 3"),
    ("(2*a) % 6", "2*(a % 3)"),
    ("min(a, b) + max(a, b)", "a + b"),
    ("min(a, max(a, b))", "a"),
    ("a - min(a, b)", "max(0, a - b)"),
    ("a - max(0, a - 255)", "min(255, a)"),
    ("max(max(a - 3, 0) - 5, 0)", "max(0, a - 8)"),
    ("min(min(a + 1, 255) + 1, 255)", "min(255, a + 2)"),
    ("max(a, 7)//2", "max(3, a//2)"),
    ("min(a//2, a)", "a//2"),
    ("broadcast(broadcast(a, b), a, 1)", "broadcast(a, b)"),
    ("broadcast(a, min(a, 512))", "a"),
    ("broadcast(a, 3)", "3"),
    ("k if k >= 0 else 0", "max(0, k)"),
    ("0 if a == 0 else a", "a"),
    ("(a - 3)//2 + 1", "(a - 1)//2"),
    ("((a - 3)//2 + 1)*((b - 3)//2 + 1)", "((a - 1)//2)*((b - 1)//2)"),
    ("3*(a + 1)*(b + 2)", "3*(a + 1)*(b + 2)"),
    ("-1//(2*a + 2)", "-1"),
]


@pytest.mark.parametrize(("text", "simplest"), NORMAL_FORMS)
def test_normal_forms(text, simplest):
    assert str(parse_dim(text, SYMBOLS)) == simplest
    assert parse_dim(simplest, SYMBOLS) == parse_dim(text, SYMBOLS)
    for point in product(range(14), range(5), range(-4, 5)):
        sizes = dict(zip("abk", point, strict=True))
        assert meaning(text)(sizes) in (None, meaning(simplest)(sizes))


@pytest.mark.parametrize(
    ("text", "simplest"),
    [
        ("a//4 >= 3", "a >= 12"),
        ("3*a >= 7", "a >= 3"),
        ("a*b == 1", "a == 1 and b == 1"),
        ("a*b >= 1", "a >= 1 and b >= 1"),
        ("a*b == a*k", "a == 0 or b == k"),
        ("min(a, b) == a", "a <= b"),
        ("(2*a) % 6 == 0", "a % 3 == 0"),
        ("16*((a + 15)//16) == a", "a % 16 == 0"),
        ("a//2 <= a", "True"),
        ("a % 4 < 4", "True"),
        ("a % 32 in {0, 31}", "a % 32 in {0, 31}"),
        ("1 <= a and a <= 512", "1 <= a <= 512"),
    ],
)
def test_conditions_in_normal_form(text, simplest):
    assert str(parse_condition(text, SYMBOLS)) == simplest


@pytest.mark.parametrize(
    ("formula", "look_alike", "sizes"),
    [
        (broadcast(a, b), maximum(a, b), {"a": 0, "b": 1}),
        (broadcast(a, a + b), a + b, {"a": 0, "b": 1}),
        (eq(a * b, a * k), eq(b, k), {"a": 0, "b": 1, "k": 2}),
        (select(eq(b, 0), a, minimum(a, b)), minimum(a, b), {"a": 3, "b": 0}),  # x[-b:]
        (truncdiv(k, 2), k // 2, {"k": -1}),
        (a // 2 // -3, a // -6, {"a": 1}),
        (3 * (a // 2), 3 * a // 2, {"a": 1}),
        ((a + b) // 2, a // 2 + b // 2, {"a": 1, "b": 1}),
        (divisible(a * b, 4), divisible(a, 4) | divisible(b, 4), {"a": 2, "b": 2}),
    ],
)
def test_false_identities_are_not_applied(formula, look_alike, sizes):
    assert evaluate(formula, sizes) != evaluate(look_alike, sizes)


def test_rounding_helpers_agree_with_arithmetic():
    for x, d in product(range(-7, 8), (-3, -1, 2, 4)):
        assert evaluate(truncdiv(k, d), {"k": x}) == truncdiv(x, d) == int(x / d)
        assert evaluate(ceildiv(k, d), {"k": x}) == -(-x // d)


def test_equal_multiples_are_all_that_broadcast():
    assert broadcastable(2 * a, 2 * b) == eq(a, b)


def test_an_undecided_condition_refuses_to_be_a_bool():
    with pytest.raises(UndecidedError, match="a >= 3"):
        bool(a > 2)


def test_a_formula_past_the_cap_is_named_and_still_exact():
    size, value = a, 5
    for step in range(1500):
        size = capped(maximum(size * 3 // 2 - b, step) % 1009 + a)
        value = max(value * 3 // 2 - 2, step) % 1009 + 5
    assert evaluate(size, {"a": 5, "b": 2}) == value
    printer = Printer(taken="ab")
    assert max(map(len, [printer.show(size), *printer.definitions.values()])) < 5000


def test_many_sizes_broadcast_exactly_when_those_that_are_not_1_are_equal():
    names = [f"s{i}" for i in range(7)]
    fits = broadcastable(*map(symbol, names))
    for sizes in product((0, 1, 3), repeat=7):
        assert evaluate(fits, dict(zip(names, sizes, strict=True))) == (len({*sizes} - {1}) <= 1)


def test_a_comparison_is_not_split_on_a_min_that_its_cases_would_still_hold():
    """Each rewriting would split it again, and the solver would double it on every round."""
    text = "a*min(b, p) + min(b, p) < b"
    assert str(parse_condition(text)) == text


@pytest.mark.parametrize(
    ("sign", "compare"),
    [("==", operator.eq), ("!=", operator.ne), (">=", operator.ge), ("<", operator.lt)],
)
def test_a_bound_on_a_share_of_a_constant_is_one_on_its_divisor(sign, compare):
    for total, share in product((1, 12, 49), range(14)):
        condition = parse_condition(f"{total}//(a*b) {sign} {share}")
        assert "//" not in str(condition)
        for x, y in product(range(1, 9), repeat=2):
            assert evaluate(condition, {"a": x, "b": y}) == compare(total // (x * y), share)


@pytest.mark.parametrize("text", ["2*((a - 8)//4)", "2*(a//4) - 1", "2*(a//4) + 2", "96 % (a*b)"])
def test_a_formula_prints_as_a_person_writes_it(text):
    assert str(parse_dim(text)) == text

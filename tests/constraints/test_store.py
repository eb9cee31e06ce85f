import subprocess
import sys
from itertools import pairwise, product

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from constraints import (
    ConstraintStore,
    ContradictionError,
    broadcast,
    eq,
    evaluate,
    parse_condition,
    parse_dim,
    symbol,
)
from tests.constraints.formulas import SYMBOLS, comparisons, conditions, meaning, parsed, sizes

BOX = [dict(zip("abk", p, strict=True)) for p in product(range(10), range(7), range(-4, 5))]


@pytest.mark.parametrize(
    ("facts", "question", "answer"),
    [
        (["a + b == 10", "a - b == 2"], "a == 6", True),
        (["2*a + 3*b == 12", "3*a + 2*b == 13"], "a == 3 and b == 2", True),
        (["2*a + 3*b + 5*c == 23", "4*a + 6*b + 3*c == 25"], "c == 3", True),
        (["6*a + 10*b == 15*c"], "c % 2 == 0", True),
        (["2*a + 3*b == 5*c", "4*a + 7*d == 10*c"], "7*d == 6*b", True),
        (["a > b", "b > c"], "a > c", True),
        (["a > b", "b > c"], "a > c + 2", None),
        (["a > b", "b > c"], "c >= a", False),
        (["a + b <= c", "b + c <= d", "a + d <= 2*b + 4", "2*a + c >= b + d"], "b <= 4", True),
        (["n*x == n*y"], "x == y", None),
        (["n*x == n*y", "n > 1"], "x == y", True),
        (["n*x == n*y", "n > m"], "x == y", True),
        (["n*x + x == n*y + y"], "x == y", True),
        (["x >= y"], "n*x >= n*y", True),
        (["h % 32 == 0"], "2*(h//2) == h", True),
        (["h % 4 == 0", "(h//4) % 3 == 0"], "h % 12 == 0", True),
        (["h % 4 == 1", "h % 6 == 3"], "h % 12 == 9", True),
        (["(a + b) % 2 == 0", "(b + c) % 2 == 0"], "(a + c) % 2 == 0", True),
        (["a == b or a == 1 or b == 1", "a > 1", "b > 1"], "a == b", True),
        (["a == b or a == 1 or b == 1"], "a == b", None),
        (["s >= 1", "s == p + s or s == 1 or p + s == 1"], "broadcast(s, p + s) == p + s", True),
        (["n > 1"], "n > 2", None),
        ([], "n >= 0", True),
    ],
)
def test_what_the_store_proves(facts, question, answer):
    assert ConstraintStore(facts).decide(question) is answer
    assert ConstraintStore(reversed(facts)).decide(question) is answer


def test_a_long_chain_of_inequalities():
    store = ConstraintStore(f"{x} > {y}" for x, y in pairwise(f"s{i}" for i in range(200)))
    assert store.is_greater("s0", "s199 + 198")


@given(st.integers(2, 5), st.randoms(use_true_random=False))
def test_any_linear_system_with_one_solution_is_solved(count, random):
    values = {f"x{i}": random.randint(0, 30) for i in range(count)}
    rows = [[random.randint(-9, 9) for _ in values] for _ in values]
    assume(sympy.Matrix(rows).det() != 0)
    store = ConstraintStore()
    for row in rows:
        left = " + ".join(f"{k}*{name}" for k, name in zip(row, values, strict=True))
        store.add_equal(left, sum(k * v for k, v in zip(row, values.values(), strict=True)))
    assert {name: store.simplify(name) for name in values} == values


def test_the_named_kinds_of_fact_and_sympy():
    a, b = sympy.symbols("a b")
    store = ConstraintStore([sympy.Eq(a + b, 10)])
    store.add_equal(a - b, 2)
    store.add_greater_than_one("n")
    store.add_divisible("h", 32)
    store.add_broadcastable("n", "m")
    assert store.is_equal("a", 6)
    assert store.is_greater_than_one("n") and not store.is_greater_than_one("m")
    assert store.is_divisible("h", 8) and not store.is_divisible("h", 64)
    assert store.is_broadcastable("m", "n") and not store.is_broadcastable("h", "n")
    assert ConstraintStore(store.to_sympy()).facts == store.facts


@pytest.mark.parametrize(
    ("facts", "size", "simplest"),
    [
        (["h % 32 == 0"], "16*((h + 15)//16)", "h"),
        (["h % 32 == 0"], "(h + 7)//8", "h//8"),
        (["h % 16 == 1"], "2*((h + 1)//2) - 1", "h"),
        (["s <= 512"], "min(s, 512)", "s"),
        (["n <= s"], "min(n, s)", "n"),
        (["total == past + seq"], "total - seq", "past"),
        (["a > 1"], "broadcast(a, b)", "a"),
    ],
)
def test_simplifying_under_facts(facts, size, simplest):
    assert str(ConstraintStore(facts).simplify(size)) == simplest


@pytest.mark.parametrize(
    ("facts", "solved"),
    [
        (["2*(h//2) == h", "2*(h//4) == h//2", "h//4 >= 1"], ["h >= 4", "h % 4 == 0"]),
        (["s == min(s, 512) or s == 1 or min(s, 512) == 1"], ["s <= 512"]),
        (["h % 8 == 0 or h <= 5"], ["h % 8 == 0 or (1 <= h <= 5)"]),
    ],
)
def test_the_solved_form_is_short(facts, solved):
    assert [str(line.condition) for line in ConstraintStore(facts).solved_form()] == solved


@pytest.mark.parametrize(
    "clash",
    [
        ["a == 3", "a == b", "b == 4"],
        ["h % 4 == 0", "h % 6 == 1"],
        ["b < a", "c < b", "a < c"],
        ["a == b or a == c", "b < a", "c < a"],
    ],
)
def test_a_contradiction_names_just_the_facts_that_clash(clash):
    store = ConstraintStore(["z > 1", "a <= 100", *clash, "h >= z"])
    assert set(store.conflict()) == set(map(parse_condition, clash))
    with pytest.raises(ContradictionError, match="cannot all hold"):
        store.decide("z > 0")


@settings(max_examples=5 * settings().max_examples)
@given(st.lists(conditions, min_size=1, max_size=3), comparisons, sizes)
def test_the_store_never_proves_what_a_search_refutes(texts, question, size):
    facts = [parsed(parse_condition, text) for text in texts]
    asked, dim = parsed(parse_condition, question), parsed(parse_dim, size)
    meanings = list(map(meaning, texts))
    points = [point for point in BOX if all(holds(point) for holds in meanings)]
    store = ConstraintStore(facts)
    if store.conflict():
        assert not points
        return
    answer, simpler = store.decide(asked), store.simplify(dim)
    assert answer is ConstraintStore(reversed(facts)).decide(asked)
    assert answer is None or (not answer) not in set(map(meaning(question), points))
    for point in points[::5]:
        assert meaning(size)(point) in (None, evaluate(simpler, point))
    for point in BOX[::7]:
        if None not in (truths := [holds(point) for holds in meanings]):
            assert all(truths) == all(evaluate(c, point) for c, _ in store.solved_form())


def test_a_signed_symbol_keeps_its_sign_when_named_in_text():
    assert ConstraintStore([SYMBOLS["k"] < 5]).decide("k >= 0") is None


def test_common_questions_need_no_sympy():
    code = (
        "import sys, constraints\n"
        "store = constraints.ConstraintStore(['a == b', 'h % 32 == 0', 'b <= 512'])\n"
        "assert store.is_equal('min(a, 512) + 2*(h//2)', 'b + h')\n"
        "assert not store.is_equal('a', 'h')\n"
        "store = constraints.ConstraintStore(['(h - 1)*(w - 1) == 9', '(a*b) % 2 == 0'])\n"
        "assert store.simplify('(3*a*b)//2 + 2*(h - 1)*(w - 1)') != 0\n"
        "assert not {'sympy', 'constraints.queries'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_long_chain_of_equalities_is_solved_to_its_end():
    sizes = [symbol(f"chained{number}") for number in range(100)]
    store = ConstraintStore(eq(sizes[n], broadcast(*sizes[:n])) for n in range(1, len(sizes)))
    assert {store.simplify(size) for size in sizes} == {sizes[0]}

"""The deeper reductions, held against brute force."""

from itertools import pairwise, product
from random import Random

import pytest

from constraints import (
    Condition,
    ConstraintStore,
    InconsistentError,
    Line,
    broadcast,
    broadcastable,
    eq,
    evaluate,
    maximum,
    minimum,
    ne,
    parse_condition,
    symbol,
)
from constraints.queries import (
    closest,
    greatest_values,
    minimal_facts,
    nearest,
    projected,
    reduced,
    unproved,
)

A, B, C = SYMBOLS = [symbol(name) for name in "abc"]
POINTS = [dict(zip("abc", point, strict=True)) for point in product(range(7), repeat=3)]
SEEDS = range(30)


def random_size(random):
    x, y = random.sample(SYMBOLS, 2)
    k = random.randint(1, 4)
    return random.choice([x, x, k - 1, x + y, x + k, x // 2, x % 3, minimum(x, k), maximum(x, y)])


def random_comparison(random, left=None):
    a, b = random_size(random) if left is None else left, random_size(random)
    return random.choice([eq(a, b), a >= b, a <= b, a < b, ne(a, b)])


def random_facts(random):
    facts = []
    for _ in range(random.randint(2, 5)):
        kind = random.randrange(4)
        if kind == 0:
            x, y = random.choice(SYMBOLS), random_size(random)
            facts += [broadcastable(x, y), random_comparison(random, broadcast(x, y))]
        elif kind == 1:
            facts += [broadcastable(A, B), broadcastable(broadcast(A, B), C)]
            facts.append(eq(broadcast(A, B, C), random.choice([A, broadcast(A, B)])))
        elif kind == 2:
            both = random_comparison(random) & random_comparison(random)
            facts.append(random_comparison(random) | random.choice([both, eq(A, 0)]))
        else:
            facts.append(random_comparison(random))
    return [fact for fact in facts if isinstance(fact, Condition)]


def lines(facts):
    return [Line(fact, fact) for fact in facts]


def solutions(facts):
    return [point for point in POINTS if all(evaluate(fact, point) for fact in facts)]


def reduced_texts(*texts):
    return {str(line.condition) for line in reduced(lines(map(parse_condition, texts)))}


@pytest.mark.parametrize("seed", SEEDS)
def test_reduced_lines_say_what_the_facts_say(seed):
    random = Random(seed)
    facts, given = random_facts(random), random_facts(random)[: seed % 2]
    try:
        found = reduced(lines(facts), given)
    except InconsistentError:
        assert not solutions(facts + given)
    else:
        assert solutions([line.condition for line in found] + given) == solutions(facts + given)
        assert {line.source for line in found} <= set(facts)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_projection_keeps_every_solution(seed):
    facts = random_facts(Random(seed))
    try:
        found = [line.condition for line in projected(lines(facts), [B.atom, C.atom][seed % 2 :])]
    except InconsistentError:
        assert not solutions(facts)
    else:
        assert not any(C.atom in fact.symbols for fact in found)
        assert solutions(facts + found) == solutions(facts)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_nearest_numbers_are_those_of_brute_force(seed):
    facts = random_facts(Random(seed)) + [size <= 6 for size in SYMBOLS]
    valid = solutions(facts)
    values = {point["a"] for point in valid}
    assert nearest(facts, A.atom, 3, 1) == min((v for v in values if v >= 3), default=None)
    assert nearest(facts, A.atom, 3, -1) == max((v for v in values if v <= 3), default=None)
    assert closest(facts, {size.atom: 0 for size in SYMBOLS}) == next(iter(valid), None)


def test_a_broadcast_chain_becomes_choices():
    chain = [broadcastable(A, B + C), eq(broadcast(A, B + C), B + C)]
    assert [line.condition for line in reduced(lines(chain))] == [eq(A, 1) | eq(A, B + C)]


def test_an_option_that_cannot_be_taken_goes():
    assert reduced_texts("a >= 1", "a == 0 or b <= c", "b <= c + 5") == {"a >= 1", "b <= c"}


def test_a_sum_is_stated_as_a_sum():
    assert reduced_texts("a == max(0, c - b)", "b < c") == {"c == a + b", "a >= 1"}


def test_bounds_pass_through_a_hidden_size():
    assert [line.condition for line in projected(lines([A <= C, C <= 2 * B]), [C.atom])] == [
        A <= 2 * B
    ]


def test_only_earlier_steps_prove_a_premise():
    assert unproved([([A >= 1], []), ([], [A >= 8])]) == [Line(A >= 1, A >= 1)]
    assert unproved([([], [A >= 8]), ([A >= 1], [])]) == []
    either = eq(A, B) | (C >= 1)
    assert unproved([([either], [eq(A, B)])]) == [Line(C >= 1, either)]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_solution_lies_above_a_greatest_value(seed):
    facts = random_facts(Random(seed)) + [size <= 6 for size in SYMBOLS]
    if valid := solutions(facts):
        found = greatest_values(ConstraintStore(facts), SYMBOLS)
        assert found == {size: max(point[str(size)] for point in valid) for size in SYMBOLS}


def test_many_easy_choices_do_not_use_up_the_budget():
    sizes = [symbol(f"d{i}") for i in range(600)]
    facts = [eq(a, b) for a, b in pairwise(sizes[:300])] + [size >= 3 for size in sizes[299:]]
    assert set(closest(facts, {size.atom: 0 for size in sizes}).values()) == {3}


def test_a_spent_budget_gives_no_numbers(monkeypatch):
    monkeypatch.setattr("constraints.queries.value_search._MAX_SEARCHES", 0)
    monkeypatch.setattr("constraints.queries.value_search._WORK_PER_SYMBOL", 0)
    facts = [eq(A * B, 35), A + B <= 12]
    assert closest(facts, {A.atom: 0, B.atom: 0}) is None
    assert nearest(facts, A.atom, 1, 1) is None


def test_a_line_goes_if_its_other_options_fix_the_size_that_it_divides_by(monkeypatch):
    monkeypatch.setattr(minimal_facts, "refutes", lambda *_: False)  # as if the budget were spent
    heads = "(a*((8*((b - 80)//640))//(a*((b - 80)//640))))"
    kept = [parse_condition("a >= 1"), parse_condition("b >= 720")]
    texts = [f"{heads}//2 == 4*a", f"{heads}//2 == 4*({heads}//8)", f"32*({heads}//8) % a == 0"]
    texts += ["32 % a == 0", f"{heads} % 2 == 0"]
    implied = [parse_condition(f"a >= 2 or {text}") for text in texts]
    assert {line.condition for line in reduced(lines(kept + implied))} == set(kept)


def test_a_line_goes_if_another_fixes_the_product_that_it_divides_by():
    areas = {f"((a//{k})*(b//{k}))": (224 // k) ** 2 for k in (4, 8, 16, 32)}
    kept = [parse_condition(f"{area} == {count}") for area, count in areas.items()]
    implied = [parse_condition(f"{64 * count} % {area} == 0") for area, count in areas.items()]
    assert {line.condition for line in reduced(lines(kept + implied))} <= set(kept)


@pytest.mark.parametrize(
    ("text", "is_split"),
    [
        ("a*b == 6*(a//2)*(b//3)", True),
        ("(a//2)*(b//2) == 9*((a + 4)//6)*((b + 4)//6)", True),
        ("a*b == 4*(a//2)*((b + 1)//2)", False),  # One side may make up for the other.
        ("a*b == 5*(a//2)*(b//2)", False),
    ],
)
def test_equal_products_are_split_where_no_factor_makes_up_for_another(text, is_split):
    facts = [parse_condition(text), A >= 3, B >= 3]
    found = [line.condition for line in reduced(lines(facts))]
    assert all(len(line.symbols) == 1 for line in found) == is_split
    for point in ({"a": a, "b": b} for a, b in product(range(26), repeat=2)):
        assert all(evaluate(c, point) for c in found) == all(evaluate(c, point) for c in facts)

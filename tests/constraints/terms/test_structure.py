from math import isqrt, prod

from hypothesis import given, settings
from hypothesis import strategies as st

from constraints import capped, evaluate, maximum, parse_condition, parse_dim
from symshape import decompose, fold
from tests.constraints.formulas import GRID, SYMBOLS, conditions, parsed, sizes

a, b, k = SYMBOLS.values()

# The kinds as the manual lists them.
MEANINGS = {
    "constant": lambda value: value,
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: prod(xs),
    "min": min,
    "max": max,
    "floordiv": lambda x, d: x // d if d else 12345,
    "isqrt": lambda x: isqrt(max(x, 0)),
    "broadcast": lambda *xs: next((x for x in xs if x != 1), 1),
    "select": lambda condition, x, y: x if condition else y,
    "ge": lambda x, y: x >= y,
    "eq": lambda x, y: x == y,
    "ne": lambda x, y: x != y,
    "and": lambda *xs: all(xs),
    "or": lambda *xs: any(xs),
}


def folded(formula, point):
    meanings = MEANINGS | {"symbol": point.get}
    return fold(formula, lambda kind, operands: meanings[kind](*operands))


@settings(max_examples=5 * settings().max_examples)
@given(st.tuples(st.just(parse_dim), sizes) | st.tuples(st.just(parse_condition), conditions))
def test_the_documented_kinds_give_a_formulas_value(case):
    formula = parsed(*case)
    assert all(evaluate(formula, point) in (None, folded(formula, point)) for point in GRID[::7])


def test_operands_are_formulas():
    assert decompose(3 * a * b) == ("mul", (3, a, b))
    assert decompose(a // 2 + 5) == ("add", (a // 2, 5))
    assert decompose(a) == ("symbol", ("a",))
    assert decompose(a >= 2) == ("ge", (a - 2, 0))


def test_a_deep_formula_with_shared_parts_is_folded():
    size, point = a, {"a": 5, "b": 2}
    for step in range(400):
        size = capped(maximum(size * 3 // 2 - b, step) % 1009 + a)
    assert folded(size, point) == evaluate(size, point)

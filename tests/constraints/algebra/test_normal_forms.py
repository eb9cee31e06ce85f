from hypothesis import given, settings

from constraints import (
    evaluate,
    interval,
    parse_condition,
    parse_dim,
)
from tests.constraints.formulas import GRID, conditions, meaning, parsed, sizes


def agree(text, formula):
    plain, printed = meaning(text), meaning(str(formula))
    for point in GRID:
        if (value := plain(point)) is not None:
            assert evaluate(formula, point) == value, (formula, point)
            # Python stops at the first undefined part of an `and`, whatever the others say.
            assert printed(point) == value or (printed(point) is None and formula.partial)
            yield value


@settings(max_examples=10 * settings().max_examples)
@given(sizes)
def test_a_simplified_size_equals_the_plain_one_and_keeps_to_its_interval(text):
    dim = parsed(parse_dim, text)
    lo, hi = interval(dim)
    assert all(lo <= value <= hi for value in agree(text, dim))


@settings(max_examples=10 * settings().max_examples)
@given(conditions)
def test_a_simplified_condition_equals_the_plain_one(text):
    assert set(agree(text, parsed(parse_condition, text))) <= {False, True}

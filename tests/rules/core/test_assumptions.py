"""What a rule may assume."""

import pytest

from constraints import UndecidedError, eq, symbol
from infer_rules import Context

n, m = symbol("n"), symbol("m")


@pytest.fixture
def ctx():
    return Context(lambda hint, slot: hint, version=1, result_count=1)


@pytest.mark.parametrize("condition", [eq(n, 0), n + m <= m, eq(n * m, 0)])
def test_no_rule_can_assume_an_empty_input(ctx, condition):
    with pytest.raises(UndecidedError, match="only if it is so"):
        ctx.assume(condition, "it is so")


@pytest.mark.parametrize("condition", [n >= 16000, n <= 509, eq(n, 2 * m), eq(n, 1)])
def test_what_an_op_asks_of_its_operands_may_be_assumed(ctx, condition):
    ctx.assume(condition, "it is so")
    assert [statement.condition for statement in ctx.statements] == [condition]


@pytest.mark.parametrize(
    ("limit", "granted"),
    [
        (n <= 4096, True),
        (n <= 4095, False),
        (4096 * n * m < 2**31, True),
        (n * m <= 50_000, False),
        ((n // 7) * (n // 7) * 49 <= 2**22, True),
        (n * n <= 50_000, False),
        (n + 10**6 * m < 2**31, False),
        (symbol("flag", 0, 1) * n <= 2**24, True),
    ],
)
def test_a_limit_is_granted_only_if_usual_sizes_meet_it(ctx, limit, granted):
    assert ctx.assume_limit(limit, "it fits") is granted
    assert len(ctx.statements) == granted

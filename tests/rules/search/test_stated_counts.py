"""GPU ops for which the program states a count that would otherwise depend on contents."""

from tests.rules.fused.declared import Case, against_declared, ints
from tests.rules.harness import agrees_with

test_declared = against_declared(
    {
        "restrict_nonzero": Case(dict(condition=ints(7, 2, dtype="bool"), total_true_num=3)),
        "int_bincount": Case(
            dict(x=ints(7, dtype="int64"), low=1, high=6, dtype=9),
            refused=[dict(high=1), dict(dtype=10)],
        ),
    }
)


def test_counts_have_the_type_that_is_asked_for():
    given = dict(x=ints(7, dtype="int64"), low=1, high=6, dtype=7)
    assert agrees_with(ints(5), "paddle.int_bincount", **given)

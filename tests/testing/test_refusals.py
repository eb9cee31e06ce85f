"""With `refusals`, the kit finds a missing or a needless requirement from valid examples alone."""

import numpy as np
import pytest
from hypothesis import strategies as st

from infer_rules import Tensor, onnx
from symshape.runtimes.results import Refusal, RefusalError
from symshape.testing import RuleError, fuzz_rule, shapes

pytestmark = pytest.mark.usefixtures("no_rules")

PRODUCTS = shapes(rank=3, sizes=(1, 3)).map(lambda s: {"a": np.ones(s[:2]), "b": np.ones(s[1:])})


def check_product(state_requirements, oracle=lambda a, b: a @ b, **options):
    @onnx("Product", "(Tensor a, Tensor b)", domain="my.ops")
    def rule(ctx, a, b):
        state_requirements(ctx, a.ranked(2), b.ranked(2))
        return Tensor((a.shape[0], b.shape[1]), a.dtype)

    return fuzz_rule(rule, oracle, PRODUCTS, refusals=True, **options)


def inner_sizes_agree(ctx, a, b):
    ctx.require_equal(a[1], b[0], "the inner sizes agree")


def test_a_right_rule_refuses_near_misses():
    assert check_product(inner_sizes_agree).refused >= 6


def test_a_missing_requirement_is_found():
    with pytest.raises(RuleError, match="no requirement catches a refusal"):
        check_product(lambda ctx, a, b: None)


def test_a_requirement_that_holds_only_for_numbers_is_found():
    def numbers_agree(ctx, a, b):
        if isinstance(a[1], int):
            inner_sizes_agree(ctx, a, b)

    with pytest.raises(RuleError, match="no requirement catches a refusal"):
        check_product(numbers_agree)


def test_a_needless_requirement_is_found():
    def too_strict(ctx, a, b):
        inner_sizes_agree(ctx, a, b)
        ctx.require(a[0] >= 1, "there is a row")

    with pytest.raises(RuleError, match="the rule refuses what the oracle accepts"):
        check_product(too_strict)


def test_a_near_miss_that_ran_only_by_chance_may_be_refused(monkeypatch):
    new_processes = []

    def restarted(oracle, example, anew=False):
        new_processes.extend([example] * anew)
        return True

    def product(a, b):
        if new_processes and not len(a):
            raise ValueError("there is no row")
        return a @ b

    def has_a_row(ctx, a, b):
        inner_sizes_agree(ctx, a, b)
        ctx.require(a[0] >= 1, "there is a row")

    monkeypatch.setattr("symshape.testing.fuzzing.restarted", restarted)
    check_product(has_a_row, product)
    assert len(new_processes) == 1


def test_an_excused_refusal_may_be_missed():
    summary = check_product(
        lambda ctx, a, b: None, excused=lambda x: len(x["b"]) != x["a"].shape[1]
    )
    assert summary.refused == 0


def test_a_crash_that_a_function_passes_on_may_be_missed():
    rule = onnx("First", "(Tensor x)", domain="my.ops")(lambda ctx, x: x.like())

    def check(*, crashed):
        def first(x):
            if not x.size:
                raise RefusalError(Refusal("it is empty", crashed))
            return x

        return fuzz_rule(rule, first, st.just({"x": np.ones(2)}), refusals=True)

    assert check(crashed=True).compared
    with pytest.raises(RuleError, match="no requirement catches a refusal"):
        check(crashed=False)


def test_a_refusal_of_contents_may_be_missed():
    def square_root(x):
        if (x < 0).any():
            raise ValueError("it is negative")
        return np.sqrt(x)

    rule = onnx("Root", "(Tensor x)", domain="my.ops")(lambda ctx, x: x.like())
    arguments = st.sampled_from([{"x": np.ones(2)}, {"x": -np.ones(2)}])
    summary = fuzz_rule(rule, square_root, arguments, refusals=True)
    assert 0 < summary.compared < summary.examples

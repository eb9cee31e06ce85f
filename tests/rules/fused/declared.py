"""Tests of rules against the shapes that Paddle declares for an op that no CPU can run."""

import os

import ml_dtypes
import numpy as np
import pytest

from infer_rules import TensorList
from infer_rules.core.registry import find_rule
from infer_rules.core.signature import Role
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes.results import Refusal
from symshape.testing import NOTHING
from symshape.testing.examples import example_of
from symshape.testing.near_misses import near_misses
from symshape.testing.symbolic_inputs import SIZES
from tests.rules.fused.cases import tensor
from tests.rules.harness import agrees_with, needs_paddle, objection, ones, refuses
from tests.rules.static_checks import checked_statically

_ZEROS = {"int": 0, "bool": False, "float": 0.0, "str": "", "DataType": "float32"}


def halves(*shape):
    return ones(*shape, dtype=ml_dtypes.bfloat16)


def bytes_of(*shape):
    return ones(*shape, dtype=ml_dtypes.float8_e4m3fn)


def ints(*shape, dtype="int32"):
    return ones(*shape, dtype=dtype)


class Case:
    """Valid arguments, changes that keep them valid, and changes that the rule must refuse.

    A tuple stands for a float32 operand of that shape. Required arguments that do not matter may be
    left out. `resized` names the results whose declared shape the kernel replaces, and `lists`
    gives the length of the results that are lists.
    """

    def __init__(self, valid, *variants, refused=(), resized=(), lists=lambda given: 0):
        self.valid, self.variants, self.refused = valid, variants, refused
        self.resized, self.lists = resized, lists


def against_declared(cases):
    """A test of each op. Paddle's shape check is also tried on the near misses of each example."""
    cases = {f"paddle.{name}": case for name, case in cases.items()}
    params = [pytest.param(name, _compare, id=name, marks=needs_paddle) for name in cases]
    params += [
        pytest.param(name, _refusals, id=f"{name}-refusals")
        for name in cases
        if cases[name].refused
    ]

    @checked_statically(*cases)
    @pytest.mark.parametrize(("name", "check"), params)
    def test(name, check):
        check(name, cases[name])

    return test


def _arrays(x):
    if isinstance(x, dict):
        return {name: _arrays(value) for name, value in x.items()}
    if isinstance(x, list):
        return [_arrays(item) for item in x]
    return ones(*x) if isinstance(x, tuple) else x


def completed(name, given):
    """The arguments as arrays, with a stand-in for each required one that is left out."""
    rest = {
        p.name: ([ones(1)] if p.is_list else ones(1))
        if p.role is Role.OPERAND
        else _ZEROS.get(p.type, [])
        for p in find_rule(name).info.params
        if p.required
    }
    return rest | _arrays(given)


def _refusals(name, case):
    for change in case.refused:
        refuses(name, completed(name, case.valid), **_arrays(change))


def _compare(name, case):
    examples = []
    for variant in {}, *case.variants:
        given = _arrays(case.valid | variant)
        valid = completed(name, given)
        declared = _declared(name, case, valid)
        assert not isinstance(declared, Refusal), declared.brief
        assert _agrees(name, case, valid, declared)
        examples.append(example_of(name, given))
    # The quick profile makes each change to one example, and the thorough one to all.
    is_quick = os.environ.get("SYMSHAPE_PROFILE") != "thorough"
    for group in [examples] if is_quick else [[example] for example in examples]:
        for miss in near_misses(group):
            _compare_near_miss(name, case, completed(name, miss.arguments))


def _compare_near_miss(name, case, arguments):
    """The rule may refuse more than the shape check does, since kernels have checks too."""
    declared = _declared(name, case, arguments)
    if not isinstance(declared, Refusal):
        if not objection(name, arguments, NOTHING):
            _agrees(name, case, arguments, declared)
    elif not declared.crashed:
        for hide in NOTHING, SIZES:
            assert objection(name, arguments, hide), declared.brief


def _declared(name, case, arguments):
    info = find_rule(name).info
    fields = [(p.name, p.type, arguments.get(p.name, p.default)) for p in info.params]
    counts = [case.lists(arguments) if r.type == "Tensor[]" else None for r in info.results]
    runner = "tests.rules.fused.legacy_runner:declared"
    return PADDLE.call(runner, name.removeprefix("paddle."), fields, counts)


def _agrees(name, case, arguments, declared):
    names = [result.name for result in find_rule(name).info.results]
    arrays = tuple(
        None if key in case.resized else _array(result)
        for key, result in zip(names, declared, strict=True)
    )
    return agrees_with(arrays, name, **arguments)


def _array(result):
    """None where Paddle declares no shape. Where it declares no type, the examples have float32."""
    if isinstance(result, list):
        items = [_array(item) for item in result]
        return items if items and all(item is not None for item in items) else None
    if result is None or min(result[0], default=0) < 0:
        return None
    return np.zeros(result[0], result[1] or "float32")


def stand_ins(name):
    """Symbolic operands for `inferred`, one for each that the op requires."""
    operands = find_rule(name).info.having(Role.OPERAND)
    one = tensor("1")
    return {p.name: TensorList([one]) if p.is_list else one for p in operands if p.required}

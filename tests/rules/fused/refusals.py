"""Tests of the requirements of ops that no runtime here can run."""

import numpy as np
import pytest

from infer_rules.core.registry import find_rule
from infer_rules.core.signature import Role
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes.results import Refusal
from symshape.testing import check_rule
from symshape.testing.examples import example_of
from symshape.testing.near_misses import near_misses
from symshape.testing.symbolic_inputs import SIZES
from tests.rules.fused.cases import WITHOUT_SCHEMA
from tests.rules.harness import needs_paddle, ones, refuses
from tests.rules.onnx_oracles import fits_schema
from tests.rules.static_checks import checked_statically

_ZEROS = {"int": 0, "bool": False, "float": 0.0, "double": 0.0, "Scalar": 0, "str": ""}


def refusals(cases, static=()):
    """A test of each op, from its valid arguments followed by changes that it must refuse.

    A tuple stands for a float32 operand of that shape. The ops in `static` are also held to the
    shape check that Paddle makes as it builds a program, which needs a CPU kernel or a stub of one.
    onnxruntime's own ops are held to their schemas.
    """
    params = [pytest.param(name, _specification, id=name) for name in cases]
    params += [
        pytest.param(name, _static_check, id=f"{name}-static", marks=needs_paddle)
        for name in static
    ]

    with_schema = [n for n in cases if n.startswith("com.microsoft.") and n not in WITHOUT_SCHEMA]
    params += [pytest.param(name, _schema_check, id=f"{name}-schema") for name in with_schema]

    @checked_statically(*static, *with_schema)
    @pytest.mark.parametrize(("name", "check"), params)
    def test(name, check):
        valid, *changes = map(_with_arrays, cases[name])
        check(name, _required_attributes(name) | valid, changes)

    return test


def _with_arrays(arguments):
    return {name: ones(*x) if isinstance(x, tuple) else x for name, x in arguments.items()}


def _required_attributes(name):
    attributes = find_rule(name).info.having(Role.ATTRIBUTE, Role.MUTABLE)
    return {p.name: _ZEROS[p.type] for p in attributes if p.required and p.type in _ZEROS}


def _specification(name, valid, changes):
    for change in changes:
        refuses(name, valid, **change)


def _schema_check(name, valid, changes):
    fits_schema(name, valid)


def _static_check(name, valid, changes):
    """The rule gives Paddle's shapes, and refuses each near miss that Paddle cannot build."""
    results = _built(name, valid)
    assert not isinstance(results, Refusal), results.brief
    arrays = tuple(result and np.zeros(*result) for result in results)
    assert check_rule(name, lambda **given: arrays, SIZES, **valid).compared
    for miss in near_misses([example_of(name, valid)]):
        if isinstance(_built(name, miss.arguments), Refusal):
            refuses(name, valid, **miss.arguments)


def _built(name, arguments):
    params = find_rule(name).info.params
    fields = [(p.name, p.type, arguments.get(p.name, p.default)) for p in params]
    runner = "tests.rules.fused.static_runner:run"
    return PADDLE.call(runner, name.removeprefix("paddle."), fields)

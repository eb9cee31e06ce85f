"""Oracles that run an op of the oneDNN dialect."""

import ml_dtypes  # noqa: F401  (it teaches NumPy the name bfloat16)
import numpy as np
import pytest

from infer_rules.core.registry import find_rule
from infer_rules.core.signature import Role
from symshape.formats.paddle.runtime import PADDLE
from symshape.formats.paddle.runtime.oracle import _request
from symshape.runtimes.results import Refusal, RefusalError
from symshape.testing.examples import example_of
from tests.rules.harness import calls_the_runtime, checks, needs_paddle

RUNNER = "tests.rules.onednn.runner"


def _array(seen):
    if not isinstance(seen, tuple):
        return seen and [_array(item) for item in seen]
    if seen.items is None:
        return np.zeros(seen.shape, seen.dtype)
    return np.array(seen.items, seen.dtype).reshape(seen.shape)


def arrays(reply):
    if isinstance(reply, Refusal):
        raise RefusalError(reply)
    return tuple(map(_array, reply))


def placed(name):
    """Run an op that has a namesake. The arguments that the namesake lacks are attributes."""
    plain = name.replace("onednn_op.", "paddle.")

    def onednn(**given):
        index = find_rule(plain).info.index
        example = example_of(plain, {key: given[key] for key in given if key in index})
        attributes = {key: given[key] for key in given if key not in index}
        return arrays(PADDLE.call(f"{RUNNER}:run_placed", *_request(example), attributes))

    return calls_the_runtime(onednn)


def written(name):
    """Run an op that only Paddle's passes make."""

    def onednn(**given):
        info = find_rule(name).info
        operands = [given.get(param.name) for param in info.having(Role.OPERAND)]
        attributes = {p.name: given.get(p.name, p.default) for p in info.having(Role.ATTRIBUTE)}
        request = name.removeprefix("onednn_op."), operands, attributes, len(info.results)
        return arrays(PADDLE.call(f"{RUNNER}:run_written", *request))

    return calls_the_runtime(onednn)


def has_empty_operand(arguments):
    """Most of oneDNN's kernels fail on an empty tensor, which no rule makes a requirement."""
    values = [
        x for value in arguments.values() for x in (value if type(value) is list else [value])
    ]
    return any(isinstance(x, np.ndarray) and not x.size for x in values)


def _is_excused(arguments):
    """Besides, a near miss may make an attribute senseless in a way that no pass does."""
    orders = [value for name, value in arguments.items() if name.startswith("fused_transpose")]
    return (
        has_empty_operand(arguments)
        or min(arguments.get("paddings", [0])) < 0
        or arguments.get("n", 1) % 2 == 0
        or np.min(arguments.get("axis", 0), initial=0) < 0 < np.ndim(arguments.get("axis"))
        or any(axis >= arguments["x"].ndim for axis in arguments.get("fused_squeeze2_axes", ()))
        or any(sorted(order) != list(range(len(order))) for order in orders)
    )


def checks_in_onednn(*names, run=written):
    """Like the harness's `checks`. Each op needs an oracle of its own, which knows its name."""

    def decorate(draw_arguments):
        tests = {}
        for name in [f"onednn_op.{name}" for name in names]:
            tests[name] = checks(name, oracle=run(name), excused=_is_excused)(draw_arguments)

        @needs_paddle
        @pytest.mark.parametrize("name", tests)
        def test(name):
            tests[name](name, find_rule(name))

        return test

    return decorate

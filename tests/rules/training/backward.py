"""Checking a gradient op where it really occurs: in the backward pass that Paddle builds."""

import json

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import Tensor, TensorList, Unknown, replaced
from infer_rules.core.call import NEWEST
from infer_rules.core.registry import find_rule
from infer_rules.core.signature import Role
from symshape import ShapeConstraintIRAnalysis
from symshape.formats.paddle.reader import read_paddle
from symshape.formats.paddle.runtime import PADDLE
from symshape.formats.paddle.runtime.oracle import _request
from symshape.runtimes.comparing import Comparison
from symshape.testing.examples import example_of
from tests.rules.backend import seeded_backend
from tests.rules.harness import STRATEGIES, Op
from tests.rules.training.bare_ops import described_input, saved_op, saved_program

_DRAWS_PER_RUN = 20  # many examples of a forward op are invalid, or hold integers


def drawn_calls(forward, runs):
    """Calls of a forward op, from the strategies of that op's own tests."""
    name, calls = f"paddle.{forward}", []
    strategies = [arguments_for(Op(name, NEWEST)) for arguments_for in STRATEGIES[name]]

    @settings(
        backend=seeded_backend(name), max_examples=runs * _DRAWS_PER_RUN, phases=[Phase.generate]
    )
    @given(st.one_of(strategies))
    def collect(arguments):
        calls.append(_request(example_of(name, arguments)))

    collect()
    return calls


def backward_run(call, order):
    return PADDLE.call("tests.rules.training.backward_runner:run", *call, order)


def compared_gradients(saved, observed):
    """Compare each gradient op of a program with a run, and give the names of those compared.

    The sizes of the inputs are numbers first, and then symbols.
    """
    program = read_paddle(saved, writable=False)
    truth = {f"%{number}": seen for number, seen in enumerate(observed, 1)}
    gradients = [op for op in program.ops if op.name.endswith("_grad")]
    compared = set()
    for is_hidden in (False, True) if gradients else ():
        analysis, comparison = ShapeConstraintIRAnalysis(program), Comparison({})
        for name, value in program.inputs.items():
            if is_hidden:
                sizes = [symbol(f"{name}_size{axis}") for axis in range(value.declared.rank)]
                analysis.set_shape_or_data(value, Tensor(sizes, value.declared.dtype))
            comparison.bind(analysis.get_shape_or_data(value), truth[value.name])
        for op in program.ops:
            if op not in gradients and _breaks_an_assumption(analysis, comparison, op):
                return set()
            for value in op.results:
                if op not in gradients:
                    _follow(analysis, comparison, value, truth.get(value.name))
                elif _is_compared(analysis, comparison, value, truth[value.name]):
                    compared.add(op.name)
        for op in gradients:
            for fact in analysis.facts_of(op):
                assert comparison.value(fact.condition), f"{op} states {fact.condition}"
    return compared


def _breaks_an_assumption(analysis, comparison, op):
    assumed = [fact for fact in analysis.facts_of(op) if fact.kind == "assumption"]
    return not all(comparison.value(fact.condition) for fact in assumed)


def _follow(analysis, comparison, value, seen):
    """Where a forward rule knows less than the run, the run's shape stands in."""
    inferred = analysis.get_shape_or_data(value)
    if seen is not None and not _is_known(inferred):
        analysis.set_shape_or_data(value, _as_value(seen))
    comparison.bind(inferred, seen)


def _is_compared(analysis, comparison, value, seen):
    inferred = analysis.get_shape_or_data(value)
    comparison.bind(inferred, seen)
    comparison.check(f"{value.name} of {value.defining_op}", inferred, seen)
    assert seen is None or _is_known(inferred), f"{value.defining_op}: {inferred.cause}"
    return seen is not None


def _is_known(value):
    items = value.items if isinstance(value, TensorList) else [value]
    return not any(isinstance(item, Unknown) for item in items)


def _as_value(seen):
    if isinstance(seen, list):
        return TensorList(map(_as_value, seen))
    return Tensor(seen.shape, seen.dtype) if seen else Unknown("the run did not write it")


def with_other_incoming(saved, observed, name):
    """The program and its feeds, once for each near miss of the gradient that comes into an op."""
    ops = json.loads(saved)["program"]["regions"][0]["blocks"][0]["ops"]
    place, op = next((i, op) for i, op in enumerate(ops) if op["#"] == f"1.{name}")
    inputs = [made for made in ops if made["#"] == "1.data"]
    feeds = {f"x{i}": _array(observed[made["O"][0]["%"] - 1]) for i, made in enumerate(inputs)}
    operands = find_rule(f"paddle.{name}").info.having(Role.OPERAND, Role.MUTABLE)
    position = next(i for i, param in enumerate(operands) if param.name.endswith("_grad"))
    incoming = observed[op["I"][position]["%"] - 1]
    op["I"][position]["%"] = number = len(observed) + 1
    for axis, size in enumerate(incoming.shape):
        for other in sorted({size + 1, max(size - 1, 0), 0} - {size}):
            wrong = np.ones(replaced(incoming.shape, axis, other), incoming.dtype)
            fed = saved_op("1.data", described_input("wrong", wrong), [], {number: wrong})
            yield saved_program([*ops[:place], fed, op]), feeds | {"wrong": wrong}


def _array(seen):
    return np.array(seen.items, seen.dtype).reshape(seen.shape)


def saved_run(saved, feeds):
    return PADDLE.call("tests.rules.training.backward_runner:run_saved", saved, feeds)

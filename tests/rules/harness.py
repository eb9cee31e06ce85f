"""Decorators that test rules against their runtimes, and note which rules have a test.

Each test demands exact sizes, and that the rule refuses the shapes that the runtime refuses. A test
that cannot have that says so with `exact=False` or `excused`, and a comment gives the reason.
SYMSHAPE_IMPRECISION=show prints the counts and what was let pass (add `-s`).
"""

import os
from functools import cache
from importlib import import_module
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st

from infer_rules import ModelError, ShapeError
from infer_rules.core.call import NEWEST, Call
from infer_rules.core.registry import all_rules, find_rule
from symshape.formats.onnx.runtime import oracle as onnx_oracle
from symshape.runtimes.comparing import Comparison
from symshape.runtimes.results import Refusal
from symshape.testing import EVERYTHING, NOTHING, RUNTIME, check_rule, default_arguments
from symshape.testing.examples import example_of
from symshape.testing.fuzzing import Demands, fuzzed
from symshape.testing.oracles import ask, fitted
from symshape.testing.symbolic_inputs import SIZES, hidden
from tests.rules.backend import seeded_backend

IMPRECISION = os.environ.get("SYMSHAPE_IMPRECISION")
MAX_SHOWN = 6

needs_paddle = pytest.mark.needs("paddle")
needs_torch = pytest.mark.needs("torch")

CHECKED = {}  # op name to the oracle of its test
DRAWN = {}  # op name to the strategy and the demands of its first test against the runtime
DOCUMENTED = set()
STRATEGIES = {}  # op name to the strategies of its tests, which the tests of gradients use again
RUNTIME_CALLERS = set()


class Op(NamedTuple):
    name: str
    version: int

    def __str__(self):
        return self.name if self.version == NEWEST else f"{self.name}-{self.version}"


@cache
def _rules_by_name():
    return {name: list(rules) for name, rules in groupby(all_rules(), attrgetter("name"))}


def _cases(names):
    """One case for each rule of these ops."""
    for name in names:
        found = _rules_by_name().get(name) or [find_rule(name)]
        for rule in found:
            marks = [] if rule and rule.info.variadic else [needs_paddle]
            marks = [needs_torch] if rule and rule.format == "torch" else marks
            yield pytest.param(name, rule, id=str(rule if len(found) > 1 else name), marks=marks)


def _test(names, arguments_for, oracle, demands):
    CHECKED.update(dict.fromkeys(names, oracle))
    for name in names if oracle is RUNTIME else ():
        DRAWN.setdefault(name, (arguments_for, demands))
    for name in names:
        STRATEGIES.setdefault(name, []).append(arguments_for)

    @pytest.mark.parametrize(("name", "rule"), list(_cases(names)))
    def test(name, rule):
        assert rule, f"{name} has no rule"
        versions = [rule.since or NEWEST]
        if rule.info.variadic and not callable(oracle):
            versions = onnx_oracle.versions(rule)
            assert not onnx_oracle.signature_faults(rule)
        ops = [Op(name, version) for version in reversed(versions)]
        examples = st.one_of(
            [arguments_for(op).map(lambda given, op=op: example_of(str(op), given)) for op in ops]
        )
        summary = fuzzed(name, examples, oracle, demands, seeded_backend(str(rule)))
        if IMPRECISION == "show":
            _show(rule, summary)

    return test


def _show(rule, summary):
    print(f"\n{rule}: compared {summary.compared} of {summary.examples}, {dict(summary.oracles)}")
    print(f"  refused {summary.refused}")
    by_cause = {line[-40:]: line for line in sorted(summary.imprecisions, key=len, reverse=True)}
    for line in sorted(by_cause.values(), key=len)[:MAX_SHOWN]:
        print(f"  {line}")


def checks(*names, oracle=RUNTIME, exact=True, unchecked=(), excused=None, share=1):
    """Turn `draw_arguments(draw, op)` into a test of each rule of these ops."""

    def decorate(draw_arguments):
        @st.composite
        def arguments_for(draw, op):
            return draw_arguments(draw, op)

        return _test(names, arguments_for, oracle, Demands(exact, unchecked, True, excused, share))

    return decorate


def checks_with_defaults(*names, exact=True, unchecked=(), excused=None, **fixed):
    """A test on arguments drawn from the signatures. `fixed` has values or strategies for some."""
    demands = Demands(exact, unchecked, True, excused)
    return _test(names, lambda op: default_arguments(str(op), **fixed), RUNTIME, demands)


def ones(*shape, dtype="float32"):
    return np.ones(shape, dtype)


def agrees(name, /, **arguments):
    """Check one example under each plain hiding. False if it was refused or not compared."""
    hidings = NOTHING, SIZES, EVERYTHING
    verdicts = [check_rule(name, RUNTIME, hide, **arguments) for hide in hidings]
    return any(verdict.compared for verdict in verdicts)


def agrees_with(results, name, /, **arguments):
    """Like `agrees`, with the results that the op's specification gives in place of a runtime."""
    verdicts = [
        check_rule(name, lambda **_: results, hide, **arguments) for hide in (NOTHING, SIZES)
    ]
    return all(verdict.compared for verdict in verdicts)


def refuses(name, valid, /, **change):
    """Assert that a rule takes the `valid` arguments, and refuses them after the change.

    It is for ops that no runtime here can run. Operands are arrays, and None leaves an argument
    out. The sizes reach the rule once as numbers and once as symbols.
    """
    for hide, form in (NOTHING, "numbers"), (SIZES, "symbols"):
        reason = objection(name, valid, hide)
        assert not reason, f"{name} refuses the valid arguments, as {form}: {reason}"
        assert objection(name, valid | change, hide), f"{name} takes {[*change]}, as {form}"


def refuses_at_run_time(name, /, **arguments):
    """Assert that the runtime refuses an example, and so does the rule with its integers hidden.

    The engine itself catches a negative constant. Only a requirement catches a symbol.
    """
    example = fitted(example_of(name, arguments), RUNTIME)
    reply = ask(RUNTIME, example)
    assert isinstance(reply, Refusal) and not reply.unsupported, reply
    assert objection(name, arguments, EVERYTHING), f"{name} takes them"


def objection(name, arguments, hide):
    """Why the rule refuses these arguments, or None if it takes them."""
    example = example_of(name, arguments)
    info, inputs = example.rule.info, hidden(example, hide)
    count = example.result_count or len(info.results)
    call = Call(example.name, inputs.attributes, count, example.version, example.rule)
    try:
        outcome = call.apply(info.operands(inputs.operands, inputs.attributes))
    except (ShapeError, ModelError) as error:
        return str(error)
    value = Comparison(inputs.values).value
    broken = [s.reason for s in outcome.statements if not s.assumed and not value(s.condition)]
    assert broken or not outcome.cause, outcome.cause
    return broken[0] if broken else None


def documented(*names):
    """Mark a plain test as the only check of ops that no runtime here can run."""
    DOCUMENTED.update(names)
    return lambda test: test


def checked_in_programs(*names):
    """Mark a test that runs these ops in their runtime as parts of whole programs."""
    CHECKED.update(dict.fromkeys(names, RUNTIME))
    return lambda test: test


def calls_the_runtime(oracle):
    """Mark a function that is an oracle as one that runs the real op, for docs/ops.md."""
    RUNTIME_CALLERS.add(oracle)
    return oracle


def import_all_tests():
    """Fill CHECKED and DOCUMENTED, whichever tests pytest has collected."""
    root = Path(__file__).parents[2]
    for path in sorted(root.glob("tests/**/test_*.py")):
        if path.match("rules/*/*") or "@checked_in_programs" in path.read_text("utf-8"):
            import_module(".".join(path.relative_to(root).with_suffix("").parts))

"""Checking a rule on one example."""

from __future__ import annotations

from collections.abc import Container
from typing import Any, NamedTuple

from infer_rules import ModelError, ShapeError, Unknown
from infer_rules.core.call import Call, Outcome
from symshape.runtimes.answers import Answer, Refusal
from symshape.testing.comparing import Comparison, RuleError
from symshape.testing.examples import Example, RuleLike, example_of
from symshape.testing.hiding import Hidden, Hiding, hidden
from symshape.testing.messages import brief, described, explained
from symshape.testing.oracles import Oracle, ask, fitted


class Verdict(NamedTuple):
    """How a rule fared on an example where it was not wrong."""

    compared: bool  # false if the oracle refused, an assumption failed, or nothing was inferred
    imprecision: str = ""


def check_rule(rule: RuleLike, oracle: Oracle, hide: Hiding, /, **arguments: Any) -> Verdict:
    """Hide some of the arguments behind symbols, infer, and compare with the oracle.

    `rule` is a registered function, or a name such as `paddle.relu` or `onnx.Relu-13`. The
    arguments go by the names in its signature, and may include `result_count`. A wrong answer
    raises RuleError.
    """
    example = fitted(example_of(rule, arguments), oracle)
    return judged(example, oracle, ask(oracle, example), hide)


def judged(
    example: Example,
    oracle: Oracle,
    reply: Answer | Refusal,
    hide: Hiding,
    unchecked: Container[str] = (),
) -> Verdict:
    inputs = hidden(example, hide)
    try:
        outcome = _inferred(example, inputs)
        if isinstance(reply, Refusal):
            return _after_refusal(example, inputs, outcome, reply)
        return _after_answer(example, inputs, outcome, reply, hide, unchecked)
    except RuleError as error:
        message = explained(str(error), example, oracle, reply, hide, inputs)
        raise RuleError(message) from error.__cause__


def _inferred(example: Example, inputs: Hidden) -> Outcome | ShapeError | ModelError:
    rule = example.rule
    call = Call(example.name, inputs.attributes, example.result_count, example.version, rule)
    taken = {*inputs.attributes, *(example.literals or ())}
    try:
        return call.apply(
            rule.info.operands(inputs.operands, taken), lambda hint, slot: f"new_{hint}_{slot}"
        )
    except (ShapeError, ModelError) as error:
        return error
    except Exception as error:
        raise RuleError(f"the rule raises {type(error).__name__}: {error}") from error


def _after_refusal(
    example: Example, inputs: Hidden, outcome: Outcome | Exception, refusal: Refusal
) -> Verdict:
    if isinstance(outcome, Exception) or outcome.cause or refusal.unsupported:
        return Verdict(False)
    comparison = Comparison(inputs.values)
    if any(comparison.value(statement.condition) in (0, None) for statement in outcome.statements):
        return Verdict(False)
    why = brief(refusal.message)
    return Verdict(False, f"no requirement catches a refusal: {described(example)}: {why}")


def _after_answer(
    example: Example,
    inputs: Hidden,
    outcome: Outcome | Exception,
    answer: Answer,
    hide: Hiding,
    unchecked: Container[str],
) -> Verdict:
    if isinstance(outcome, Exception):
        if answer.lax:
            return Verdict(False)
        raise RuleError(f"the rule refuses what {answer.oracle} accepts: {outcome}")
    names = [result.name for result in example.rule.info.results]
    if len(outcome.results) > len(names):
        names = [f"{names[-1]}{number}" for number in range(len(outcome.results))]
    results = [
        (name, inferred, actual)
        for name, inferred, actual in zip(names, outcome.results, answer.results, strict=False)
        if name not in unchecked
    ]
    comparison = Comparison(inputs.values)
    for _, inferred, actual in results:
        comparison.bind(inferred, actual)
    if any(s.assumed and comparison.value(s.condition) == 0 for s in outcome.statements):
        return Verdict(False)
    for statement in outcome.statements:
        condition, reason = statement.condition, statement.reason
        if not statement.assumed and not comparison.value(condition):
            if answer.lax:
                return Verdict(False)
            raise RuleError(
                f"the rule requires that {reason} ({condition}), and {answer.oracle} does not"
            )
    comparison.check_bounds(outcome.fresh)
    for name, inferred, actual in results:
        comparison.check(f"the result {name}", inferred, actual)
    compared = comparison.shapes_compared > 0
    causes = [r.cause for _, r, actual in results if isinstance(r, Unknown) and actual is not None]
    if causes and not hide.contents and not hide.seed:
        return Verdict(compared, f"a result is unknown: {described(example)}: {causes[0]}")
    if comparison.unbound and not hide.contents and not hide.seed:
        symbols = ", ".join(sorted(comparison.unbound))
        return Verdict(compared, f"a symbol stands alone nowhere: {described(example)}: {symbols}")
    return Verdict(compared)

"""Checking a rule on one example."""

from __future__ import annotations

from collections.abc import Container
from typing import Any, NamedTuple

from infer_rules import ModelError, ShapeError, Unknown
from infer_rules.core.call import Call, Outcome
from infer_rules.core.context import Fresh
from symshape.runtimes.comparing import Comparison, RuleError
from symshape.runtimes.oracle import Example
from symshape.runtimes.results import Answer, Refusal
from symshape.testing.examples import RuleLike, example_of
from symshape.testing.messages import described, explained
from symshape.testing.oracles import Oracle, ask, fitted
from symshape.testing.symbolic_inputs import Hiding, hidden
from symshape.testing.varied_contents import refilled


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
    trial = Trial(example, oracle, ask(oracle, example), hide)
    verdict = trial.verdict()
    if verdict.compared and not verdict.imprecision and not hide.contents:
        for fresh, varies in trial.fresh_sizes().items():
            if not varies:
                return Verdict(True, needless_symbol(example, fresh.reason))
    return verdict


def needless_symbol(example: Example, reason: str) -> str:
    return f"a needless fresh symbol: {described(example)}: no contents change {reason}"


class Trial:
    """A rule applied to one example under one hiding, beside the oracle's reply."""

    def __init__(
        self,
        example: Example,
        oracle: Oracle,
        reply: Answer | Refusal,
        hide: Hiding,
        unchecked: Container[str] = (),
    ) -> None:
        self._example, self._oracle, self._reply = example, oracle, reply
        self._hide, self._unchecked = hide, unchecked
        self._inputs = hidden(example, hide)
        self._comparison = Comparison(self._inputs.values)
        self._outcome = Outcome(())

    def verdict(self) -> Verdict:
        try:
            return self._verdict()
        except RuleError as error:
            message = explained(
                str(error), self._example, self._oracle, self._reply, self._hide, self._inputs
            )
            raise RuleError(message) from error.__cause__

    def _verdict(self) -> Verdict:
        reply = self._reply
        try:
            self._outcome = self._inferred()
        except (ShapeError, ModelError) as error:
            if crash := error.__cause__:  # a crash in a user's rule is no refusal
                raise RuleError(f"the rule raises {type(crash).__name__}: {crash}") from crash
            assumed: Any = error.assumed if isinstance(error, ShapeError) else ()
            in_a_corner = not all(self._comparison.value(stated.condition) for stated in assumed)
            if isinstance(reply, Refusal) or reply.lax or in_a_corner:
                return Verdict(False)
            raise RuleError(f"the rule refuses what {reply.oracle} accepts: {error}") from None
        except Exception as error:
            raise RuleError(f"the rule raises {type(error).__name__}: {error}") from error
        return self._refused(reply) if isinstance(reply, Refusal) else self._accepted(reply)

    def _inferred(self) -> Outcome:
        example, inputs = self._example, self._inputs
        rule = example.rule
        call = Call(example.name, inputs.attributes, example.result_count, example.version, rule)
        operands = rule.info.operands(
            inputs.operands, {*inputs.attributes, *(example.literals or ())}
        )
        return call.apply(operands, lambda hint, slot: f"new_{hint}_{slot}")

    def _imprecise(self, compared: bool, kind: str, detail: str) -> Verdict:
        return Verdict(compared, f"{kind}: {described(self._example)}: {detail}")

    def _refused(self, refusal: Refusal) -> Verdict:
        holds = [self._comparison.value(s.condition) for s in self._outcome.statements]
        if self._outcome.cause or refusal.unsupported or not all(holds):
            return Verdict(False)
        return self._imprecise(False, "no requirement catches a refusal", refusal.brief)

    def _accepted(self, answer: Answer) -> Verdict:
        outcome, comparison = self._outcome, self._comparison
        results = [
            (name, inferred, actual)
            for name, inferred, actual in zip(
                self._result_names(), outcome.results, answer.results, strict=False
            )
            if name not in self._unchecked and actual is not None
        ]
        for _, inferred, actual in results:
            comparison.bind(inferred, actual)
        if any(s.assumed and comparison.value(s.condition) == 0 for s in outcome.statements):
            return Verdict(False)
        for statement in outcome.statements:
            if not statement.assumed and not comparison.value(statement.condition):
                if answer.lax:
                    return Verdict(False)
                raise RuleError(
                    f"the rule requires that {statement.reason} ({statement.condition}),"
                    f" and {answer.oracle} does not"
                )
        comparison.check_bounds(outcome.fresh)
        for name, inferred, actual in results:
            comparison.check(f"the result {name}", inferred, actual)
        compared = comparison.shapes_compared > 0 or not outcome.results
        if self._hide.contents or self._hide.seed:  # hidden contents excuse what follows
            return Verdict(compared)
        if unknown := next((r for _, r, _ in results if isinstance(r, Unknown)), None):
            return self._imprecise(compared, "a result is unknown", unknown.cause)
        if comparison.unbound:
            symbols = ", ".join(sorted(comparison.unbound))
            return self._imprecise(compared, "a symbol stands alone in no result", symbols)
        return Verdict(compared)

    def _result_names(self) -> list[str]:
        names = [result.name for result in self._example.rule.info.results]
        count = len(self._outcome.results)
        return names if count <= len(names) else [f"{names[-1]}{n}" for n in range(count)]

    def fresh_sizes(self, settled: Container[str] = ()) -> dict[Fresh, bool]:
        """For each fresh size: whether other contents make the oracle change it.

        Call it after `verdict`. Those whose hint is in `settled` are not tried again.
        """
        sizes = self._sizes_in(self._reply)
        found = {
            str(fresh.symbol): fresh
            for fresh in self._outcome.fresh
            if str(fresh.symbol) in sizes and fresh.hint not in settled
        }
        if not found or self._example.rule.random:
            return {}
        varies = dict.fromkeys(found.values(), False)
        for other in refilled(self._example, self._inputs):
            again = self._sizes_in(ask(self._oracle, other))
            for name, fresh in found.items():
                varies[fresh] |= again.get(name, sizes[name]) != sizes[name]
            if all(varies.values()):
                break
        return varies

    def _sizes_in(self, reply: Answer | Refusal) -> dict[str, int]:
        comparison = Comparison({})
        if isinstance(reply, Answer):
            for inferred, actual in zip(self._outcome.results, reply.results, strict=False):
                comparison.bind(inferred, actual, contents=False)
        return comparison.values

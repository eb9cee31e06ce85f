"""Checking a rule on many drawn examples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from symshape.runtimes.answers import Answer, Refusal
from symshape.runtimes.comparing import RuleError
from symshape.testing import paddle_oracle
from symshape.testing.checks import Trial, needless_symbol
from symshape.testing.examples import Example, RuleLike, example_of, resolved
from symshape.testing.hiding import EVERYTHING, NOTHING, SIZES, Hiding, hidings
from symshape.testing.messages import described
from symshape.testing.oracles import RUNTIME, Oracle, ask, fitted, restarted
from symshape.testing.strategies import default_arguments

LEAST_COMPARED = 0.1  # the share of examples below which a check has tested nothing


@dataclass
class Summary:
    """What a run that found no fault has shown."""

    examples: int = 0
    compared: int = 0
    oracles: Counter[str] = field(default_factory=Counter)  # how many examples each one accepted
    imprecisions: list[str] = field(default_factory=list)


def fuzz_rule(
    rule: RuleLike,
    oracle: Oracle = RUNTIME,
    arguments: st.SearchStrategy[Mapping[str, Any]] | None = None,
    *,
    exact: bool = False,
    unchecked: Collection[str] = (),
) -> Summary:
    """Check a rule on drawn arguments, each hidden in several ways, under hypothesis's settings.

    It raises RuleError with the smallest wrong example, or if hardly any example was compared.
    With `exact`, imprecision is a fault too. `unchecked` names results that are scratch space.
    """
    drawn = default_arguments(rule, oracle) if arguments is None else arguments
    examples = drawn.map(lambda given: example_of(rule, given))
    return fuzzed(resolved(rule)[1], examples, oracle, exact=exact, unchecked=unchecked)


def fuzzed(
    name: str,
    examples: st.SearchStrategy[Example],
    oracle: Oracle,
    *,
    exact: bool = False,
    unchecked: Collection[str] = (),
    backend: str | None = None,
) -> Summary:
    run = _Run(oracle, exact, unchecked)

    @settings(
        backend=backend or settings().backend,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        phases=[phase for phase in settings().phases if phase is not Phase.explain],
    )
    @given(st.tuples(examples, hidings()).map(_Drawn))
    def check(drawn: _Drawn) -> None:
        run.check(*drawn)

    check()
    summary = run.summary
    if summary.compared < max(LEAST_COMPARED * summary.examples, 1):
        raise RuleError(
            f"{name}: the check tested nothing, as only {summary.compared} of {summary.examples}"
            " examples were accepted by the oracle and given a shape by the rule."
            + "".join(f"\n  {line}" for line in run.wasted[-3:])
        )
    for reason, example in run.steady.items():
        run.note(needless_symbol(example, reason))
    return summary


class _Drawn(tuple[Example, Hiding]):
    """An example that hypothesis prints in one line, since RuleError has the rest."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(described(self[0]))


class _Run:
    def __init__(self, oracle: Oracle, exact: bool, unchecked: Collection[str]) -> None:
        self.summary = Summary()
        self.wasted: list[str] = []
        self.steady: dict[str, Example] = {}  # fresh sizes, by reason, that nothing has changed yet
        self._varying: set[str] = set()
        self._oracle, self._exact, self._unchecked = oracle, exact, unchecked
        self._signature_is_checked = oracle is not RUNTIME

    def check(self, example: Example, drawn: Hiding) -> None:
        example = fitted(example, self._oracle)
        try:
            self._check(example, drawn)
        except RuleError:
            # A kernel that wrote out of bounds can spoil later answers. A fault must recur.
            if not restarted(self._oracle, example):
                raise
        else:
            return
        self._check(example, drawn)

    def note(self, imprecision: str) -> None:
        if self._exact:
            raise RuleError(imprecision)
        self.summary.imprecisions.append(imprecision)

    def _check(self, example: Example, drawn: Hiding) -> None:
        reply = ask(self._oracle, example)
        trials = [
            Trial(example, self._oracle, reply, hide, self._unchecked)
            for hide in dict.fromkeys([NOTHING, SIZES, EVERYTHING, drawn])
        ]
        if isinstance(reply, Answer):
            self._check_signature(example)
        verdicts = [trial.verdict() for trial in trials]
        # Hidden contents excuse much, so imprecision is judged where at most sizes are hidden.
        if imprecision := verdicts[0].imprecision or verdicts[1].imprecision:
            self.note(imprecision)
        if verdicts[1].compared:
            self._follow_fresh_sizes(example, trials[1])
        self._count(example, reply, any(verdict.compared for verdict in verdicts))

    def _follow_fresh_sizes(self, example: Example, trial: Trial) -> None:
        for reason, varies in trial.fresh_sizes(self._varying).items():
            self.steady.setdefault(reason, example)
            if varies:
                self._varying.add(reason)
                del self.steady[reason]

    def _count(self, example: Example, reply: Answer | Refusal, compared: bool) -> None:
        self.summary.examples += isinstance(reply, Answer) or not reply.unsupported
        self.summary.compared += compared
        if isinstance(reply, Answer):
            self.summary.oracles[reply.oracle] += 1
        if not compared:
            why = "no shape inferred" if isinstance(reply, Answer) else reply.brief
            self.wasted.append(f"{described(example)}: {why}")

    def _check_signature(self, example: Example) -> None:
        if self._signature_is_checked or example.rule.info.variadic:
            return
        faults = paddle_oracle.signature_faults(example)
        if faults:
            raise RuleError(f"{example.name}: the signature is wrong: {'; '.join(faults)}")
        self._signature_is_checked = faults is not None

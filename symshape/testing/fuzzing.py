"""Checking a rule on many drawn examples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from symshape.runtimes.comparing import RuleError
from symshape.runtimes.oracle import Example
from symshape.runtimes.results import Answer, Refusal
from symshape.testing.checks import Trial, needless_symbol
from symshape.testing.examples import RuleLike, example_of, resolved
from symshape.testing.messages import described
from symshape.testing.near_misses import near_misses
from symshape.testing.oracles import RUNTIME, Oracle, ask, fitted, restarted, signature_faults
from symshape.testing.strategies import default_arguments
from symshape.testing.symbolic_inputs import EVERYTHING, NOTHING, SIZES, Hiding, hidings
from symshape.testing.varied_contents import with_same_shapes

LEAST_COMPARED = 0.1  # the share of examples below which a check has tested nothing
_MAX_FAULTS = 4  # near misses in one message
_NEW_ADDRESSES = 2  # at this many more, a near miss that ran must run too

Excuse: TypeAlias = Callable[[Mapping[str, Any]], object]  # given an example's arguments


@dataclass
class Summary:
    """What a run that found no fault has shown."""

    examples: int = 0
    compared: int = 0
    refused: int = 0  # by the oracle and by the rule too, near misses included
    oracles: Counter[str] = field(default_factory=Counter)  # how many examples each one accepted
    imprecisions: list[str] = field(default_factory=list)


def fuzz_rule(
    rule: RuleLike,
    oracle: Oracle = RUNTIME,
    arguments: st.SearchStrategy[Mapping[str, Any]] | None = None,
    *,
    exact: bool = False,
    unchecked: Collection[str] = (),
    refusals: bool = False,
    excused: Excuse | None = None,
) -> Summary:
    """Check a rule on drawn arguments, each hidden in several ways, under hypothesis's settings.

    It raises RuleError with the smallest wrong example, or if hardly any example was compared.
    With `exact`, imprecision is a fault too. `unchecked` names results that are scratch space.
    With `refusals`, near misses are tried too, and the rule must refuse the shapes that the oracle
    refuses. `excused` picks the arguments on which the rule may be imprecise or accept too much.
    """
    drawn = default_arguments(rule, oracle) if arguments is None else arguments
    examples = drawn.map(lambda given: example_of(rule, given))
    return fuzzed(resolved(rule)[1], examples, oracle, Demands(exact, unchecked, refusals, excused))


class Demands(NamedTuple):
    """The options of `fuzz_rule`."""

    exact: bool = False
    unchecked: Collection[str] = ()
    refusals: bool = False
    excused: Excuse | None = None
    share: float = 1  # of the number of examples that hypothesis's settings give


def fuzzed(
    name: str,
    examples: st.SearchStrategy[Example],
    oracle: Oracle,
    demands: Demands,
    backend: str | None = None,
) -> Summary:
    run = _Run(oracle, demands)

    @settings(
        backend=backend or settings().backend,
        deadline=None,
        max_examples=round(demands.share * settings().max_examples),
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
    for reason, example in run.steady.values():
        run.note(example, needless_symbol(example, reason))
    if demands.refusals:
        run.check_near_misses()
    return summary


class _Drawn(tuple[Example, Hiding]):
    """An example that hypothesis prints in one line, since RuleError has the rest."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(described(self[0]))


class _Run:
    def __init__(self, oracle: Oracle, demands: Demands) -> None:
        self.summary = Summary()
        self.wasted: list[str] = []
        # The fresh sizes that nothing has changed yet, by hint: each one's reason, and an example.
        self.steady: dict[str, tuple[str, Example]] = {}
        self._varying: set[str] = set()
        self._valid: list[Example] = []
        self._oracle, self._demands = oracle, demands
        self._signature_is_checked = oracle is not RUNTIME

    def check(self, example: Example, drawn: Hiding) -> None:
        self._confirmed(partial(self._check, drawn=drawn), fitted(example, self._oracle))

    def check_near_misses(self) -> None:
        """Report several faults at once, since nothing shrinks these examples."""
        faults: list[str] = []
        for example in near_misses(self._valid):
            if self._is_excused(example):
                continue
            try:
                self._confirmed(self._check_near_miss, example)
            except RuleError as error:
                if self._runs_by_chance(example):
                    continue
                faults.append("\n".join(str(error).split("\n")[: 2 if faults else None]))
                if len(faults) == _MAX_FAULTS:
                    break
        if faults:
            raise RuleError("\n\n".join(faults))

    def _confirmed(self, check: Callable[[Example], None], example: Example) -> None:
        try:
            check(example)
        except RuleError:
            # A kernel that wrote out of bounds can spoil later answers. A fault must recur.
            if not restarted(self._oracle, example):
                raise
        else:
            return
        check(example)

    def _runs_by_chance(self, example: Example) -> bool:
        """A kernel that reads stray memory takes a bad example only at some addresses."""
        return isinstance(ask(self._oracle, example), Answer) and any(
            restarted(self._oracle, example, anew=True)
            and isinstance(ask(self._oracle, example), Refusal)
            for _ in range(_NEW_ADDRESSES)
        )

    def _is_excused(self, example: Example) -> bool:
        return bool(self._demands.excused and self._demands.excused(example.arguments))

    def note(self, example: Example, imprecision: str) -> None:
        if self._demands.exact and not self._is_excused(example):
            raise RuleError(imprecision)
        self.summary.imprecisions.append(imprecision)

    def _check(self, example: Example, drawn: Hiding) -> None:
        reply = ask(self._oracle, example)
        trials = self._trials(example, reply, NOTHING, SIZES, EVERYTHING, drawn)
        if isinstance(reply, Answer):
            self._check_signature(example)
        verdicts = [trial.verdict() for trial in trials]
        # Hidden contents excuse much, so imprecision is judged where at most sizes are hidden.
        imprecision = verdicts[0].imprecision or verdicts[1].imprecision
        if isinstance(reply, Refusal) and self._demands.refusals:
            self._judge_refusal(example, reply, imprecision)
        elif imprecision and not (isinstance(reply, Refusal) and reply.crashed):
            self.note(example, imprecision)
        if verdicts[1].compared:
            self._follow_fresh_sizes(example, trials[1])
        self._count(example, reply, any(verdict.compared for verdict in verdicts))

    def _trials(self, example: Example, reply: Answer | Refusal, *hidings: Hiding) -> list[Trial]:
        unchecked = self._demands.unchecked
        return [Trial(example, self._oracle, reply, h, unchecked) for h in dict.fromkeys(hidings)]

    def _check_near_miss(self, example: Example) -> None:
        reply = ask(self._oracle, example)
        plain, hidden = (trial.verdict() for trial in self._trials(example, reply, NOTHING, SIZES))
        if isinstance(reply, Refusal):
            self._judge_refusal(example, reply, plain.imprecision or hidden.imprecision)

    def _judge_refusal(self, example: Example, refusal: Refusal, missed: str) -> None:
        """A rule may miss a refusal that is for contents or element types, or that is a crash.

        A kernel that reads out of bounds crashes on one run and not on the next.
        """
        if not missed:
            self.summary.refused += not refusal.unsupported
        elif not refusal.crashed and not self._is_excused(example):
            for other, is_retyped in with_same_shapes(example):
                reply = ask(self._oracle, other)
                # Another type may bring in a stand-in, which proves nothing about the kernel.
                if isinstance(reply, Answer) and not (reply.lax and is_retyped):
                    return
            raise RuleError(missed)

    def _follow_fresh_sizes(self, example: Example, trial: Trial) -> None:
        for fresh, varies in trial.fresh_sizes(self._varying).items():
            if varies:
                self._varying.add(fresh.hint)
                self.steady.pop(fresh.hint, None)
            elif fresh.hint not in self._varying:
                self.steady.setdefault(fresh.hint, (fresh.reason, example))

    def _count(self, example: Example, reply: Answer | Refusal, compared: bool) -> None:
        self.summary.examples += isinstance(reply, Answer) or not reply.unsupported
        self.summary.compared += compared
        if isinstance(reply, Answer):
            self.summary.oracles[reply.oracle] += 1
        if compared:
            self._valid.append(example)
        else:
            why = "no shape inferred" if isinstance(reply, Answer) else reply.brief
            self.wasted.append(f"{described(example)}: {why}")

    def _check_signature(self, example: Example) -> None:
        if self._signature_is_checked:
            return
        faults = signature_faults(example)
        if faults:
            raise RuleError(f"{example.name}: the signature is wrong: {'; '.join(faults)}")
        self._signature_is_checked = faults is not None

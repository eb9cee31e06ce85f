"""Applying a rule once for each rank that its operands may have.

A case in which the rule fails is ruled out by a requirement. That is how a convolution settles the
rank of a squeeze before it, however many ops that take any rank lie between the two.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias, cast

from constraints import Cond, Condition, any_of, implies, negate
from infer_rules.core.alternatives import (
    MAX_CASES,
    Alternatives,
    Case,
    ContentsByCase,
    WithCases,
    one_of,
    shorter,
    store_given,
    without_cases,
)
from infer_rules.core.call import Call, Namer, Operands, Outcome, _plain_name
from infer_rules.core.context import Fresh, Statement
from infer_rules.core.errors import ModelError, ShapeError, SymshapeError
from infer_rules.core.traits import Trait
from infer_rules.core.values import ShapeOrData, Tensor, TensorList, Unknown

Apply: TypeAlias = Callable[[Operands, Namer], Outcome]
_Choice: TypeAlias = Mapping[ShapeOrData | None, ShapeOrData]  # the case that each operand is in

_HOLDERS = frozenset({Alternatives, ContentsByCase, TensorList})


class _Failure(NamedTuple):
    when: Cond
    error: SymshapeError


def applied(
    call: Call, operands: Operands, name: Namer = _plain_name, exact: bool = False
) -> Outcome:
    """`call.apply`, for operands that may be `Alternatives`."""
    if _HOLDERS.isdisjoint(map(type, operands)) or not (varying := _alternatives_in(operands)):
        return call.apply(operands, name, exact=exact)
    if call.rule is None or all(param.type == "Value[]" for param in call.rule.info.params):
        return call.apply(operands, name, exact=exact)  # It never looks into its operands.
    joined = operands[0].items if isinstance(operands[0], TensorList) else operands
    alike = joined if Trait.EQUAL_RANKS in call.traits else ()
    return _by_cases(partial(call.apply, exact=exact), operands, varying, alike, name)


def _alternatives_in(operands: Operands) -> list[WithCases]:
    parts = [p for x in operands for p in (x.items if isinstance(x, TensorList) else (x,))]
    return list(dict.fromkeys([part for part in parts if isinstance(part, WithCases)]))


def _by_cases(
    apply: Apply, operands: Operands, varying: Sequence[WithCases], alike: Operands, name: Namer
) -> Outcome:
    """The operands in `alike` must have one rank."""
    causes = (x.cause for x in varying if isinstance(x, Alternatives))
    cause = next(causes, "the rank depends on the length of a shape")
    choices = _choices(varying, alike) or _choices(varying, ())
    if not choices:
        return apply([x and without_cases(x) for x in operands], name)._replace(cause=cause)
    failures: list[_Failure] = []
    if sum(x in alike for x in varying) > 1:
        mixed = negate(any_of(when for when, _ in choices))
        failures.append(_Failure(mixed, ShapeError("its operands differ in rank")))
    cases = {when: [x and _chosen(x, choice) for x in operands] for when, choice in choices}
    widest = max(4, *[len(x.cases) for x in varying])
    return in_each_case(apply, cases, name, cause, "rank of its operands", widest, failures)


def in_each_case(
    apply: Apply,
    cases: Mapping[Cond, Operands],
    name: Namer,
    cause: str,
    varied: str,
    widest: int = 4,
    failed: Sequence[_Failure] = (),
) -> Outcome:
    """One outcome from the operands of several cases, of which exactly one occurs in a run.

    `varied` is what tells the cases apart, for messages. `cause` explains a rank that differs.
    """
    outcomes: dict[Cond, Outcome] = {}
    fresh: dict[str, Fresh] = {}
    failures = list(failed)
    for when, chosen in cases.items():
        try:
            outcomes[when] = _under(when, _sharing_symbols(apply, chosen, name, fresh))
        except (ShapeError, ModelError) as error:
            failures.append(_Failure(when, error))
        else:
            fresh |= {str(each.symbol): each for each in outcomes[when].fresh}
    if not outcomes:
        raise _no_case_fits(failures, varied)
    columns = zip(*[outcome.results for outcome in outcomes.values()], strict=True)
    return Outcome(
        tuple([one_of(map(Case, outcomes, column), cause, widest) for column in columns]),
        (*_ruled_out(failures, outcomes, varied), *_statements(outcomes)),
        tuple([each._replace(tally=None) for each in fresh.values()]),  # It fits one case only.
        all(outcome.copies for outcome in outcomes.values()),
        next((outcome.cause for outcome in outcomes.values() if outcome.cause), ""),
    )


def _choices(varying: Sequence[WithCases], alike: Operands) -> list[tuple[Cond, _Choice]]:
    """Each way to pick a case of every operand that can occur, or none if there are too many."""
    choices: list[tuple[Cond, _Choice]] = [(True, {})]
    for x in varying:
        choices = [
            (both, {**choice, x: case.value})
            for when, choice in choices
            for case in x.cases
            if x not in alike or _has_rank_of(case.value, map(choice.get, alike))
            if store_given(both := when & case.when)
        ]
        if len(choices) > 2 * MAX_CASES:
            return []
    return choices


def _has_rank_of(x: ShapeOrData, others: Iterable[ShapeOrData | None]) -> bool:
    ranks = {each.rank for each in (x, *others) if isinstance(each, Tensor)}
    return len(ranks) <= 1


def _chosen(x: ShapeOrData, choice: _Choice) -> ShapeOrData:
    if isinstance(x, TensorList):
        return TensorList([choice.get(item, item) for item in x.items])
    return choice.get(x, x)


def _sharing_symbols(
    apply: Apply, operands: Operands, name: Namer, earlier: Mapping[str, Fresh]
) -> Outcome:
    """Only one case occurs in a run, so cases share the fresh symbols that they define alike."""
    outcome = apply(operands, name)
    if all(earlier.get(str(each.symbol), each).symbol is each.symbol for each in outcome.fresh):
        return outcome
    return apply(operands, lambda hint, slot: name(f"{hint}_case{len(earlier)}", slot))


def _under(when: Cond, outcome: Outcome) -> Outcome:
    """Hold what the rule states against the condition of its case."""
    store = store_given(when)
    assert store is not None
    refuted = [s for s in outcome.statements if store.simplify_condition(s.condition) is False]
    if denied := next((s for s in refuted if s.assumed), None):
        cause = f"a formula holds only if {denied.reason}"
        dtypes = [x.dtype if isinstance(x, Tensor) else None for x in outcome.results]
        return Outcome(tuple([Unknown(cause, dtype) for dtype in dtypes]), cause=cause)
    if refuted:
        error = ShapeError(f"it requires that {refuted[0].reason}")
        if not outcome.fresh:
            error.assumed = tuple([s for s in outcome.statements if s.assumed])
        raise error
    return outcome


def _no_case_fits(failures: Sequence[_Failure], varied: str) -> SymshapeError:
    first = failures[0].error
    if all(str(failure.error) == str(first) for failure in failures):
        error = type(first)(str(first))
    else:
        faults = [f"if {when}, {error}" for when, error in failures[:2]]
        error = ShapeError("; ".join([f"no {varied} fits", *faults]))
    if isinstance(error, ShapeError):
        error.assumed = tuple(_assumed_by(failures))
    return error


def _ruled_out(
    failures: Sequence[_Failure], fitting: Iterable[Cond], varied: str
) -> list[Statement]:
    """The requirement that no failing case occurs, and what that verdict assumes."""
    if not failures:
        return []
    assumed = _assumed_by(failures)
    left = list(fitting)
    none_fails = negate(any_of(failure.when for failure in failures))
    fits = left[0] if len(left) == 1 else shorter(any_of(left), none_fails)
    if not isinstance(fits, Condition):
        return assumed
    reason = f"the {varied} fits (otherwise {failures[-1].error})"
    return [Statement(fits, reason, is_unconditional=not assumed), *assumed]


def _assumed_by(failures: Sequence[_Failure]) -> list[Statement]:
    return [
        statement
        for when, error in failures
        if isinstance(error, ShapeError)
        for statement in _only_if(when, cast(Sequence[Statement], error.assumed))
    ]


def _statements(outcomes: Mapping[Cond, Outcome]) -> list[Statement]:
    """What a case states holds only where it occurs, unless every case states it."""
    stated = [outcome.statements for outcome in outcomes.values()]
    keys = [{(s.condition, s.assumed) for s in statements} for statements in stated]
    shared = set.intersection(*keys)
    found = [s for s in stated[0] if (s.condition, s.assumed) in shared]
    for when, statements in zip(outcomes, stated, strict=True):
        found += _only_if(when, [s for s in statements if (s.condition, s.assumed) not in shared])
    return found


def _only_if(when: Cond, statements: Iterable[Statement]) -> list[Statement]:
    store = store_given(when)
    assert store is not None
    open_ = [s for s in statements if store.simplify_condition(s.condition) is not True]
    guarded = [(s, implies(when, s.condition)) for s in open_]
    return [s._replace(condition=c) for s, c in guarded if isinstance(c, Condition)]

"""An exporter's many guards as the few lines that a person would write."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import (
    NE,
    OR,
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    InconsistentError,
    any_of,
    eq,
    evaluate,
    ne,
)
from symshape.analysis.facts import Fact
from symshape.contracts.reduction import reduce_facts

_MAX_REMAINDERS = 32


def few_lines(guards: Sequence[Cond], given: Sequence[Cond], names: Sequence[str]) -> list[Cond]:
    """They say what the guards say wherever `given` holds, in the order of the symbols' names."""
    places = {name: place for place, name in enumerate(names)}
    if any(guard is False for guard in guards):
        return [False]
    try:
        reduced = reduce_facts(_facts(guards), _facts(given), lambda name: (0, places.get(name, 0)))
        lines = [_without_narrow_options(fact.condition, given) for fact in reduced]
    except (InconsistentError, ContradictionError):
        return list(dict.fromkeys(guards))
    return _with_sets_of_remainders(lines)


def _facts(conditions: Sequence[Cond]) -> list[Fact]:
    return [Fact.declared(each) for each in conditions if isinstance(each, Condition)]


def _without_narrow_options(line: Condition, given: Sequence[Cond]) -> Condition:
    """A guard on strides leaves `n >= 2 or 1//n == 0`, of which the first option says it all."""
    if line.kind is not OR or len(line.symbols) > 1:
        return line
    store = ConstraintStore([*given, line])
    options = sorted(line.args, key=lambda option: option.weight)
    return next((option for option in options[:1] if store.decide(option)), line)


def _period(line: Condition) -> int | None:
    """The m of a line `n % m != k`."""
    if line.kind is not NE or len(line.symbols) != 1:
        return None
    (size,) = line.symbols
    period = max(abs(factor) for _, factor in line.args[0].terms)  # n % m is n - m*(n//m)
    remainders = range(period if period <= _MAX_REMAINDERS else 0)
    return period if any(line is ne(size.expr % period, k) for k in remainders) else None


def _with_sets_of_remainders(lines: Sequence[Condition]) -> list[Cond]:
    """Several remainders that one size must avoid become the set of those that it may have."""
    groups: dict[object, list[Condition]] = {}
    for line in lines:
        groups.setdefault((line.symbols, _period(line)) if _period(line) else line, []).append(line)
    found: list[Cond] = []
    for first, *others in groups.values():
        if others and (period := _period(first)):
            (size,) = first.symbols
            kept = [
                k
                for k in range(period)
                if all(evaluate(c, {size.name: k}) for c in (first, *others))
            ]
            found.append(any_of([eq(size.expr % period, k) for k in kept]))
        else:
            found.append(first)
    return found

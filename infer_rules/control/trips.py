"""How many trips a loop makes, from the condition that its body gives for going on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from constraints import (
    GE,
    NE,
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    conjuncts,
    implies,
    maximum,
    minimum,
    negate,
    select,
    substitute,
)
from infer_rules import Context
from infer_rules.control.escaping import mentions
from infer_rules.control.recurrences import MAX_UNROLLED, Recurrence


class Trips(NamedTuple):
    """Of a loop that is entered: the most trips that it makes, and whether it makes just those."""

    most: Dim | None
    exact: bool


class _Stop(NamedTuple):
    """Where `when` holds, a part of the condition ends the loop after `after` trips."""

    when: Cond
    after: Dim


def count_trips(
    ctx: Context,
    entered: Cond,
    limit: Dim | None,
    again: Cond | None,
    recurrence: Recurrence,
    forms: Mapping[str, Dim],
) -> Trips:
    if again is None:
        return Trips(limit, False)
    again = substitute(again, forms)
    if isinstance(again, bool):
        return Trips(limit, limit is not None) if again else Trips(1, True)
    found = [_stop(part, recurrence) for part in conjuncts(again)]
    stops = [stop for stop in found if stop is not None]
    exact = len(stops) == len(found)
    if not exact and (counted := _counted(again, recurrence)):
        stops, exact = [_Stop(True, counted)], True
    sure = [stop.after for stop in stops if stop.when is True] + ([] if limit is None else [limit])
    if sure:
        most = minimum(*sure)
        for when, after in stops:
            most = select(when, minimum(most, after), most)
    elif exact and len(stops) == 1 and stops[0].when is not False:
        ctx.require(implies(entered, stops[0].when), "the loop ends")
        most = stops[0].after
    else:
        return Trips(None, False)
    try:
        return Trips(ConstraintStore([entered]).simplify(most), exact)
    except ContradictionError:
        return Trips(most, exact)


def _stop(part: Condition, recurrence: Recurrence) -> _Stop | None:
    trip = recurrence.trip
    if mentions(part, {*recurrence.inner, *recurrence.starts}):
        return None
    if not mentions(part, {str(trip)}):
        return _Stop(negate(part), 1)
    if part.kind not in (GE, NE):
        return None
    room = recurrence.at(0)(part.args[0])
    stride = room - recurrence.at(1)(part.args[0])
    if part.args[0] != room - stride * trip:
        return None
    if part.kind is GE:
        return _Stop((stride >= 1) | (room < 0), maximum(room // maximum(stride, 1) + 2, 1))
    return _Stop(room * stride >= 0, room * stride + 1) if stride in (1, -1) else None


def _counted(again: Condition, recurrence: Recurrence) -> int | None:
    """Follow a loop on constants, such as a counter that doubles, to its end."""
    for trip, numbers in zip(range(MAX_UNROLLED), recurrence.unrolled(), strict=False):
        goes_on = recurrence.at(trip, numbers)(again)
        if goes_on is not True:
            return trip + 1 if goes_on is False else None
    return None

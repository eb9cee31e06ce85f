"""A loop in any dialect: its trip count, its final values, and what it requires."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from math import inf

from constraints import (
    EQ,
    GE,
    OR,
    Cond,
    Condition,
    Dim,
    DimExpr,
    Rewriter,
    all_of,
    conjuncts,
    eq,
    implies,
    interval,
    maximum,
    negate,
    select,
    substitute,
    weight_of,
)
from infer_rules import ShapeOrData, TensorArray, Unknown
from infer_rules.array.items import element_of, sizes_of
from infer_rules.control.carried import Carried
from infer_rules.control.collected import item_size
from infer_rules.control.escaping import Escape, mentions
from infer_rules.control.first_trip import FirstTrip
from infer_rules.control.flags import only_item, truth
from infer_rules.control.protocol import Infer, RegionContext, Run, Steps, completed
from infer_rules.control.recurrences import MAX_UNROLLED, Recurrence
from infer_rules.control.stacks import Stack
from infer_rules.control.trips import Trips, count_trips
from infer_rules.core.call import Rounds
from infer_rules.core.context import Statement
from infer_rules.core.values import ANY_SIZE, Maybe

Arguments = Callable[[Dim, list[ShapeOrData]], Sequence[ShapeOrData]]  # from the trip and values

_MAX_LISTED_TRIPS = 8


class Repetition:
    """The body gives whether to go on, then the carried values, then any that the loop stacks.

    `enters` is the condition before the first trip, or None if it depends on contents.
    """

    def __init__(
        self,
        ctx: RegionContext,
        initial: Sequence[ShapeOrData],
        enters: Cond | None,
        limit: Dim | None,
        arguments: Arguments,
    ) -> None:
        self.trip = ctx.inner("trip", "the number of trips that a loop has made so far")
        self.trips: Dim = 0
        self.emitted: Sequence[ShapeOrData] | None = None  # on any trip; None if there is none
        self.finals = list(initial)
        self._ctx, self._limit, self._arguments = ctx, limit, arguments
        self._entry_known = enters is not None
        self._entered = (enters is None or enters) & (limit is None or limit >= 1)
        self._carried = Carried(ctx, initial, self.trip)
        self._forms: dict[str, Dim] = {}
        self._inner: set[str] = set()  # the symbols that a trip makes
        self._last: Dim = 0  # the number of the last trip

    def solve(self) -> Steps[None]:
        ctx, carried = self._ctx, self._carried
        count = len(carried.initial)
        while True:
            trial = self._request(self._limit, trial=True)
            run = yield from self._run(trial)
            if run.results is None:
                return (yield from self._never_completes(run))
            self._inner |= run.made
            if not carried.loosen(run.results[1 : count + 1], run):
                break
        recurrence = Recurrence(self.trip, carried.starts, carried.steps, self._inner)
        self._forms = recurrence.closed_forms()
        premises = run.assumptions if self._forms else []
        again = truth(only_item(run.results[0]))
        trips = count_trips(ctx, self._entered, self._limit, again, recurrence, self._forms)
        final = self._request(trips.most, trial=False)
        sharper = (final.arguments, final.condition) != (trial.arguments, trial.condition)
        if not ctx.trial and (sharper or any(region.nests for region in ctx.regions)):
            # With the closed forms in place of free symbols, the body's answers are sharper.
            run = yield from self._run(final)
            if run.results is None:
                return (yield from self._never_completes(run))
            recurrence = self._sharpened(recurrence, run)
        self._count(trips)
        ctx.rounds = Rounds(self.trips, self.trip)
        self.emitted = [self._solved(value) for value in completed(run)[count + 1 :]]
        self.finals = self._finals(recurrence, completed(run)[1 : count + 1])
        # The closed forms rest on what the trial assumed, even if the last run did without it.
        repeated = {(statement.origin, statement.reason) for statement in run.assumptions}
        dropped = [each for each in premises if (each.origin, each.reason) not in repeated]
        for statement in *run.statements.values(), *dropped:
            self.on_every_trip(statement)
        return None

    def _run(self, request: Infer) -> Steps[Run]:
        """One trip. A loop whose body has another form overrides this."""
        return (yield request)

    def _request(self, most: Dim | None, *, trial: bool) -> Infer:
        values = [self._solved(value) for value in self._carried.values()]
        condition = self._entered & (most is None or self.trip < most)
        arguments, first = self._arguments(self.trip, values), FirstTrip(self.trip, self.on_trip(0))
        return Infer(0, arguments, condition, repeats=True, trial=trial, first_trip=first)

    def _solved(self, value: ShapeOrData) -> ShapeOrData:
        return value.mapped(Rewriter(self._forms)) if self._forms else value

    def _never_completes(self, run: Run) -> Steps[None]:
        self._ctx.rounds = Rounds(0)
        if run.error:
            if self._entered is True and self._entry_known:
                raise run.error
            for statement in run.assumptions:
                on_first = self.on_trip(0)(statement.condition)
                self._ctx.restate(statement, implies(self._entered, on_first))
            fault = str(run.error).partition("\n")[0]
            reason = f"a loop whose body cannot run is not entered ({fault})"
            self._ctx.require(not self._entry_known or negate(self._entered), reason)
        elif not self._ctx.trial:
            # What the body would give on a first trip still tells the types of stacked results.
            run = yield from self._run(self._request(0, trial=False))
        if run.unreached_results is not None:
            self.emitted = run.unreached_results[len(self.finals) + 1 :]
            self._inner |= run.made

    def _sharpened(self, recurrence: Recurrence, run: Run) -> Recurrence:
        self._inner |= run.made
        carried, solved = self._carried, Rewriter(self._forms)
        carried.note_steps(completed(run)[1 : len(self.finals) + 1], run)
        steps = {**recurrence.steps, **carried.steps}
        unsolved = {name: solved(step) for name, step in steps.items() if name not in self._forms}
        recurrence = Recurrence(self.trip, carried.starts, unsolved, self._inner)
        self._forms |= recurrence.closed_forms()
        return recurrence

    # ---- the trip count

    def _count(self, trips: Trips) -> None:
        ctx, entered, most = self._ctx, self._entered, trips.most
        if trips.exact and self._entry_known and most is not None:
            self.trips = maximum(most, 0) if entered == (most >= 1) else select(entered, most, 0)
            self._last = most - 1
            return
        least = int(entered is True and self._entry_known)
        self.trips = self._fresh_count(least, None if most is None else select(entered, most, 0))
        self._last, self._entered = self.trips - 1, self.trips >= 1
        reason = "a loop makes a trip if its condition holds at first"
        ctx.require(implies(self._entered, entered), reason)
        if self._entry_known:
            ctx.require(implies(entered, self._entered), reason)
        elif trips.exact and most is not None:
            ctx.require(implies(self._entered, eq(self.trips, most)), "a loop runs to its end")
        self._entry_known = True

    def _fresh_count(self, least: int, most: Dim | None) -> Dim:
        """The new symbol is a number that the results show: the count, or a size that it grows."""
        ctx, starts = self._ctx, self._carried.starts
        stacks = ctx.regions[0].result_count > len(self.finals) + 1
        if not stacks and self.trip not in self._forms.values() and least != most:
            places = sorted(self._carried.symbols.items(), key=lambda pair: "size" not in pair[0])
            for name in [str(made) for _, made in places if str(made) in self._forms]:
                start = starts[name]
                if self._forms[name] - start == self.trip:
                    reason = "what a loop that may stop early has grown a size to"
                    top = None if most is None else start + most
                    return ctx.fresh("grown", reason, start + least, top) - start
        return ctx.fresh("trips", "the number of trips of a loop that may stop early", least, most)

    # ---- the results

    def _finals(self, recurrence: Recurrence, last: Sequence[ShapeOrData]) -> list[ShapeOrData]:
        at_end = recurrence.at(self.trips)
        numbers = {name: self._final(form, at_end) for name, form in self._forms.items()}
        if isinstance(self.trips, int) and self.trips <= MAX_UNROLLED:
            numbers = {**next(islice(recurrence.unrolled(), self.trips, None)), **numbers}
        gains: dict[Dim, Dim] = {}  # numbers with one stride gain the same
        for own in self._carried.symbols.values():
            if (name := str(own)) in numbers:
                continue
            start, step = recurrence.starts[name], recurrence.steps.get(name)
            if step is None:
                numbers[name] = self._widened(own, start, None)
                continue
            if (stride := substitute(step, self._forms) - own) not in gains:
                gains[stride] = self._widened(own, start, stride) - start
            numbers[name] = start + gains[stride]
        numbers |= self._item_sizes()
        finals = [value.mapped(Rewriter(numbers)) for value in self._carried.values()]
        for i, pushed in enumerate(last):
            if isinstance(pushed, Stack):
                finals[i] = self.escape("a size that a loop saves")(self._solved(pushed))
        if self._entered is True and self._entry_known:
            # A value may start as a placeholder of another rank.
            escape = self.escape("a size on a loop's last trip")
            for i, value in enumerate(finals):
                if isinstance(value, Unknown | Maybe):
                    finals[i] = escape(self._solved(last[i]).mapped(recurrence.at(self._last)))
        return finals

    def _final(self, form: Dim, at_end: Rewriter) -> Dim:
        """The shorter of two spellings: in the count of trips, or by whether there is a trip."""
        after_last, at_start = self.on_trip(self._last + 1), self.on_trip(0)
        cases = select(self._entered, after_last(form), at_start(form))
        return min(at_end(form), cases, key=weight_of)

    def _widened(self, own: DimExpr, start: Dim, stride: Dim | None) -> Dim:
        """A fresh symbol for a final number, as bounded as its stride allows."""
        ctx = self._ctx
        least, most = (-inf, inf) if stride is None else interval(stride)
        if stride is not None:
            least = max(least, 0 if (stride >= 0) is True else -inf)
            most = min(most, 0 if (stride <= 0) is True else inf)
        lo = None if least == -inf else start + self.trips * int(least)
        hi = None if most == inf else start + self.trips * int(most)
        if own.lo == 0:
            lo = 0 if lo is None else maximum(lo, 0)
        made = ctx.fresh("final", "a number that a loop changes in no closed form", lo, hi)
        ctx.require(own.hi == inf or made <= 1, "a flag is 0 or 1")
        ctx.require(self._entered | eq(made, start), "a loop of no trips changes nothing")
        return made

    def _item_sizes(self) -> dict[str, Dim]:
        carried, solved = self._carried, Rewriter(self._forms)
        found: dict[str, Dim] = dict.fromkeys(carried.item_symbols, ANY_SIZE)
        for name, (place, axis, step) in carried.item_steps.items():
            array = carried.initial[place[0]] if isinstance(place[0], int) else None
            if isinstance(array, TensorArray) and len(place) == 1:
                first = (element := element_of(array)) and sizes_of(element)
                start = first[axis] if first else None
                length = self._forms.get(str(carried.symbols.get((*place, "length"))))
                inner = self._inner | carried.starts.keys()
                found[name] = item_size(name, start, solved(step), length, self.trip, inner)
        return found

    def escape(self, reason: str) -> Escape:
        return Escape(self._ctx, self._inner | self._carried.per_trip, reason)

    def on_trip(self, trip: Dim) -> Rewriter:
        """Rewrites a formula of the body for one trip."""
        return Rewriter({**(self._carried.starts if trip == 0 else {}), str(self.trip): trip})

    # ---- statements

    def on_every_trip(self, statement: Statement) -> None:
        """State it for the first and the last trip. For a linear bound that says everything."""
        ctx, entered = self._ctx, self._entered
        condition = substitute(statement.condition, self._forms)
        per_trip = self._inner | self._carried.per_trip
        trips: list[tuple[Cond, Dim]] = [(entered, 0)]
        covered = not mentions(condition, per_trip)
        if not covered and isinstance(condition, Condition):
            covered = not mentions(condition, per_trip - {str(self.trip)})
            if isinstance(self.trips, int) and self.trips <= _MAX_LISTED_TRIPS:
                trips = [(True, trip) for trip in range(self.trips)]
            elif _is_convex(condition, self.trip):
                trips = [(entered, trip) for trip in self._hardest(condition)]
            else:
                # Often only the first trip is special.
                later = self.on_trip(self.trip + 1)(condition)
                trips.append((entered & (self._last >= 1), 1))
                if mentions(later, {str(self.trip)}):
                    trips.append((entered, self._last))
                covered &= isinstance(later, bool) or _is_convex(later, self.trip)
        for guard, trip in trips:
            if not mentions(instance := self.on_trip(trip)(condition), per_trip):
                ctx.restate(statement, implies(guard, instance))
        if statement.assumed and not covered:
            # The formulas rest on all of it, so it is listed as it stands, for any trip.
            ctx.restate(statement, implies(all_of([entered, self.trip <= self._last]), condition))

    def _hardest(self, convex: Condition) -> list[Dim]:
        """The trips that settle a condition for all. For a bound that moves one way, one does."""
        if convex.kind is GE:
            slope = self.on_trip(self.trip + 1)(convex.args[0]) - convex.args[0]
            if isinstance(slope, int):
                return [0 if slope > 0 else self._last]
        return [0, self._last]


def _is_convex(condition: Condition, trip: DimExpr) -> bool:
    """Whether it holds on all the trips between two on which it holds."""
    names = {str(trip)}
    stack = list(conjuncts(condition))
    while stack:
        part = stack.pop()
        if not mentions(part, names):
            continue
        if part.kind is OR:
            moving = [arm for arm in part.args if mentions(arm, names)]
            if len(moving) > 1:
                return False
            stack += conjuncts(moving[0])
        elif part.kind not in (GE, EQ) or mentions(
            substitute(part.args[0], {str(trip): trip + 1}) - part.args[0], names
        ):
            return False
    return True

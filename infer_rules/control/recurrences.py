"""Closed forms for numbers that a loop carries.

A form is guessed from the first trips and proved by induction, or else known from the shape of
the step: a sum over the trips, or a stride between limits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from functools import cached_property
from itertools import count

from constraints import (
    MAX,
    MIN,
    Atom,
    ConstraintStore,
    Dim,
    DimExpr,
    Node,
    Rewriter,
    eq,
    evaluate,
    is_symbol,
    postorder,
    select,
    substitute,
    weight_of,
)
from infer_rules.control.escaping import mentions

MAX_UNROLLED = 64  # trips that are followed one by one, where there is no closed form
_MAX_WEIGHT = 60  # of a formula that is still followed
_SAMPLES = (0, 1, 2, 7, 3, 300, 5, 9000)


class Recurrence:
    """Numbers, by their symbols' names: what they are at first, and after the trip `trip`.

    The steps are formulas in these symbols, in `trip`, and in the `inner` symbols, which are new on
    each trip. A number whose step is not known has none.
    """

    def __init__(
        self, trip: DimExpr, starts: Mapping[str, Dim], steps: Mapping[str, Dim], inner: Set[str]
    ) -> None:
        self.trip, self.starts, self.steps, self.inner = trip, starts, steps, inner

    def at(self, trip: Dim, numbers: Mapping[str, Dim] | None = None) -> Rewriter:
        return Rewriter({**(numbers or {}), str(self.trip): trip})

    def unrolled(self) -> Iterator[Mapping[str, Dim]]:
        """The numbers before each trip in turn, as far as they are small formulas."""
        numbers, hidden = self.starts, {*self.inner, *self.starts}
        for trip in count():
            yield numbers
            after = self.at(trip, numbers)
            found = {name: after(step) for name, step in self.steps.items()}
            numbers = {k: n for k, n in found.items() if _is_small(n) and not mentions(n, hidden)}

    @cached_property
    def _early(self) -> dict[str, list[Dim]]:
        """The first three values of each number, or as many as are known."""
        rows = self.unrolled()
        first, second, third = next(rows), next(rows), next(rows)
        return {
            name: [first[name], second[name], *([third[name]] if name in third else [])]
            for name in second
        }

    def closed_forms(self) -> dict[str, Dim]:
        """For the numbers that have one, a formula for the value before the trip `trip`."""
        forms: dict[str, Dim] = {}
        steps = dict(self.steps)
        while steps and (proved := next(filter(None, self._attempts(steps)), None)):
            forms |= {name: self._from_start(name, later) for name, later in proved.items()}
            solved = Rewriter(forms)
            steps = {name: solved(step) for name, step in steps.items() if name not in forms}
        return forms

    def _attempts(self, steps: Mapping[str, Dim]) -> Iterator[dict[str, Dim]]:
        """Guesses of one kind stand or fall together, so that numbers may depend on each other."""
        trip, hidden = self.trip, {*self.inner, *self.starts}
        early = {name: self._early[name] for name in steps if name in self._early}
        for guess in _EXTRAPOLATIONS:
            rows = {
                name: guess(trip, values[0], values[1], values[-1])
                for name, values in early.items()
            }
            yield self._proved(rows, steps)
        before = self.at(trip - 1)
        yield self._proved(
            {k: before(s) for k, s in steps.items() if not mentions(s, hidden)}, steps
        )
        for name in early:
            for stride in _strides(name, steps[name], hidden | {str(trip)}):
                unclamped = self.starts[name] + (trip - 1) * stride
                later = self.at(trip - 1, {name: unclamped})(steps[name])
                if not mentions(later, hidden):
                    yield self._proved({name: later}, steps)
        yield self._sums(steps)
        yield self._clamped(steps)

    def _clamped(self, steps: Mapping[str, Dim]) -> dict[str, Dim]:
        """The numbers that move by a fixed stride between fixed limits, as a sliding window does.

        The first trip brings such a number within its limits, and from there it moves one way
        only. So the limits need to be applied just once more, on the last trip.
        """
        forms, hidden = {}, {*self.inner, *self.starts, str(self.trip)}
        for name, step in steps.items():
            if not mentions(step, hidden - {name}) and _is_clamped_shift(step, name):
                for stride in _strides(name, step, hidden):
                    first = substitute(step, {name: self.starts[name]})
                    forms[name] = substitute(step, {name: first + (self.trip - 2) * stride})
        return forms

    def _sums(self, steps: Mapping[str, Dim]) -> dict[str, Dim]:
        """The numbers that gain an amount which depends on the trip alone, such as `min(i, 8)`.

        A sum is exact as it is built, so it needs no induction.
        """
        sums, hidden = {}, {*self.inner, *self.starts}
        for name, step in steps.items():
            gain = substitute(step, {name: 0})
            if mentions(step, {name}) and not mentions(gain, hidden) and is_symbol(step - gain):
                from constraints.queries import summation

                if (gained := summation(gain, self.trip, self.trip)) is not None:
                    sums[name] = self.starts[name] + gained
        return sums

    def _proved(self, guesses: Mapping[str, Dim], steps: Mapping[str, Dim]) -> dict[str, Dim]:
        """The guesses, for trips from 1 on, that hold after the first trip and after each next."""
        one, first = self.at(1), self.at(0, self.starts)
        kept = {name: g for name, g in guesses.items() if _equal(one(g), first(steps[name]))}
        this, following = self.at(self.trip + 1), self.at(self.trip + 2)
        while True:
            after = self.at(self.trip + 1, {name: this(guess) for name, guess in kept.items()})
            held = {k: g for k, g in kept.items() if _equal(following(g), after(steps[k]))}
            if len(held) == len(kept):
                return held
            kept = held

    def _from_start(self, name: str, later: Dim) -> Dim:
        start = self.starts[name]
        undefined = isinstance(later, DimExpr) and later.partial  # perhaps, if the body never ran
        if not undefined and self.at(0)(later) == start:
            return later
        return select(self.trip >= 1, later, start)


# From the trip and the first three values: linear, settled at once, linear after the first trip,
# alternating, and with a stride that grows evenly.
_EXTRAPOLATIONS: tuple[Callable[[Dim, Dim, Dim, Dim], Dim], ...] = (
    lambda n, a, b, c: a + n * (b - a),
    lambda n, a, b, c: b,
    lambda n, a, b, c: b + (n - 1) * (c - b),
    lambda n, a, b, c: select(eq(n % 2, 0), c, b),
    lambda n, a, b, c: a + n * (b - a) + n * (n - 1) // 2 * (c - 2 * b + a),
)


def _strides(name: str, step: Dim, hidden: Set[str]) -> Iterator[Dim]:
    """What the step adds to the number where a min or a max does not hold it back."""
    if not isinstance(step, DimExpr):
        return
    seen: set[Node] = set()
    free: dict[Atom, Dim] = {}
    for node in postorder(step, seen):
        seen.add(node)
        if isinstance(node, Atom) and node.kind in (MIN, MAX):
            arms = [arm for arm in node.args if mentions(arm, {name})]
            if len(arms) == 1:
                free[node] = Rewriter({}, free)(arms[0])
    own = next((atom.expr for atom in step.symbols if atom.name == name), None)
    if free and own is not None and not mentions(stride := Rewriter({}, free)(step) - own, hidden):
        yield stride


def _is_clamped_shift(step: Dim, name: str) -> bool:
    """Whether the step only adds to the number, and takes its min or max with other values."""
    while isinstance(step, DimExpr):
        terms = [term for term in step.terms if any(mentions(a.expr, {name}) for a in term[0])]
        if len(terms) != 1 or len(terms[0][0]) != 1 or terms[0][1] != 1:
            return False
        (atom,), _ = terms[0]
        if atom.kind not in (MIN, MAX):
            return is_symbol(atom.expr)
        step, *others = [arm for arm in atom.args if mentions(arm, {name})]
        if others:
            return False
    return False


def _is_small(number: Dim) -> bool:
    if isinstance(number, int):
        return abs(number) < 2**63
    factors = [number.const, *[factor for _, factor in number.terms]]
    return weight_of(number) <= _MAX_WEIGHT and all(abs(factor) < 2**63 for factor in factors)


def _equal(a: Dim, b: Dim) -> bool:
    """Whether two formulas are provably equal. A few numbers refute most pairs at no cost."""
    same = eq(a, b)
    if isinstance(same, bool):
        return same
    atoms = sorted(same.symbols, key=lambda atom: atom.key)
    for shift in range(2 * len(_SAMPLES)):
        stride = 1 + 2 * (shift >= len(_SAMPLES))
        picks = [_SAMPLES[(shift + stride * i) % len(_SAMPLES)] for i in range(len(atoms))]
        sizes = {x.name: int(min(max(n, x.lo), x.hi)) for x, n in zip(atoms, picks, strict=True)}
        if evaluate(same, sizes) is False:
            return False
    return ConstraintStore().decide(same) is True


def steady(size: Dim, trip: DimExpr) -> Dim:
    """The size without the trip in it, if it is the same on every trip."""
    if not mentions(size, {str(trip)}):
        return size
    first = substitute(size, {str(trip): 0})
    return first if substitute(size, {str(trip): trip + 1}) == first else size

"""An exporter's guards beside the contract of its graph, and the inputs on which the two differ.

A guard that the graph does not need may still mark a branch that the model took while it was
traced. So an input outside the guards is never called correct.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import cycle
from typing import NamedTuple

from constraints import (
    Atom,
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    DimExpr,
    eq,
    is_symbol,
    negate,
    substitute,
)
from constraints.queries import closest
from infer_rules import ShapeOrData, Tensor
from symshape.analysis.facts import Fact
from symshape.contracts.contract import Contract
from symshape.contracts.guard_lines import few_lines
from symshape.ir.graph import Value
from symshape.ir.guards import Guards

Sizes = dict[str, int]

_MAX_SEARCHED = 40  # lines of either kind for which an example is sought
_SMALL = (2,)  # wishes for the sizes in turn
_SAMPLED = (_SMALL, (3, 5, 7, 11), (37, 59, 43, 20), (130, 203, 97, 64))


class Line(NamedTuple):
    condition: Condition
    is_checked: bool


class Broken(NamedTuple):
    text: str
    is_checked: bool


class Failure(NamedTuple):
    """Sizes that meet the guards and break a requirement. `cause` is the first op to refuse."""

    requirement: Fact
    cause: Fact
    sizes: Sizes


def _at(condition: Cond, sizes: Mapping[str, Dim]) -> Cond:
    """A guard that divides by zero refuses the input."""
    try:
        return substitute(condition, sizes)
    except ZeroDivisionError:
        return False


def _axes_of(inputs: Sequence[ShapeOrData | None]) -> list[Atom]:
    sizes = [size for x in inputs if isinstance(x, Tensor) for size in x.like().formulas()]
    return list({atom: None for size in sizes for atom in sorted(size.symbols, key=str)})


class Guarded:
    """The guards of a contract's program, under what the user has said of its inputs."""

    def __init__(self, contract: Contract, guards: Guards) -> None:
        self._contract, self._guards, self.unread = contract, guards, guards.unread
        self.lines: list[Line] = []
        self.broken: list[Broken] = []  # those that the user's own sizes break
        self._current: dict[str, Dim] = {}  # for each symbol that the file declares
        declared = [value.declared for value in contract.analysis.program.inputs.values()]
        self._match_inputs()
        nonempty = [atom.expr >= 1 for atom in _axes_of(declared)]
        names = list(contract.analysis.program.symbols.by_name)
        checked = few_lines(guards.checked, nonempty, names)
        unchecked = few_lines(guards.unchecked, checked, names)
        for conditions, is_checked in (checked, True), (unchecked, False):
            for condition in conditions:
                self._add(_at(condition, self._current), str(condition), is_checked)

    @classmethod
    def of(cls, contract: Contract) -> Guarded | None:
        """None if the program's file has no guards."""
        program = contract.analysis.program
        return program.read_guards and cls(contract, program.read_guards(program))

    def _add(self, condition: Cond, text: str, is_checked: bool = True) -> None:
        if isinstance(condition, Condition):
            self.lines.append(Line(condition, is_checked))
        elif not condition:
            self.broken.append(Broken(text, is_checked))

    def _match_inputs(self) -> None:
        """The declared shapes are guards too, which show once the user departs from them."""
        first: dict[Dim, str] = {}
        for name, value in self._contract.analysis.program.inputs.items():
            old, new = value.declared, self._contract.inputs[name]
            if not (isinstance(old, Tensor) and isinstance(new, Tensor)):
                continue
            for axis, (before, now) in enumerate(zip(old.shape, new.shape, strict=False)):
                place = f"{name}.shape[{axis}]"
                if is_symbol(before):
                    self._current.setdefault(str(before), now)
                    first.setdefault(before, place)
                same = eq(now, substitute(before, self._current))
                self._add(same, f"{place} == {first.get(before, before)}")
            for item, given in zip(old.data or (), new.data or (), strict=False):
                if isinstance(item, DimExpr) and isinstance(given, int | DimExpr):
                    self._current.setdefault(str(item), given)

    def refusing(self, sizes: Mapping[str, int]) -> list[Condition]:
        return [c for c, is_checked in self.lines if is_checked and _at(c, sizes) is False]

    # ---- searching for inputs

    @cached_property
    def _sizes(self) -> list[Atom]:
        return _axes_of(list(self._contract.inputs.values()))

    @cached_property
    def _premises(self) -> list[Cond]:
        """Where the contract is exact. Empty inputs are left out, as they would fill the list."""
        contract = self._contract
        facts = *contract.declarations, *contract.assumptions, *contract.refusals_assume
        return [*[fact.condition for fact in facts], *[atom.expr >= 1 for atom in self._sizes]]

    @cached_property
    def _required(self) -> list[Cond]:
        return [fact.condition for fact in self._contract.requirements]

    @cached_property
    def _symbols(self) -> list[Atom]:
        inputs = self._contract.inputs.values()
        known = {atom for x in inputs for formula in x.formulas() for atom in formula.symbols}
        conditions = [*self._required, *[line.condition for line in self.lines]]
        named = {a for c in conditions if isinstance(c, Condition) for a in c.symbols & known}
        return [*self._sizes, *sorted(named.difference(self._sizes), key=str)]

    def _find(self, conditions: Sequence[Cond], wishes: Sequence[int] = _SMALL) -> Sizes | None:
        facts = [*self._premises, *conditions]
        sizes = closest(facts, dict(zip(self._symbols, cycle(wishes), strict=False)))
        return None if sizes is None or any(_at(c, sizes) is False for c in facts) else sizes

    def _assumed(self, *, unchecked_too: bool = True) -> list[Cond]:
        return [line.condition for line in self.lines if line.is_checked or unchecked_too]

    def advice(self) -> Iterator[bool | Sizes | None]:
        """For each line: True if the graph needs it, or sizes at which the graph runs without."""
        store = ConstraintStore([*self._premises, *self._required])
        is_whole = not self._contract.analysis.refinement().has_unknown()
        for number, (condition, _) in enumerate(self.lines):
            found: bool | Sizes | None = None
            with suppress(ContradictionError):
                if number < _MAX_SEARCHED and store.decide(condition):
                    found = True
                elif number < _MAX_SEARCHED and is_whole:
                    outside = [*self._required, negate(condition)]
                    others = [other for other in self._assumed() if other is not condition]
                    found = self._find([*outside, *others]) or self._find(outside)
            yield found

    def failures(self) -> Iterator[Failure]:
        """The runtime checks no element of a tensor, so requirements on those are passed over."""
        guarded = {atom for line in self.lines for atom in line.condition.symbols}
        own = [
            f
            for f in self._contract.requirements
            if f.condition.symbols <= guarded | {*self._sizes}
        ]
        for fact in () if any(each.is_checked for each in self.broken) else own[:_MAX_SEARCHED]:
            if sizes := self._accepted_without(fact.condition):
                stated = [f for f in self._contract.stated if f.op]
                refusing = [f for f in stated if _at(f.condition, sizes) is False]
                cause = min(refusing, key=lambda f: f.op.id if f.op else 0, default=fact)
                yield Failure(fact, cause, sizes)

    def _accepted_without(self, requirement: Condition) -> Sizes | None:
        """The best example breaks nothing else, and is one that the exporter had in mind."""
        wanted = [negate(requirement), *self._assumed(unchecked_too=False)]
        if (found := self._find(wanted)) is None:
            return None
        wanted += [other for other in self._required if other is not requirement]
        return self._find([*wanted, *self._assumed()]) or self._find(wanted) or found

    def stale_shapes(self) -> dict[Value, tuple[list[Dim | None], Sizes]]:
        """The stored shapes that differ from the inferred ones on some input within the guards."""
        within = [*self._required, *self._assumed()]
        found = [] if self.broken else [self._find(within, wishes) for wishes in _SAMPLED]
        samples = [sizes for sizes in found if sizes is not None]
        refinement, stale = self._contract.analysis.refinement(), {}

        @cache
        def differs_at(stored: Dim | None, inferred: Dim) -> Sizes | None:
            same = stored is None or eq(substitute(stored, self._current), inferred)
            return next((sizes for sizes in samples if _at(same, sizes) is False), None)

        for value, shape in self._guards.stored_shapes().items() if samples else ():
            if isinstance(x := refinement.answer(value), Tensor) and x.rank == len(shape):
                for sizes in map(differs_at, shape, x.shape):
                    if sizes is not None:
                        stale[value] = list(shape), sizes
        return stale

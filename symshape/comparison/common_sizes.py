"""One set of symbols for the inputs of two models.

Each axis gets a size that stands for it in both. Two axes share a size only if both models label
them alike: no runtime checks labels, so a tie that one model lacks must not hide a difference.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from constraints import Cond, Condition, Dim, DimExpr, eq, interval, is_symbol, substitute
from infer_rules import ModelError, ShapeOrData, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact, Source
from symshape.comparison.interface import Pair
from symshape.contracts.contract import Contract
from symshape.formats.registry import format_of
from symshape.ir.symbols import InputSymbols


class Declared(NamedTuple):
    """What a file says of its inputs, apart from its ops."""

    condition: Cond
    text: str
    is_checked: bool = False  # by the runtime


class IncomparableError(Exception):
    """No input suits both models."""


class View:
    """One model's inputs in the common symbols."""

    def __init__(self, chosen: ShapeConstraintIRAnalysis, *, freeze_defaults: bool) -> None:
        self.chosen, program = chosen, chosen.program
        self._frozen = {x.name: d for x, d in program.defaults.items()} if freeze_defaults else {}
        self.own = {
            name: chosen.get_shape_or_data(x)
            for name, x in program.inputs.items()
            if name not in self._frozen
        }
        self.fed: dict[str, ShapeOrData] = {}  # what the model is given
        self.inputs: dict[str, ShapeOrData] = {}  # the same, but with the sizes that it fixes
        self.places: dict[str, str] = {}  # for each input, its name in the first model that has it
        self.declared: list[Declared] = []
        self.stand_ins: dict[str, list[Dim]] = {}  # for each of the model's own symbols

    def analysis(
        self, inputs: Mapping[str, ShapeOrData], symbols: InputSymbols
    ) -> ShapeConstraintIRAnalysis:
        return self.chosen.with_inputs({**self._frozen, **inputs}, symbols)

    def translated(self, formula: Dim) -> Dim:
        return substitute(formula, self._first_stand_ins())

    def translated_condition(self, condition: Condition) -> Cond:
        return substitute(condition, self._first_stand_ins())

    def _first_stand_ins(self) -> dict[str, Dim]:
        return {name: sizes[0] for name, sizes in self.stand_ins.items()}

    def is_bound(self, formula: DimExpr | Condition) -> bool:
        return all(atom.name in self.stand_ins for atom in formula.symbols)

    def is_chosen(self, name: str, place: int) -> bool:
        """Whether the user has said what this size is."""
        saved = self.chosen.program.inputs[name].declared
        before, now = _sizes(saved) if saved else [], _sizes(self.own[name])
        return len(before) != len(now) or before[place] != now[place]


def _sizes(x: ShapeOrData) -> Sequence[Dim]:
    return x.shape if isinstance(x, Tensor) else x.formulas()


def _resized(x: ShapeOrData, sizes: Sequence[Dim]) -> ShapeOrData:
    if isinstance(x, Tensor):
        return Tensor(sizes, x.dtype)
    left = iter(sizes)
    return x.mapped(lambda size: size if isinstance(size, int) else next(left))


_Members = Sequence[tuple[View, str]]  # an input, in each model that has it


class CommonSizes:
    def __init__(self, old: View, new: View, pairs: Sequence[Pair]) -> None:
        self.symbols = InputSymbols()
        self.given: list[Cond] = []  # what the user says
        self.unshared: set[str] = set()  # the symbols of inputs that one model lacks
        self._made: dict[object, Dim] = {}
        inputs = [
            [(view, name) for view, name in zip((old, new), pair, strict=True) if name is not None]
            for pair in pairs
        ]
        for members in sorted(inputs, key=len, reverse=True):
            known = set(self.symbols.by_name)
            self._add_input(members)
            if len(members) == 1:
                self.unshared |= self.symbols.by_name.keys() - known
        for view in old, new:
            self._add_conditions(view)
            view.declared += _guards(view)

    def _add_input(self, members: _Members) -> None:
        types = [view.own[name] for view, name in members]
        if len({_layout(x) for x in types}) > 1:
            raise IncomparableError(f"nothing can be given to both as the input {members[0][1]}")
        columns = zip(*map(_sizes, types), strict=True)
        sizes = [self._size(members, place, own) for place, own in enumerate(columns)]
        contents = self._contents(members, sizes)
        for (view, name), x in zip(members, types, strict=True):
            view.places[name], view.fed[name] = members[0][1], _resized(x, sizes)
            pairs = list(zip(_sizes(x), sizes, strict=True))
            view.inputs[name] = _resized(x, [a if isinstance(a, int) else b for a, b in pairs])
            if isinstance(x, Tensor) and contents:
                view.fed[name] = view.inputs[name] = Tensor(sizes, x.dtype, contents)
                pairs += zip(x.data or (), contents, strict=False)  # type: ignore[arg-type]
            for own, size in pairs:
                if is_symbol(own):
                    view.stand_ins.setdefault(str(own), []).append(size)

    def _size(self, members: _Members, place: int, own: Sequence[Dim]) -> Dim:
        name = members[0][1]
        numbers = {
            size
            for (view, input_name), size in zip(members, own, strict=True)
            if isinstance(size, int) and view.is_chosen(input_name, place)
        }
        if len(numbers) > 1:
            raise ModelError(
                f"axis {place} of input {name} is given two numbers, one in each model"
            )
        if numbers or (isinstance(own[0], int) and len(set(own)) == 1):
            return numbers.pop() if numbers else own[0]
        if len(members) == 1 and str(own[0]) in members[0][0].stand_ins:
            return members[0][0].translated(own[0])
        key = (members[0][0], *own) if any(map(is_symbol, own)) else (name, place)
        if key not in self._made:
            label = next(filter(is_symbol, own), f"{name}_{place}")
            ends = [interval(size) if is_symbol(size) else (0, inf) for size in own]
            lo, hi = min(lo for lo, _ in ends), max(hi for _, hi in ends)
            self._made[key] = self.symbols.new(str(label), lo, hi)
        return self._made[key]

    def _contents(self, members: _Members, sizes: Sequence[Dim]) -> Sequence[Dim] | None:
        """A small input has symbols for its elements, if it is that small in every model."""
        types = [view.own[name] for view, name in members]
        tensors = [x for x in types if isinstance(x, Tensor)]
        if not tensors or len({x.dtype.is_integer for x in tensors}) > 1:
            return None
        made = self.symbols.with_contents(members[0][1], Tensor(sizes, tensors[0].dtype))
        return made.formulas() if made.data else None

    def _add_conditions(self, view: View) -> None:
        checks = format_of(view.chosen.program).checks_fixed_sizes
        for name, x in view.own.items():
            for place, (own, size) in enumerate(
                zip(_sizes(x), _sizes(view.fed[name]), strict=True)
            ):
                if isinstance(own, DimExpr) and not view.is_bound(own):
                    raise IncomparableError(f"{name} has the size {own}, whose parts no axis has")
                holds = eq(size, view.translated(own))
                if view.is_chosen(name, place):
                    self.given.append(holds)
                elif is_symbol(own):
                    view.declared += _own_range(own, size)
                elif holds is not True:
                    text = f"axis {place} of {name} is {view.translated(own)}"
                    view.declared.append(Declared(holds, text, checks and isinstance(own, int)))
        for fact in view.chosen.declarations:
            condition = view.translated_condition(fact.condition)
            if fact.source is Source.USER:
                self.given += [condition, *_ties(view.stand_ins, fact)]
            elif view.is_bound(fact.condition):
                view.declared.append(Declared(condition, str(condition)))


def _layout(x: ShapeOrData) -> object:
    return (type(x), len(_sizes(x)), None if isinstance(x, Tensor) else str(x.mapped(_anonymous)))


def _anonymous(size: Dim) -> Dim:
    return size if isinstance(size, int) else 1


def _guards(view: View) -> list[Declared]:
    """What an export assumed. Outside of that, its graph may run and not be the model."""
    if view.chosen.program.read_guards is None:
        return []
    from symshape.contracts.guards import Guarded  # Most formats have none.

    guarded = Guarded.of(Contract.of(view.chosen))
    assert guarded is not None
    lines = [view.translated_condition(c) for c, _ in guarded.lines if view.is_bound(c)]
    ties = [eq(sizes[0], size) for sizes in view.stand_ins.values() for size in sizes[1:]]
    inputs = [x for x in view.inputs.values() if isinstance(x, Tensor)]
    nonempty = [size >= 1 for x in inputs for size in x.shape]  # The lines take that for granted.
    conditions = dict.fromkeys([*nonempty, *ties, *lines])
    found: list[tuple[Cond, str]] = [(c, str(c)) for c in conditions if isinstance(c, Condition)]
    found += [(False, line.text) for line in guarded.broken]
    return [Declared(condition, f"{text}, as a guard of its export") for condition, text in found]


def _own_range(own: Dim, size: Dim) -> list[Declared]:
    lo, hi = interval(own)
    limits = [lo == -inf or size >= int(lo), hi == inf or size <= int(hi)]
    return [Declared(limit, str(limit)) for limit in limits if limit is not True]


def _ties(stand_ins: Mapping[str, Sequence[Dim]], fact: Fact) -> Iterator[Cond]:
    """A user who speaks of a label means all its axes."""
    for atom in fact.condition.symbols:
        sizes = stand_ins.get(atom.name, ())
        yield from (eq(sizes[0], size) for size in sizes[1:])

"""The two models side by side, with all that is known of them in one set of symbols."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from constraints import Cond
from symshape.analysis.facts import Fact
from symshape.comparison.common_sizes import CommonSizes, View
from symshape.comparison.examples import Search
from symshape.comparison.interface import Pair, paired, ranks_differ
from symshape.comparison.side import Side
from symshape.comparison.solver import Solver
from symshape.comparison.twins import Numbering


class Models:
    """It raises ShapeError if neither runs on any input."""

    def __init__(self, old: View, new: View, inputs: Sequence[Pair]) -> None:
        self.common = common = CommonSizes(old, new, inputs)
        self.old, self.new = Side("old", old, common), Side("new", new, common)
        if self.old.clash and self.new.clash:
            raise self.old.clash
        self.inputs, self.outputs = inputs, paired(self.old.outputs, self.new.outputs)
        first = Numbering(self.old)
        self.numbers = {self.old: first, self.new: Numbering(self.new, first)}
        self.solver = Solver()
        symbols = [x.atom for x in common.symbols.by_name.values() if x.atom]
        self.search = Search(old, new, symbols, self.solver)
        # The inputs on which the models are compared.
        self.given = [*common.given, *self._unshared_lines(), *self._elements_in_range()]

    @property
    def both_run(self) -> bool:
        return not (self.old.clash or self.new.clash)

    def each_way(self) -> list[tuple[Side, Side]]:
        return [(self.old, self.new), (self.new, self.old)]

    def conditions(self, side: Side, facts: Sequence[Fact]) -> list[Cond]:
        return [self.numbers[side].condition(fact.condition) for fact in facts]

    def accepts(self, side: Side) -> list[Cond]:
        return list(map(self.numbers[side].condition, side.accepts()))

    @cached_property
    def premises(self) -> list[Cond]:
        """What is proved holds wherever the assumptions of both models do."""
        assumed = [c for side in self.numbers for c in self.conditions(side, side.assumptions)]
        return [*self.given, *assumed]

    @cached_property
    def both_accept(self) -> list[Cond]:
        return [*self.premises, *self.accepts(self.old), *self.accepts(self.new)]

    @cached_property
    def holds_in_both(self) -> Callable[[Cond], bool]:
        return self.solver.given(self.both_accept)

    @cached_property
    def shared_inputs(self) -> list[tuple[str, str]]:
        return [(a, b) for a, b in self.inputs if a is not None and b is not None]

    @cached_property
    def alike_outputs(self) -> list[tuple[str, str]]:
        """The outputs that both models have, but for those whose ranks differ in any case."""
        old, new = self.old.outputs, self.new.outputs
        pairs = [(a, b) for a, b in self.outputs if a is not None and b is not None]
        return [(a, b) for a, b in pairs if not ranks_differ(old[a], new[b])]

    def _unshared_lines(self) -> Iterator[Cond]:
        """An input that one model lacks is taken to be what the other needs."""
        for fact in *self.old.requirements, *self.new.requirements:
            if any(atom.name in self.common.unshared for atom in fact.condition.symbols):
                yield fact.condition

    def _elements_in_range(self) -> Iterator[Cond]:
        """Ranges of indices are compared on their own, and must not show again in the contract."""
        for a, b in self.shared_inputs if self.both_run else ():
            old, new = self.old.indices.ranges.get(a), self.new.indices.ranges.get(b)
            elements = getattr(self.old.view.fed[a], "data", None) if old != new else None
            for least, most in filter(None, (old, new)):
                for x in elements or ():
                    yield (least is None or x >= least) & (most is None or x <= most)

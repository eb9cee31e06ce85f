"""Searching for small inputs on which two models differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from constraints import (
    Atom,
    Cond,
    substitute,
)
from infer_rules import Tensor
from symshape.comparison.common_sizes import View
from symshape.comparison.formulas import same_shape_when
from symshape.comparison.solver import Solver
from symshape.comparison.trials import Run, inputs_at, is_discrete, run
from symshape.reporting.entries import Json

_WISHES = ((1,), (2,), (2, 3, 5, 7), (8,))  # for the sizes in turn
_FILLS = (1, 0)  # a mask of ones is the usual input, but 0 is an index into any table
_MAX_TRIALS = 48  # each infers both models once more


class Trial(NamedTuple):
    """Both models on one input."""

    sizes: Mapping[str, int]
    fill: int
    old: Run
    new: Run

    def gives_other_shapes(self, old: str, new: str) -> bool:
        if self.accepted_by != "both":
            return False
        return same_shape_when(self.old.outputs[old], self.new.outputs[new]) is False

    def meets(self, condition: Cond) -> bool:
        return substitute(condition, self.sizes) is True

    @property
    def doubt(self) -> str:
        return self.old.doubt or self.new.doubt

    @property
    def accepted_by(self) -> str | None:
        if self.old.refusal:
            return None if self.new.refusal else "new"
        return "old" if self.new.refusal else "both"


class Search:
    def __init__(self, old: View, new: View, symbols: Sequence[Atom], solver: Solver) -> None:
        self._views, self._symbols = (old, new), symbols
        inputs = [x for view in self._views for x in view.fed.values()]
        tensors = [x for x in inputs if isinstance(x, Tensor)]
        self._can_be_written = len(tensors) == len(inputs)
        self._sizes = {a for x in tensors for size in x.like().formulas() for a in size.symbols}
        self.nonempty: list[Cond] = [atom.expr >= 1 for atom in symbols if atom in self._sizes]
        is_filled = any(is_discrete(x) and x.data is None for x in tensors)
        self._fills = _FILLS[: 1 + is_filled]
        self._trials: dict[object, Trial] = {}
        self._solver = solver

    def find(self, conditions: Sequence[Cond], shows: Callable[[Trial], object]) -> Trial | None:
        """A trial that shows a difference. One that is in doubt serves only if no other does."""
        doubtful = None
        for trial in self._candidates(conditions):
            if shows(trial):
                if not trial.doubt:
                    return trial
                doubtful = doubtful or trial
        return doubtful

    def sizes_exist(self, conditions: Sequence[Cond]) -> bool:
        return next(self._points(conditions), None) is not None

    def _candidates(self, conditions: Sequence[Cond]) -> Iterator[Trial]:
        for facts in ([*conditions, *self.nonempty], conditions) if self._can_be_written else ():
            for sizes in self._points(facts):
                yield from self._trials_at(sizes)

    def _points(self, conditions: Sequence[Cond]) -> Iterator[dict[str, int]]:
        """Sizes that meet the conditions. What those say of contents is left to the trial."""
        known = set(self._symbols)
        facts = [c for c in conditions if isinstance(c, bool) or c.symbols <= known]
        seen = []
        for wishes in _WISHES:
            numbers = cycle(wishes)
            wished = {a: next(numbers) if a in self._sizes else wishes[0] for a in self._symbols}
            if (sizes := self._solver.sizes(facts, wished)) is None:
                return
            if sizes not in seen:
                seen.append(sizes)
                yield sizes

    def _trials_at(self, sizes: Mapping[str, int]) -> Iterator[Trial]:
        for fill in self._fills:
            key = fill, frozenset(sizes.items())
            if key not in self._trials and len(self._trials) < _MAX_TRIALS:
                old, new = (run(view, sizes, fill) for view in self._views)
                self._trials[key] = Trial(sizes, fill, old, new)
            if trial := self._trials.get(key):
                yield trial
                if trial.accepted_by == "both":
                    return

    def example(self, trial: Trial) -> Json:
        """The sizes of every input, and the elements of those that hold integers or flags."""
        inputs = {
            name: x
            for view in self._views
            for name, x in inputs_at(view, trial.sizes, trial.fill).items()
            if isinstance(x, Tensor)
        }
        contents = {
            name: list(x.data) if x.data and set(x.data) != {trial.fill} else trial.fill
            for name, x in inputs.items()
            if is_discrete(x)
        }
        return {
            "example": {name: list(x.shape) for name, x in inputs.items()},
            "contents": contents,
        }

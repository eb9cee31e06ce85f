"""Comparing two models' contracts and outputs: each claim is proved, refuted or left open."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

from constraints import Cond, DimExpr, eq, negate
from infer_rules import ShapeOrData, Tensor
from symshape.analysis.facts import Fact
from symshape.comparison.common_sizes import CommonSizes, View
from symshape.comparison.examples import Search, Trial
from symshape.comparison.formulas import same_shape_when
from symshape.comparison.interface import Pair, mismatches, paired, ranks_differ
from symshape.comparison.side import Side, is_remote, opaque_ops
from symshape.comparison.solver import Solver
from symshape.comparison.twins import Numbering
from symshape.contracts.indices import IndexRange
from symshape.ir.graph import Op
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import Json
from symshape.reporting.table import describe, source, span

_MAX_OPEN = 8  # questions of one kind that are put to the search


class Findings:
    """What is proved holds wherever the assumptions of both models do."""

    def __init__(self, old: View, new: View, inputs: Sequence[Pair], common: CommonSizes) -> None:
        self._common, self._inputs = common, inputs
        self._solver = Solver()
        symbols = [x.atom for x in common.symbols.by_name.values() if x.atom]
        self._search = Search(old, new, symbols, self._solver)
        self.old, self.new = Side("old", old, common), Side("new", new, common)
        if self.old.clash and self.new.clash:
            raise self.old.clash
        first = Numbering(self.old)
        self._numbers = {self.old: first, self.new: Numbering(self.new, first)}
        self._outputs = paired(self.old.outputs, self.new.outputs)
        self.entries = ContractEntries(common.symbols.by_name)
        self.differences: list[Json] = []
        self.undecided: list[Json] = []
        self._shown: list[Trial] = []
        self._given = [*common.given, *self._unshared_lines()]
        self._compare_interfaces()
        for side, other in (self.old, self.new), (self.new, self.old):
            self._compare_contract(side, other)
        if not (self.old.clash or self.new.clash):
            for names in self._alike:
                self._compare_output(*names)
            for side, other in (self.old, self.new), (self.new, self.old):
                self._compare_corners(side, other)
                self._compare_unknowns(side, other)

    # ---- premises

    def _conditions(self, side: Side, facts: Sequence[Fact]) -> list[Cond]:
        return [self._numbers[side].condition(fact.condition) for fact in facts]

    def _accepts(self, side: Side) -> list[Cond]:
        return list(map(self._numbers[side].condition, side.accepts()))

    @cached_property
    def _assumed(self) -> list[Cond]:
        return [c for side in self._numbers for c in self._conditions(side, side.assumptions)]

    @cached_property
    def _both_accept(self) -> list[Cond]:
        return [*self._given, *self._assumed, *self._accepts(self.old), *self._accepts(self.new)]

    @cached_property
    def _holds_in_both(self) -> Callable[[Cond], bool]:
        return self._solver.given(self._both_accept)

    def _unshared_lines(self) -> Iterator[Cond]:
        """An input that one model lacks is taken to be what the other needs."""
        for side in self._numbers:
            for fact in side.requirements:
                if any(atom.name in self._common.unshared for atom in fact.condition.symbols):
                    yield fact.condition

    def assumptions(self) -> list[Json]:
        facts = {fact.condition: fact for side in self._numbers for fact in side.assumptions}
        return list(map(self.entries.cause, facts.values()))

    # ---- the interface

    def _note(self, reason: str) -> None:
        self.differences.append({"kind": "interface", "reason": reason})

    def _compare_interfaces(self) -> None:
        for pair in self._outputs:
            for reason in mismatches("output", pair, self.old.outputs, self.new.outputs):
                self._note(reason)
        if self.old.clash or self.new.clash:
            return
        for pair in self._inputs:
            if pair.old is not None and pair.new is not None:
                old, new = (
                    self.old.indices.ranges.get(pair.old),
                    self.new.indices.ranges.get(pair.new),
                )
                self._compare_ranges(pair, old, new)

    def _compare_ranges(self, pair: Pair, old: IndexRange | None, new: IndexRange | None) -> None:
        """The range of an index is like an element type, so a change in it needs no example."""
        x = self.old.view.fed[str(pair)]
        for item in x.formulas() if isinstance(x, Tensor) and x.data and old != new else ():
            for least, most in filter(None, (old, new)):
                self._given += [least is None or item >= least, most is None or item <= most]
        if old == new:
            return
        if old is None or new is None:
            found = f"the {'new' if new else 'old'} model"
            self._leave(f"only {found} is known to limit the elements of {pair}")
            return
        before, now = (span(*ends) for ends in (old, new))
        if all(isinstance(end, int | None) for end in (*old, *new)):
            self._note(f"the input {pair} could hold {before}, and can hold {now}")
        elif not all(map(self._is_same_end, old, new)):
            self._leave(f"the input {pair} could hold {before}, and can hold {now}")

    def _is_same_end(self, old: object, new: object) -> bool:
        if not (isinstance(old, int | DimExpr) and isinstance(new, int | DimExpr)):
            return old == new
        return self._solver.given([*self._both_accept, *self._search.nonempty])(eq(old, new))

    # ---- the contract

    def _compare_contract(self, side: Side, other: Side) -> None:
        """Whether one model takes every input that the other does."""
        premises = [*self._given, *self._assumed, *self._accepts(other)]
        proves = self._solver.given(premises)
        for line in side.view.declared:
            if not proves(line.condition):
                reason = f"only the {side.name} model declares that {line.text}"
                if not self._refute(other, [*premises, negate(line.condition)], reason):
                    self._open_declaration([*premises, negate(line.condition)], reason)
        premises += [line.condition for line in side.view.declared]
        proves = self._solver.given(premises)
        if side.clash and not proves(False):
            reason = f"the {side.name} model runs on no input: {side.clash}"
            self._refute_or_leave(other, premises, reason)
        unproved = (fact for fact in side.requirements if not proves(fact.condition))
        for fact in islice(unproved, _MAX_OPEN):
            conditions = [*premises, negate(fact.condition)]
            if (
                not self._refute_or_leave(other, conditions, self._needs(side, fact))
                and self._shown
            ):
                return  # The verdict stands, and the lines that are left tend to be as hard.
        premises += self._conditions(side, [*side.requirements, *side.certainties])
        proves = self._solver.given(premises)
        demands = zip(side.demands, self._conditions(side, side.demands), strict=True)
        for fact, demand in demands:
            if not proves(demand):
                self._refute_or_leave(other, [*premises, negate(demand)], self._needs(side, fact))
                break

    def _needs(self, side: Side, fact: Fact) -> str:
        entry = self.entries.cause(fact)
        return f"the {side.name} model requires {entry['expr']} ({source(entry)})"

    def _open_declaration(self, conditions: Sequence[Cond], reason: str) -> None:
        """The runtime does not check it, so no run can show it."""
        if self._search.sizes_exist(conditions):
            self._note(reason)
        else:
            self._leave(reason)

    def _refute(self, taker: Side, conditions: Sequence[Cond], reason: str) -> bool:
        """Whether an input was found that only this model takes, or may take."""
        if any(t.accepted_by == taker.name and t.meets(conditions[-1]) for t in self._shown):
            return True
        trial = self._search.find(conditions, lambda trial: trial.accepted_by == taker.name)
        if trial:
            self._report(trial, conditions, {"kind": "contract", "reason": reason})
        return trial is not None

    def _refute_or_leave(self, taker: Side, conditions: Sequence[Cond], reason: str) -> bool:
        if not (is_refuted := self._refute(taker, conditions, reason)):
            self._leave(f"{reason}, and the {taker.name} model may not")
        return is_refuted

    # ---- the outputs

    @cached_property
    def _alike(self) -> list[tuple[str, str]]:
        """The outputs that both models have, but for those whose ranks differ in any case."""
        pairs = [(a, b) for a, b in self._outputs if a is not None and b is not None]
        return [
            (a, b) for a, b in pairs if not ranks_differ(self.old.outputs[a], self.new.outputs[b])
        ]

    def _compare_output(self, old_name: str, new_name: str) -> None:
        numbers, pair = self._numbers, (old_name, new_name)
        twins = {numbers[s].value(s.program.outputs[n]) for s, n in zip(numbers, pair, strict=True)}
        old, new = self.old.outputs[old_name], self.new.outputs[new_name]
        same = same_shape_when(old, new.mapped(numbers[self.new].size))
        if len(twins) == 1 or (same is not None and self._holds_in_both(same)):
            return
        conditions = [*self._both_accept, same is None or negate(same)]
        shows = partial(_outputs_differ, pair)
        trial = next(filter(shows, self._shown), None) or self._search.find(conditions, shows)
        reason = f"the output {old_name} was {self._type(old)}, and is {self._type(new)}"
        if trial:
            self._report_output(trial, conditions, pair, reason)
        elif any(
            self._depends_on_contents(side, name) for side, name in zip(numbers, pair, strict=True)
        ):
            self._leave(
                f"the output {old_name} depends on contents, which are computed differently"
            )
        else:
            self._leave(reason)

    def _depends_on_contents(self, side: Side, name: str) -> bool:
        x = side.outputs[name]
        sizes = (x.like() if isinstance(x, Tensor) else x).formulas()
        return any(atom.name in side.refinement.fresh for size in sizes for atom in size.symbols)

    def _type(self, x: ShapeOrData) -> str:
        return describe(self.entries.value(x.like() if isinstance(x, Tensor) else x))

    def _report_output(
        self, trial: Trial, conditions: Sequence[Cond], pair: tuple[str, str], reason: str
    ) -> None:
        old, new = trial.old.outputs[pair[0]], trial.new.outputs[pair[1]]
        gives = {"old": self.entries.value(old), "new": self.entries.value(new)}
        self._report(trial, conditions, {"kind": "output", "reason": reason, "gives": gives})

    # ---- what the formulas do not cover

    def _compare_corners(self, side: Side, other: Side) -> None:
        """Where only one model's assumption fails, its formulas say nothing and the other's do."""
        known = [*self._given, *[line.condition for s in self._numbers for line in s.view.declared]]
        shared = [*known, *self._conditions(other, [*other.assumptions, *other.certainties])]
        proves = self._solver.given([*shared, *self._conditions(side, side.certainties)])
        assumed = zip(side.assumptions, self._conditions(side, side.assumptions), strict=True)
        own = [(fact, c) for fact, c in assumed if not is_remote(fact) and not proves(c)]
        for fact, condition in own[:_MAX_OPEN]:
            if not any(trial.meets(negate(condition)) for trial in self._shown):
                entry = self.entries.cause(fact)
                reason = f"only the {side.name} model assumes {entry['expr']} ({source(entry)})"
                self._search_corner([*known, negate(condition)], other, reason)

    def _search_corner(self, corner: Sequence[Cond], other: Side, reason: str) -> None:
        def differing(trial: Trial) -> tuple[str, str] | None:
            return next((pair for pair in self._alike if _outputs_differ(pair, trial)), None)

        def shows(trial: Trial) -> object:
            return trial.accepted_by in ("old", "new") or differing(trial)

        find = self._search.find
        trial = find([*self._accepts(other), *corner], shows) or find(corner, shows)
        if trial is None:
            self._leave(reason)
        elif pair := differing(trial):
            self._report_output(trial, corner, pair, reason)
        else:
            self._report(trial, corner, {"kind": "contract", "reason": reason})

    def _compare_unknowns(self, side: Side, other: Side) -> None:
        """What is not known of an op does not matter if the other model has its twin."""
        ours, theirs = self._numbers[side], self._numbers[other]
        twins = set(theirs.ops.values())

        def is_alone(op: Op) -> bool:
            return ours.ops[op.ancestor_in(side.program.block) or op] not in twins

        for op, cause in opaque_ops(side.refinement, side.program.walk()):
            if is_alone(op):
                self._leave(f"in the {side.name} model, {cause}")
        lookups = {(theirs.value(x.index), x.limits) for x in other.indices.blind_lookups()}
        for op, index, limits, is_fixed in side.indices.blind_lookups():
            if not is_fixed and (ours.value(index), limits) not in lookups and is_alone(op):
                self._leave(f"in the {side.name} model, the indices of {op} are not known")
                break
        if side.indices.beyond_ranges() - other.indices.beyond_ranges():
            self._leave(f"only the {side.name} model limits an index for some inputs")
        if not side.refinement.assumptions_hold and set(ours.ops.values()) != twins:
            self._leave(f"the {side.name} model runs only where one of its assumptions fails")

    # ---- recording

    def _leave(self, reason: str) -> None:
        if {"reason": reason} not in self.undecided:
            self.undecided.append({"reason": reason})

    def _report(self, trial: Trial, conditions: Sequence[Cond], entry: Json) -> None:
        example = self._search.example(trial)
        if not trial.is_certain:
            doubt = trial.old.doubt or trial.new.doubt
            self.undecided.append({"reason": f"{entry['reason']}; but {doubt}", "try": example})
            return
        self._shown.append(trial)
        is_empty = any(0 in shape for shape in example["example"].values())
        only_empty = is_empty and self._solver.is_impossible([*conditions, *self._search.nonempty])
        if refusal := trial.old.refusal or trial.new.refusal:
            entry["refusal"] = refusal
        facts = {"accepted_by": trial.accepted_by, "only_empty": only_empty}
        self.differences.append(entry | example | facts)


def _outputs_differ(pair: tuple[str, str], trial: Trial) -> bool:
    if trial.accepted_by != "both":
        return False
    return same_shape_when(trial.old.outputs[pair[0]], trial.new.outputs[pair[1]]) is False

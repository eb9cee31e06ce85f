"""What a comparison has found: the differences, and the questions that it leaves open."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Cond
from symshape.analysis.facts import Fact
from symshape.comparison.examples import Trial
from symshape.comparison.models import Models
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import Json
from symshape.reporting.table import source


class Findings:
    def __init__(self, models: Models) -> None:
        self._models = models
        self.entries = ContractEntries(models.common.symbols.by_name)
        self.differences: list[Json] = []
        self.undecided: list[Json] = []
        self.shown: list[Trial] = []  # the examples so far

    def with_source(self, fact: Fact) -> str:
        entry = self.entries.cause(fact)
        return f"{entry['expr']} ({source(entry)})"

    def leave_open(self, reason: str) -> None:
        if {"reason": reason} not in self.undecided:
            self.undecided.append({"reason": reason})

    def in_interface(self, reason: str) -> None:
        self.differences.append({"kind": "interface", "reason": reason})

    def in_contract(self, reason: str, trial: Trial, conditions: Sequence[Cond]) -> None:
        """`conditions` are those under which the difference shows."""
        refusal = trial.old.refusal or trial.new.refusal
        self._add({"kind": "contract", "reason": reason, "refusal": refusal}, trial, conditions)

    def in_output(
        self, reason: str, trial: Trial, conditions: Sequence[Cond], names: tuple[str, str]
    ) -> None:
        old, new = trial.old.outputs[names[0]], trial.new.outputs[names[1]]
        gives = {"old": self.entries.value(old), "new": self.entries.value(new)}
        self._add({"kind": "output", "reason": reason, "gives": gives}, trial, conditions)

    def _add(self, entry: Json, trial: Trial, conditions: Sequence[Cond]) -> None:
        search, solver = self._models.search, self._models.solver
        example = search.example(trial)
        if doubt := trial.doubt:
            self.undecided.append({"reason": f"{entry['reason']}; but {doubt}", "try": example})
            return
        self.shown.append(trial)
        is_empty = any(0 in shape for shape in example["example"].values())
        only_empty = is_empty and solver.is_impossible([*conditions, *search.nonempty])
        facts = {"accepted_by": trial.accepted_by, "only_empty": only_empty}
        self.differences.append(entry | example | facts)

"""The report: every value's shape, and the conditions under which the model runs."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from infer_rules import (
    ShapeError,
)
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.formats.loading import read
from symshape.inputs.options import Shapes, analyse
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import FORMAT_VERSION, Json, origin
from symshape.reporting.notes import unknown_causes, warnings_of
from symshape.reporting.table import Section, plain
from symshape.support.memory import collector_paused
from symshape.support.progress import stage

if TYPE_CHECKING:
    from symshape.reporting.conditions import ConditionRows


class Report:
    """What `symshape infer` prints. `str()` gives its table."""

    @collector_paused
    def __init__(
        self, analysis: ShapeConstraintIRAnalysis, values: Iterable[str] | None = None
    ) -> None:
        self.analysis = analysis
        self._chosen = None if values is None else {n: analysis.program.value(n) for n in values}
        with stage(lambda: "writing the report"):
            self._contract = Contract.of(analysis)
            self._entries = ContractEntries(analysis.symbol_names())
            self._dict = self._written()

    def __getstate__(self) -> dict[str, Any]:
        """A pickled report is its data, without the analysis and the model behind it."""
        chosen: Json | None = None if self._chosen is None else {}
        return {"_dict": self._dict, "_chosen": chosen, "_rows": self._rows}

    def to_dict(self) -> Json:
        """The report as JSON data. Equal values share one entry: copy before editing."""
        return self._dict

    def to_json(self) -> str:
        """One line for each value and each constraint."""
        texts: dict[int, str] = {}

        def text(item: object) -> str:
            return texts.get(id(item)) or texts.setdefault(id(item), json.dumps(item))

        quoted = json.encoder.encode_basestring_ascii
        sections = []
        for key, part in self._dict.items():
            if isinstance(part, dict) and part:
                rows = ",\n  ".join(
                    [f"{quoted(name)}: {text(item)}" for name, item in part.items()]
                )
                sections.append(f'"{key}": {{\n  {rows}\n }}')
            elif isinstance(part, list) and part:
                rows = ",\n  ".join(map(text, part))
                sections.append(f'"{key}": [\n  {rows}\n ]')
            else:
                sections.append(f'"{key}": {json.dumps(part)}')
        return "{\n " + ",\n ".join(sections) + "\n}"

    def __str__(self) -> str:
        return plain(self.sections(everything=self._chosen is not None))

    def _repr_html_(self) -> str:
        from symshape.reporting.notebook import html

        return html(self.sections(everything=self._chosen is not None))

    def sections(self, *, everything: bool) -> list[Section]:
        """The parts of the table. With `everything` they list the values between the ops too."""
        from symshape.reporting.sections import report_sections  # The JSON needs no table.

        return report_sections(self._dict, self._rows, everything)

    @cached_property
    def _rows(self) -> ConditionRows:
        """The conditions as the table shows them."""
        from symshape.reporting.conditions import condition_rows, unreduced_rows

        with suppress(ShapeError):
            return condition_rows(self._contract, self._entries)
        return unreduced_rows(self._contract, self._entries)  # `symshape contract` says why.

    def _written(self) -> Json:
        analysis = self.analysis
        program, refinement = analysis.program, analysis.refinement()
        contract, entries = self._contract, self._entries
        value, answer = entries.value, refinement.answer
        chosen = program.by_name() if self._chosen is None else self._chosen
        constraints = (*contract.declarations, *contract.solved_requirements)
        report = {
            "format_version": FORMAT_VERSION,
            "inputs": {n: value(x) for n, x in contract.inputs.items()},
            "outputs": {name: value(answer(each)) for name, each in program.outputs.items()},
            "values": entries.values(refinement, chosen),
            "constraints": list(map(entries.fact, constraints)),
            "assumptions": list(map(entries.fact, contract.solved_assumptions.facts)),
        }
        report["symbols"] = self._symbols()
        report["definitions"] = dict(entries.printer.definitions)
        report["unknown"] = unknown_causes(analysis)
        report["warnings"] = warnings_of(analysis, contract.solved_assumptions.hold)
        return report

    def _symbols(self) -> Json:
        """The symbols that need explaining: those renamed from the file, and the fresh ones."""
        labels = self.analysis.symbols.labels
        found: Json = {name: {"label": label} for name, label in labels.items()}
        for name, (fresh, op) in self.analysis.refinement().fresh.items():
            if self._entries.printer.has_shown(fresh.symbol):
                lo, hi = self.analysis.store.quick_bounds(fresh.symbol)
                found[name] = origin(fresh, op) | {
                    "min": lo if isinstance(lo, int) else None,
                    "max": hi if isinstance(hi, int) else None,
                }
        return found


@collector_paused
def infer(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    values: str | Iterable[str] | None = None,
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> Report:
    """Infer all of a model: a path, or anything else that `load` takes.

    `shapes` names or fixes the inputs' sizes, as in `{"x": "batch,3,h,w"}`. `sizes` fixes some by
    name, `rename` maps old names to new ones, and `assume` declares conditions. `untie` names
    labels whose axes each get a size of their own. `values` keeps the report to these values. With
    `trust_declared`, an op without a rule gives the shapes that the file declares. It raises
    ShapeError if shapes contradict each other, and ModelError if the model or the request is
    unusable.
    """
    program = read(model, writable=False)
    analysis = analyse(
        program,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    )
    return Report(analysis, [values] if isinstance(values, str) else values)

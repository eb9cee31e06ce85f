"""`symshape.contract`: a model's contract as JSON data, with a TensorRT profile if one is asked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.inputs.options import Shapes, analyse
from symshape.profiles.checking import profile_entry
from symshape.reporting.conditions import condition_rows
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.guards import with_guards
from symshape.reporting.notebook import Displayed
from symshape.reporting.sections import contract_sections, violation_rows
from symshape.reporting.table import Section
from symshape.support.memory import collector_paused


@collector_paused
def contract(
    model: Any,
    *,
    profile: str | None = None,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> dict[str, Any]:
    """The conditions on the inputs under which the model runs, as JSON data.

    `profile` gives ranges to propose a profile in, as in `"batch=1..8 h=200..600"`, or trtexec's
    options to check. The other choices are those of `infer`.
    """
    analysis = analyse(
        model,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    )
    entries = ContractEntries(analysis.symbol_names())
    data, found = contract_data(analysis, entries, profile), Contract.of(analysis)
    data["definitions"] = dict(data["definitions"])  # The table may add to the printer's.
    return Displayed(data, partial(_sections, data, found, entries))


def _sections(data: dict[str, Any], found: Contract, entries: ContractEntries) -> list[Section]:
    sections = contract_sections(data, condition_rows(found, entries, with_refusals=True))
    if profile := data.get("profile"):
        sections.append(("Profile", [[profile["trtexec"]]] if profile["trtexec"] else []))
        sections.append(("The profile breaks the contract", violation_rows(profile["violations"])))
    return sections


@collector_paused
def contract_data(
    analysis: ShapeConstraintIRAnalysis, entries: ContractEntries, profile: str | None
) -> dict[str, Any]:
    found = Contract.of(analysis)
    if profile is None:
        return with_guards(entries.contract(found), found, entries, compare=True)
    entry, warnings = profile_entry(found, profile, entries)
    data = with_guards(entries.contract(found), found, entries, compare=True)
    return data | {"warnings": [*data["warnings"], *warnings], "profile": entry}

"""`symshape.contract`: a model's contract as JSON data, with a TensorRT profile if one is asked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.inputs.options import Shapes, analyse
from symshape.profiles.checking import profile_entry
from symshape.reporting.contract_entries import ContractEntries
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
    return contract_data(analysis, ContractEntries(analysis.symbol_names()), profile)


@collector_paused
def contract_data(
    analysis: ShapeConstraintIRAnalysis, entries: ContractEntries, profile: str | None
) -> dict[str, Any]:
    found = Contract.of(analysis)
    if profile is None:
        return entries.contract(found)
    entry, warnings = profile_entry(found, profile, entries)
    data = entries.contract(found)
    return data | {"warnings": [*data["warnings"], *warnings], "profile": entry}

"""An exporter's guards as JSON data."""

from __future__ import annotations

from collections.abc import Mapping

from constraints import Condition, substitute
from infer_rules import Tensor
from symshape.contracts.contract import Contract
from symshape.contracts.guards import Guarded
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import Json
from symshape.reporting.guard_sections import at_numbers
from symshape.support.text import clipped


def with_guards(data: Json, contract: Contract, entries: ContractEntries, *, compare: bool) -> Json:
    """The data with the key `guards`. `compare` searches for where they and the contract differ."""
    if (guarded := Guarded.of(contract)) is None:
        return data
    lines = [{"expr": entries.condition(c), "checked": checked} for c, checked in guarded.lines]
    found: Json = {
        "assumed": lines,
        "broken": [{"expr": text, "checked": checked} for text, checked in guarded.broken],
        "unread": list(guarded.unread),
    }
    warnings = list(data["warnings"])
    if refused := [text for text, checked in guarded.broken if checked]:
        warnings.append(outside_warning("these sizes break", refused[0]))
    if compare:
        for line, (condition, _), advice in zip(
            lines, guarded.lines, guarded.advice(), strict=True
        ):
            line["needed"] = None if advice is None else advice is True
            if isinstance(advice, dict):
                line |= _example(contract, advice, condition)
        found["failures"] = [
            entries.cause(cause)
            | {"expr": entries.condition(requirement.condition)}
            | _example(contract, sizes, requirement.condition)
            for requirement, cause, sizes in guarded.failures()
        ]
        warnings += _stale_shapes(contract, guarded)
    return data | {"guards": found, "warnings": warnings}


def outside_warning(subject: str, guard: str) -> str:
    return (
        f"{subject} the guard {clipped(guard)}: the runtime refuses them, "
        "and the graph may differ from the model there"
    )


def _example(contract: Contract, sizes: Mapping[str, int], about: Condition) -> Json:
    inputs = {
        name: x.mapped(lambda size: substitute(size, sizes))
        for name, x in contract.inputs.items()
        if isinstance(x, Tensor)
    }
    named = {atom.name for atom in about.symbols}
    return {
        "sizes": {name: number for name, number in sizes.items() if name in named},
        "example": {name: list(x.shape) for name, x in inputs.items()},
        "contents": {
            name: list(x.data)
            for name, x in inputs.items()
            if x.data and all(isinstance(item, int) for item in x.data)
        },
    }


def _stale_shapes(contract: Contract, guarded: Guarded) -> list[str]:
    if not (stale := guarded.stale_shapes()):
        return []
    value, (shape, sizes) = next(iter(stale.items()))
    stored = ", ".join("?" if size is None else str(size) for size in shape)
    inferred = contract.analysis.refinement().answer(value)
    assert isinstance(inferred, Tensor)
    where = f", which differs at {clipped(at_numbers(sizes))}" * bool(sizes)
    others = f"; {len(stale) - 1} more stored shapes are stale too" * (len(stale) > 1)
    return [
        f"the file stores the shape of {clipped(value.name)} as [{clipped(stored)}], "
        f"and it is {clipped(repr(inferred.like()))}{where}{others}"
    ]

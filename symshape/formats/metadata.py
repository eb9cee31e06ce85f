"""The conditions that travel with a model, in its file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symshape.formats.base import Notes
from symshape.formats.registry import format_of
from symshape.ir.program import Program

KEY = "symshape"  # under which a format stores them
FORMAT_VERSION = 1


def is_texts(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, str) for item in items)


def read_metadata(program: Program) -> None:
    """Take the stored conditions as declarations. Without them an answer is only less sharp."""
    stored = format_of(program).get_metadata(program.source)
    if stored is None:
        return
    if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
        program.warnings.append("the model's contract is damaged or from a newer symshape: ignored")
    elif not is_texts(conditions := stored.get("contract", [])):
        program.warnings.append("the model's contract is damaged: ignored")
    else:
        program.declarations += conditions


def write_metadata(
    program: Program, contract: Sequence[str], definitions: Mapping[str, str], notes: Notes
) -> None:
    """Store conditions on the inputs, and the formulas that the annotations name."""
    stored: dict[str, object] = {"format_version": FORMAT_VERSION, "contract": list(contract)}
    if definitions:
        stored["definitions"] = dict(definitions)
    is_wanted = contract or definitions or any(notes.values())
    format_of(program).set_metadata(program.source, {**stored, **notes} if is_wanted else None)

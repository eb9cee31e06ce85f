"""The conditions that travel with a model, in its file."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from symshape.ir.program import Program

KEY = "symshape"  # of an ONNX metadata entry, or at the top of a Paddle program's JSON
FORMAT_VERSION = 1


def _entry(source: Any) -> Any:
    return next((entry for entry in source.metadata_props if entry.key == KEY), None)


def _is_texts(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, str) for item in items)


def read_metadata(program: Program) -> None:
    """Take the stored conditions as declarations. Without them an answer is only less sharp."""
    source = program.source
    if isinstance(source, dict):
        stored = source.get(KEY)
    elif (entry := _entry(source)) is None:
        stored = None
    else:
        try:
            stored = json.loads(entry.value)
        except (ValueError, RecursionError):
            stored = "damaged"
    if stored is None:
        return
    if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
        program.warnings.append("the model's contract is damaged or from a newer symshape: ignored")
    elif not _is_texts(conditions := stored.get("contract", [])):
        program.warnings.append("the model's contract is damaged: ignored")
    else:
        program.declarations += conditions


def write_metadata(source: Any, contract: Sequence[str], definitions: Mapping[str, str]) -> None:
    """Store conditions on the inputs, and the formulas that the annotations name."""
    stored: dict[str, object] = {"format_version": FORMAT_VERSION, "contract": list(contract)}
    if definitions:
        stored["definitions"] = dict(definitions)
    wanted = bool(contract or definitions)
    if isinstance(source, dict):
        source.pop(KEY, None)
        source.update({KEY: stored} if wanted else {})
        return
    if (entry := _entry(source)) is not None:
        source.metadata_props.remove(entry)
    if wanted:
        source.metadata_props.add(key=KEY, value=json.dumps(stored))

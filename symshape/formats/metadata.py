"""The conditions that travel with a model, in its file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from constraints import identifier
from symshape.ir.program import Program
from symshape.ir.symbols import Label, is_placeholder

KEY = "symshape"  # of an ONNX metadata entry, or at the top of a Paddle program's JSON
FORMAT_VERSION = 1


def _entry(source: Any) -> Any:
    return next((entry for entry in source.metadata_props if entry.key == KEY), None)


def _is_texts(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, str) for item in items)


def _stored(source: Any) -> Any:
    if isinstance(source, dict):
        return source.get(KEY)
    if (entry := _entry(source)) is None:
        return None
    try:
        return json.loads(entry.value)
    except (ValueError, RecursionError):
        return "damaged"


def trusted_labels(source: Any, labels: Iterable[Label]) -> set[str]:
    """Those of the inputs' labels that symshape wrote, and that so mean what they say."""
    stored = _stored(source)
    if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
        return set()
    if _is_texts(listed := stored.get("own_labels")):
        return set(listed or ())
    # Version 0.1.0 kept no list. It stated the contract with every label taken as it stands.
    named = set(re.findall(r"\w+", str(stored.get("contract"))))
    texts = [label for label in labels if isinstance(label, str)]
    return {label for label in texts if not is_placeholder(label) or identifier(label) in named}


def read_metadata(program: Program) -> None:
    """Take the stored conditions as declarations. Without them an answer is only less sharp."""
    stored = _stored(program.source)
    if stored is None:
        return
    if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
        program.warnings.append("the model's contract is damaged or from a newer symshape: ignored")
    elif not _is_texts(conditions := stored.get("contract", [])):
        program.warnings.append("the model's contract is damaged: ignored")
    else:
        program.declarations += conditions


def write_metadata(
    source: Any,
    contract: Sequence[str],
    definitions: Mapping[str, str],
    own_labels: Sequence[str] = (),
) -> None:
    """Store conditions on the inputs, and the formulas that the annotations name.

    `own_labels` are the inputs' labels that a reader would otherwise not take as they stand.
    """
    stored: dict[str, object] = {"format_version": FORMAT_VERSION, "contract": list(contract)}
    if definitions:
        stored["definitions"] = dict(definitions)
    wanted = bool(contract or definitions or own_labels)
    if isinstance(source, dict):
        source.pop(KEY, None)
        source.update({KEY: stored} if wanted else {})
        return
    if (entry := _entry(source)) is not None:
        source.metadata_props.remove(entry)
    if wanted:
        stored["own_labels"] = list(own_labels)
        source.metadata_props.add(key=KEY, value=json.dumps(stored))

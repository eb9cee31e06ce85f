"""The entry of an ONNX model's `metadata_props` in which symshape stores JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from constraints import identifier
from symshape.formats.metadata import FORMAT_VERSION, KEY, is_texts
from symshape.ir.symbols import Label, is_placeholder

OWN_LABELS = "own_labels"  # the inputs' labels that a reader would otherwise not take as they stand


def _entry(model: Any) -> Any:
    return next((entry for entry in model.metadata_props if entry.key == KEY), None)


def stored_in(model: Any) -> object:
    if (entry := _entry(model)) is None:
        return None
    try:
        return json.loads(entry.value)
    except (ValueError, RecursionError):
        return "damaged"


def store_in(model: Any, stored: Mapping[str, object] | None) -> None:
    if (entry := _entry(model)) is not None:
        model.metadata_props.remove(entry)
    if stored is not None:
        model.metadata_props.add(key=KEY, value=json.dumps(stored))


def trusted_labels(model: Any, labels: Iterable[Label]) -> set[str]:
    """Those of the inputs' labels that symshape wrote, and that so mean what they say."""
    stored = stored_in(model)
    if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
        return set()
    if is_texts(listed := stored.get(OWN_LABELS)):
        return set(listed or ())
    # Version 0.1.0 kept no list. It stated the contract with every label taken as it stands.
    named = set(re.findall(r"\w+", str(stored.get("contract"))))
    texts = [label for label in labels if isinstance(label, str)]
    return {label for label in texts if not is_placeholder(label) or identifier(label) in named}

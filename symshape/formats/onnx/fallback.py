"""What PyTorch's exporter writes for the ops that it leaves to PyTorch."""

from __future__ import annotations

from typing import Any

from infer_rules.core.registry import has_added_rule
from infer_rules.core.values import Text

_DOMAIN = "org.pytorch.aten."
FALLBACK = f"{_DOMAIN}ATen"


def in_one_spelling(name: str, attributes: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A node may bear the op's own name, and a string argument is a Constant without a tensor."""
    if name == "onnx.Constant" and isinstance(text := attributes.get("value"), str):
        return name, {"value": Text(text)}
    if name.startswith(_DOMAIN) and not (attributes or has_added_rule(name)):
        return FALLBACK, {"operator": name.removeprefix(_DOMAIN)}
    return name, attributes

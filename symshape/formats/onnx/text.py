"""ONNX models as text: protobuf's text format, protobuf's JSON, and ONNX's own syntax."""

from __future__ import annotations

import json
import re
from warnings import catch_warnings

from infer_rules import ModelError
from symshape.formats.onnx.messages import ModelProto
from symshape.support.text import clipped

_NAMES = {"textproto": "protobuf's text format", "json": "JSON", "onnxtxt": "its own text syntax"}
_FIELDS = "|".join(f"{field.name}|{field.json_name}" for field in ModelProto.DESCRIPTOR.fields)
_COMMENTS = r"(?:\s|#[^\n]*+)*+"
_STARTS = {
    "textproto": rf"{_COMMENTS}(?:{_FIELDS})\s*[:{{]",
    "json": rf'\s*\{{\s*"(?:{_FIELDS})"',
    "onnxtxt": rf"{_COMMENTS}(?:<{_COMMENTS}\w+\s*:|\w+\s*\([^=]*+=>)",
}


def text_format(head: str) -> str | None:
    """ONNX's name for the text format of a file that starts in this way, if it is in one."""
    return next((name for name, start in _STARTS.items() if re.match(start, head)), None)


def parse_text(content: bytes, syntax: str) -> ModelProto:
    import onnx

    try:
        text = content.decode(json.detect_encoding(content))
        with catch_warnings(action="ignore"):
            return onnx.load_model_from_string(text, syntax)
    except Exception as error:  # noqa: BLE001  (the three parsers raise many kinds of error)
        detail = error.args[0] if len(error.args) == 1 else error
        detail = detail.decode(errors="replace") if isinstance(detail, bytes) else str(detail)
        cause = clipped(" ".join(detail.split()), 200)
        raise ModelError(f"it is ONNX in {_NAMES[syntax]}, and cannot be parsed: {cause}") from None


def serialized(model: ModelProto, suffix: str, warnings: list[str]) -> bytes:
    """The model in the format that `onnx.load` expects of a file with this suffix."""
    if model.ByteSize() >= 2**31:
        raise ModelError("the model passes protobuf's limit of 2 GB; give it external data")
    if suffix in (".onnx", ""):  # the usual case does without the slow import
        return model.SerializeToString()
    from onnx.serialization import registry

    syntax = registry.get_format_from_file_extension(suffix) or "protobuf"
    if syntax == "onnxtxt":
        warnings.append("ONNX's own text syntax cannot hold every part of a model; .txtpb can")
    content: bytes = registry.get(syntax).serialize_proto(model)
    return content

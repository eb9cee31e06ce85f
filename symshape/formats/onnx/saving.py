"""An ONNX model as bytes, and the external data files that must go with it."""

from __future__ import annotations

import filecmp
import os
import sys
from itertools import count
from pathlib import Path
from typing import Any

from infer_rules import ModelError
from symshape.formats.base import Encoded
from symshape.formats.onnx.parts import tensors
from symshape.formats.onnx.text import serialized
from symshape.ir.program import Program
from symshape.support.files import (
    FileName,
    beside,
    is_same_file,
    is_standard_output,
    is_stream,
)


def weight_files(program: Program, output: FileName) -> list[Path]:
    folder = (program.path or Path(output)).parent
    return [folder / name for name in {entry.value for entry in _locations(program.source)}]


def encode(program: Program, output: FileName) -> Encoded:
    if is_standard_output(output) and sys.stdout.isatty():
        raise ModelError("an ONNX model is not written to a terminal; redirect the output")
    warnings: list[str] = []
    copies = _external_data(program.source, output, program.path, warnings)
    return Encoded(serialized(program.source, Path(output).suffix, warnings), copies, warnings)


def _locations(model: Any) -> list[Any]:
    """The entries in which tensors name their external data files."""
    return [e for tensor in tensors(model) for e in tensor.external_data if e.key == "location"]


def _external_data(
    model: Any, path: FileName, origin: Path | None, warnings: list[str]
) -> dict[Path, Path]:
    """Runtimes refuse a location outside the model's folder, so the files are copied there.

    The model is changed to name the copies.
    """
    output, streamed = Path(path), is_stream(path)
    if origin and not streamed and is_same_file(output.parent, origin.parent):
        return {}
    entries = _locations(model)
    copies: dict[Path, Path] = {}
    moved: dict[str, str] = {}
    for location in dict.fromkeys(entry.value for entry in entries):
        if origin is None or streamed:
            warnings.append(f"the weights file {location} is not copied; keep it beside the model")
        elif (source := beside(origin, location)) is None:
            warnings.append(f"the weights file {location} is not beside the model, so not copied")
        else:
            moved[location] = _place_copy(source, Path(location).name, output, copies).name
    for entry in entries:
        entry.value = moved.get(entry.value, entry.value)
    return copies


def _place_copy(source: Path, name: str, output: Path, copies: dict[Path, Path]) -> Path:
    """Find a name beside the output that is free, or that has these very weights already."""
    numbers, target = count(1), output.with_name(name)
    while True:
        if target not in copies and not is_same_file(target, output):
            if not os.path.lexists(target):
                copies[target] = source
                return target
            if target.is_file() and filecmp.cmp(source, target, shallow=False):
                return target
        target = output.with_name(f"{output.stem}.{next(numbers)}.{name}")

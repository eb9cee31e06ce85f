"""Writing a model, with the weights that lie beside it."""

from __future__ import annotations

import filecmp
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from infer_rules import ModelError
from symshape.support.files import (
    FileName,
    beside,
    is_same_file,
    is_standard_output,
    is_stream,
    writing,
)

_PADDLE_COMPANIONS = (".pdiparams", ".pdiparams.info")

Copies = Mapping[Path, Path]  # for each file to write, the file that it is a copy of


def protect_weights(model: Any, path: FileName, origin: Path | None) -> None:
    """Refuse an output that would overwrite weights. Call it before the model is edited."""
    if isinstance(model, dict):
        files = [origin.with_suffix(suffix) for suffix in _PADDLE_COMPANIONS] if origin else []
    else:
        folder = (origin or Path(path)).parent
        files = [folder / name for name in {entry.value for entry in _locations(model)}]
    if any(is_same_file(path, file) for file in files):
        raise ModelError(f"{path} holds the model's weights; write to another file")


def save(model: Any, path: FileName, origin: Path | None = None) -> list[str]:
    """Write a ModelProto or a Paddle program's JSON data, and give any warnings.

    `origin` is the file that it came from: weights stored beside that are copied beside `path`.
    """
    warnings: list[str] = []
    if isinstance(model, dict):
        copies = _paddle_parameters(path, origin, warnings)
        content = json.dumps(model, separators=(",", ":")).encode()
    else:
        from symshape.formats.onnx.text import serialized

        if is_standard_output(path) and sys.stdout.isatty():
            raise ModelError("an ONNX model is not written to a terminal; redirect the output")
        copies = _external_data(model, path, origin, warnings)
        content = serialized(model, Path(path).suffix, warnings)
    write_together(path, content, copies)
    return warnings


def write_together(path: FileName, content: bytes, copies: Copies) -> None:
    """Write a model and its weights. No file changes until all are whole, and the model is last."""
    with ExitStack() as files:
        written = files.enter_context(writing(path))
        written.write(content)
        written.flush()
        for target, source in copies.items():
            with source.open("rb") as read:
                mode = source.stat().st_mode & 0o666 | 0o200  # private weights stay private
                written = files.enter_context(writing(target, mode))
                shutil.copyfileobj(read, written)
                written.flush()


def _paddle_parameters(path: FileName, origin: Path | None, warnings: list[str]) -> Copies:
    """Paddle finds the parameters by the program's name, so they are copied under that name."""
    suffixes = [s for s in _PADDLE_COMPANIONS if origin and origin.with_suffix(s).is_file()]
    if origin is None or not suffixes:
        return {}
    if is_stream(path):
        warnings.append(f"the parameters in {origin.with_suffix(suffixes[0])} are not copied")
        return {}
    copies = {Path(path).with_suffix(suffix): origin.with_suffix(suffix) for suffix in suffixes}
    if any(is_same_file(path, target) for target in copies):
        raise ModelError(f"{path} is where the parameters go; give the program a .json name")
    return {target: source for target, source in copies.items() if not is_same_file(target, source)}


def _tensors(model: Any) -> Iterator[Any]:
    graphs = [model.graph]
    nodes = [node for function in model.functions for node in function.node]
    while graphs or nodes:
        sparse = []
        if graphs:
            graph = graphs.pop()
            nodes += graph.node
            sparse += graph.sparse_initializer
            yield from graph.initializer
        for attribute in nodes.pop().attribute if nodes else ():
            graphs += [attribute.g] if attribute.HasField("g") else attribute.graphs
            sparse += [attribute.sparse_tensor] if attribute.HasField("sparse_tensor") else []
            yield from [attribute.t] if attribute.HasField("t") else attribute.tensors
        yield from (part for tensor in sparse for part in (tensor.values, tensor.indices))


def _locations(model: Any) -> list[Any]:
    """The entries in which tensors name their external data files."""
    return [e for tensor in _tensors(model) for e in tensor.external_data if e.key == "location"]


def _external_data(model: Any, path: FileName, origin: Path | None, warnings: list[str]) -> Copies:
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

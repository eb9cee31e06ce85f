"""Writing a model, with the weights that lie beside it."""

from __future__ import annotations

import filecmp
import json
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from infer_rules import ModelError
from symshape.files import beside, replacing

_PADDLE_COMPANIONS = (".pdiparams", ".pdiparams.info")


def save(model: Any, path: Path, origin: Path | None = None) -> list[str]:
    """Write a ModelProto or a Paddle program's JSON data, and give any warnings.

    `origin` is the file that it came from: weights stored beside that are copied beside `path`.
    """
    if isinstance(model, dict):
        content, warnings = json.dumps(model, separators=(",", ":")).encode(), []
        for suffix in _PADDLE_COMPANIONS if origin and path.name else ():
            assert origin is not None
            if (weights := origin.with_suffix(suffix)).is_file():
                _copy(weights, path.with_suffix(suffix))
    else:
        warnings = _bring_external_data(model, path, origin) if origin else []
        if model.ByteSize() >= 2**31:
            raise ModelError("the model passes protobuf's limit of 2 GB; give it external data")
        content = model.SerializeToString()
    with replacing(path) as file:
        file.write(content)
    return warnings


def _copy(source: Path, target: Path) -> None:
    if not (target.exists() and target.samefile(source)):
        with replacing(target) as written, source.open("rb") as read:
            shutil.copyfileobj(read, written)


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


def _bring_external_data(model: Any, path: Path, origin: Path) -> list[str]:
    """Runtimes refuse a location outside the model's folder, so the files are copied there."""
    if path.parent.resolve() == origin.parent.resolve():
        return []
    entries = [e for t in _tensors(model) for e in t.external_data if e.key == "location"]
    moved, warnings = {}, []
    for location in dict.fromkeys(entry.value for entry in entries):
        source = beside(origin, location)
        if source is None:
            warnings.append(f"the weights file {location} is not beside the model, so not copied")
            continue
        # Another model's weights may lie there under the same name.
        names = (f"{f'{path.stem}.{n}.' * bool(n)}{Path(location).name}" for n in count())
        for name in names:
            target = path.parent / name
            if not target.exists() and target != path:
                _copy(source, target)
            elif target == path or not filecmp.cmp(source, target, shallow=False):
                continue
            moved[location] = name
            break
    for entry in entries:
        entry.value = moved.get(entry.value, entry.value)
    return warnings

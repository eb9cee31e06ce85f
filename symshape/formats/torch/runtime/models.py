"""Running a whole program node by node, without its guards. This runs in the child.

`torch.export.load` would unpickle parts of the archive and evaluate its text, so it is not used.
"""

from __future__ import annotations

from functools import lru_cache, partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import torch

from infer_rules import DType
from symshape.formats.torch.archive import Archive
from symshape.formats.torch.inputs import STORED
from symshape.formats.torch.runtime.ops import as_argument, as_tensor, function_named, seen
from symshape.formats.torch.schema import (
    ELEMENT_TYPES,
    Graph,
    Module,
    Name,
    Node,
    decode_type,
    op_name,
    unpacked,
)
from symshape.runtimes.results import Observed
from symshape.runtimes.weights import random_weight

# The module of PyTorch that defines each higher-order op.
_HIGHER_ORDER = {
    "cond": "cond",
    "map_impl": "map",
    "scan": "scan",
    "while_loop": "while_loop",
    "wrap_with_autocast": "wrap",
    "wrap_with_set_grad_enabled": "wrap",
}


def _weight(archive: Archive, stored_name: str, saved: Any) -> Any:
    dtype = getattr(torch, ELEMENT_TYPES[saved.dtype])
    shape = [size.as_int for size in saved.sizes]
    payload = archive.payload(stored_name)
    if payload and (content := archive.read(payload[0])):
        strides, offset = [s.as_int for s in payload[1].strides], payload[1].storage_offset.as_int
        return torch.frombuffer(bytearray(content), dtype=dtype).as_strided(shape, strides, offset)
    stand_in = np.dtype("float32" if dtype.is_floating_point else "int64")
    return as_tensor(random_weight(shape, stand_in)).to(dtype)


@lru_cache(1)
def _loaded(model: bytes | Path) -> tuple[Module, dict[str, Any]]:
    with BytesIO(model) if isinstance(model, bytes) else model.open("rb") as file:
        archive = Archive(file)
        module, weights = archive.document().graph_module, {}
        for spec in module.signature.input_specs:
            ((kind, about),) = spec.items()
            if kind in STORED:
                name = about["arg"]["name"]
                saved = decode_type(module.graph.tensor_values[name])
                weights[name] = _weight(archive, about[STORED[kind]], saved)
            elif kind == "token":
                weights[about["arg"]["name"]] = torch.empty(0)
    return module, weights


def _resolved(found: Any, values: dict[str, Any]) -> Any:
    if type(found) is list:
        return [values[item] if type(item) is Name else item for item in found]
    if isinstance(found, Graph):
        return partial(_subgraph, found)
    if isinstance(found, DType):
        return getattr(torch, found)
    return values[found] if type(found) is Name else found


def _subgraph(graph: Graph, *arguments: Any) -> Any:
    values = dict(zip(map(unpacked, graph.inputs), arguments, strict=True))
    for node in graph.nodes:
        _execute(node, values)
    results = tuple([_resolved(unpacked(output), values) for output in graph.outputs])
    return results[0] if graph.is_single_tensor_return else results


def _execute(node: Node, values: dict[str, Any]) -> list[str]:
    """Run a node, and give the names of its results."""
    name, outputs = op_name(node.target), [unpacked(output) for output in node.outputs]
    given = [(a.name, _resolved(unpacked(a.arg), values)) for a in node.inputs]
    if (kind := name.removeprefix("higher_order.")) in _HIGHER_ORDER:
        import_module(f"torch._higher_order_ops.{_HIGHER_ORDER[kind]}")
        op = getattr(torch.ops.higher_order, kind)
        made = op(*[tuple(x) if type(x) is list else x for _, x in given])
    elif kind == "with_effects":
        token, target, *others = [x for key, x in given if not key]
        function = function_named(op_name(target))
        made = token, function(*others, **{key: x for key, x in given if key})
    else:
        made = function_named(name)(**{key: as_argument(key, x) for key, x in given})
    pairs = zip(_flat(outputs), _flat(made), strict=False)
    named = {str(output): result for output, result in pairs if type(output) is Name}
    if type(made) is list and len(_flat(outputs)) > len(made):  # further ones are just not read
        raise ValueError(f"{name} gives {len(made)} tensors, not {len(_flat(outputs))}")
    values.update(named)
    return list(named)


def _flat(results: Any) -> list[Any]:
    rows = results if isinstance(results, list | tuple) else [results]
    return [x for row in rows for x in (row if isinstance(row, list | tuple) else [row])]


def prepare(model: bytes | Path) -> None:
    _loaded(model)


def run(model: bytes | Path, feeds: dict[str, Any]) -> dict[str, Observed]:
    """Every top-level value, as it is when its node has run."""
    module, weights = _loaded(model)
    values = {name: weight.clone() for name, weight in weights.items()}  # a run may write to them
    for name, array in feeds.items():
        values[name] = as_tensor(array) if name in module.graph.tensor_values else array.item()
    found: dict[str, Observed] = {}
    with torch.no_grad():
        for node in module.graph.nodes:
            found |= {name: seen(values[name]) for name in _execute(node, values)}
    return found

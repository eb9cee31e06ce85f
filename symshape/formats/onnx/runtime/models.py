"""Running a whole ONNX model. This runs in the child."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import onnx
from onnx import helper

from symshape.formats.onnx.parts import graphs_and_nodes
from symshape.formats.onnx.runtime.ops import run_session, session_for
from symshape.formats.onnx.runtime.weights import with_stand_ins
from symshape.runtimes.results import Observed

_STANDARD = ("", "ai.onnx")  # the names of the standard ops' domain


@cache
def _seed_for(op_type: str) -> onnx.AttributeProto | None:
    """A `seed` attribute, if the standard op has one."""
    seed = onnx.defs.get_schema(op_type).attributes.get("seed") if onnx.defs.has(op_type) else None
    if seed is None:
        return None
    return helper.make_attribute("seed", 1.0 if seed.type == seed.type.FLOAT else 1)


def _seed_random_ops(model: onnx.ModelProto) -> bool:
    """Make each random op draw the same numbers wherever it stands. False if there is none."""
    version = max((e.version for e in model.opset_import if e.domain in _STANDARD), default=0)
    found = False
    for node in (node for node in graphs_and_nodes(model)[1] if node.domain in _STANDARD):
        seed = _seed_for(node.op_type)
        if seed and "seed" in onnx.defs.get_schema(node.op_type, version).attributes:
            found = True
            if all(attribute.name != "seed" for attribute in node.attribute):
                node.attribute.append(seed)
    return found


@lru_cache(1)
def _session(saved: bytes, folder: Path | None) -> Any:
    model = with_stand_ins(saved, folder)
    for graph in graphs_and_nodes(model)[0]:
        del graph.value_info[:]  # onnxruntime would believe these claims
    top = model.graph
    names = [name for node in top.node for name in node.output if name]
    del top.output[:]
    top.output.extend(map(helper.make_empty_tensor_value_info, names))
    return session_for(model.SerializeToString(), str(folder or ""))


def prepare(saved: bytes, folder: Path | None) -> None:
    _session(saved, folder)


def run(saved: bytes, folder: Path | None, feeds: dict[str, Any]) -> dict[str, Observed]:
    """Every top-level value."""
    session = _session(saved, folder)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, run_session(session, feeds), strict=True))


def outputs(saved: bytes, folder: Path | None, feeds: dict[str, Any]) -> dict[str, Any]:
    """The model's outputs alone, with all their elements."""
    model = onnx.load_model_from_string(saved)
    if _seed_random_ops(model):
        _session.cache_clear()  # a session that has run would go on to other numbers
        saved = model.SerializeToString()
    session = _session(saved, folder)
    computed = {output.name for output in session.get_outputs()}
    names = [output.name for output in model.graph.output if output.name in computed]
    return dict(zip(names, session.run(names, feeds), strict=False))

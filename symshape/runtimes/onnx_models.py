"""Running a whole ONNX model. This runs in the child."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any

import onnx
from onnx import helper, numpy_helper
from onnx.external_data_helper import ExternalDataInfo, uses_external_data

from symshape.runtimes.answers import Observed
from symshape.runtimes.onnx_ops import run_session, session_for
from symshape.runtimes.weights import random_weight


def _graphs_and_tensors(model: onnx.ModelProto) -> tuple[list[Any], list[onnx.TensorProto]]:
    graphs = [model.graph]
    tensors: list[onnx.TensorProto] = []
    holders: list[Any] = [model.graph, *model.functions]
    for holder in holders:
        tensors += getattr(holder, "initializer", ())
        for attribute in (attribute for node in holder.node for attribute in node.attribute):
            if attribute.HasField("g"):
                graphs.append(attribute.g)
                holders.append(attribute.g)
            elif attribute.HasField("t"):
                tensors.append(attribute.t)
    return graphs, tensors


@lru_cache(1)
def _session(saved: bytes, folder: Path | None) -> Any:
    model = onnx.load_model_from_string(saved)
    graphs, tensors = _graphs_and_tensors(model)
    for tensor in filter(uses_external_data, tensors):
        if folder is None or not (folder / ExternalDataInfo(tensor).location).is_file():
            array = random_weight(tensor.dims, helper.tensor_dtype_to_np_dtype(tensor.data_type))
            tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))
    for graph in graphs:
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
    session = _session(saved, folder)
    computed = {output.name for output in session.get_outputs()}
    declared = onnx.load_model_from_string(saved).graph.output
    names = [output.name for output in declared if output.name in computed]
    return dict(zip(names, session.run(names, feeds), strict=False))

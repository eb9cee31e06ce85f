"""Compiling a model once in TVM, and running it. This runs in the child."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any

import tvm
from tvm.relax.frontend.onnx import from_onnx

from symshape.formats.onnx.runtime.weights import with_all_weights


@lru_cache(1)
def _compiled(saved: bytes, folder: Path | None) -> tuple[Any, list[str]]:
    model = with_all_weights(saved, folder)
    module = tvm.relax.transform.DecomposeOpsForInference()(from_onnx(model))
    # Unoptimised machine code gives the same numbers, and takes far less time to make.
    target = tvm.target.Target({"kind": "llvm", "opt-level": 0})
    machine = tvm.relax.VirtualMachine(tvm.compile(module, target=target), tvm.cpu())
    return machine, [output.name for output in model.graph.output]


def outputs(saved: bytes, folder: Path | None, feeds: dict[str, Any]) -> dict[str, Any]:
    machine, names = _compiled(saved, folder)
    result = machine["main"](*map(tvm.runtime.tensor, feeds.values()))
    results = [result] if len(names) == 1 else result
    return {name: tensor.numpy() for name, tensor in zip(names, results, strict=True)}

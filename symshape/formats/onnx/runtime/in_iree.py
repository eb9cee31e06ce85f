"""Compiling a model once in IREE, and running it. This runs in the child."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from iree import compiler, runtime
from iree.compiler.tools.import_onnx import __main__ as importer

from symshape.formats.onnx.runtime.weights import with_all_weights

_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]


@lru_cache(1)
def _compiled(saved: bytes, folder: Path | None) -> tuple[Any, list[str]]:
    model = with_all_weights(saved, folder)
    model.graph.name = "main"  # The function is named after the graph.
    with TemporaryDirectory() as scratch:
        source, imported = f"{scratch}/model.onnx", f"{scratch}/model.mlir"
        onnx.save(model, source)
        importer.main(importer.parse_arguments([source, "-o", imported]))
        try:
            binary = compiler.compile_file(imported, extra_args=_FLAGS)
        except compiler.CompilerToolError as error:
            causes = re.findall(r"error: (.*)", str(error))
            raise RuntimeError(causes[0] if causes else "iree-compile crashed") from None
    module = runtime.load_vm_flatbuffer(binary, driver="local-sync")
    return module, [output.name for output in model.graph.output]


def outputs(saved: bytes, folder: Path | None, feeds: dict[str, Any]) -> dict[str, Any]:
    module, names = _compiled(saved, folder)
    result = module["main"](*feeds.values())
    results = [result] if len(names) == 1 else result
    return {name: np.array(tensor.to_host()) for name, tensor in zip(names, results, strict=True)}

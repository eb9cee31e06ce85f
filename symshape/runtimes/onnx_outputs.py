"""The whole outputs of an ONNX model. This runs in the child."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import onnx

from symshape.runtimes.onnx_models import loaded_session


def run(saved: bytes, folder: Path | None, feeds: dict[str, Any]) -> dict[str, Any]:
    session = loaded_session(saved, folder)
    computed = {output.name for output in session.get_outputs()}
    outputs = onnx.load_model_from_string(saved).graph.output
    names = [output.name for output in outputs if output.name in computed]
    return dict(zip(names, session.run(names, feeds), strict=False))

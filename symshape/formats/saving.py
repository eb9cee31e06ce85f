"""Writing a model, with the weights that lie beside it."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from infer_rules import ModelError
from symshape.formats.registry import format_of
from symshape.ir.program import Program
from symshape.support.files import FileName, is_same_file, writing


def protect_weights(program: Program, path: FileName) -> None:
    """Refuse an output that would overwrite weights. Call it before the model is edited."""
    if any(is_same_file(path, file) for file in format_of(program).weight_files(program, path)):
        raise ModelError(f"{path} holds the model's weights; write to another file")


def save(program: Program, path: FileName) -> Sequence[str]:
    """Write the program's source, and give any warnings. Its weights are copied beside `path`."""
    content, copies, warnings = format_of(program).encode(program, path)
    write_together(path, content, copies)
    return warnings


def write_together(path: FileName, content: bytes, copies: Mapping[Path, Path]) -> None:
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

"""Opening a model, whose format is told from its contents."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from infer_rules import ModelError
from symshape.formats.metadata import read_metadata
from symshape.ir.program import Program
from symshape.support.memory import collector_paused
from symshape.support.progress import stage

_HEAD_BYTES = 1 << 16  # enough to tell the format, also after a long comment

# Files that are often passed by mistake, by how they start.
_MISTAKES = {
    rb"version https://git-lfs": "it is a Git LFS pointer, not the model; run `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)": "it is a web page (HTML), not a model",
    rb'(?s).{4}\x00{4}\{"': "it holds only weights (safetensors), and no graph",
    rb"\x00{16}": "it holds only weights (Paddle's parameters); pass the .json file beside it",
    rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10\xff": (
        "it is an old Paddle program (.pdmodel). To convert it, load it in Paddle 3 with "
        "`layer = paddle.jit.load(prefix)`, then `paddle.jit.save(layer, new_prefix)` writes the "
        ".json file; `paddle2onnx` is another way"
    ),
    rb"PK\x03\x04|\x80[\x02-\x05]": "it is an archive or a checkpoint; export it to ONNX or PIR",
    rb"\x1f\x8b": "it is compressed with gzip; unpack it first",
    rb"(?s).{4}(ORTM|TFL3)|GGUF": "it is in the ORT, TFLite or GGUF format, not ONNX or PIR",
}


def load(model: Any) -> Program:
    """Read a path, an ONNX `ModelProto`, an `onnx_ir` model, or a live Paddle program.

    Weights are never read. An unusable model raises ModelError.
    """
    return read(model, writable=True)


def read(model: Any, *, writable: bool) -> Program:
    """A program that need not be written again lets go of its file, which saves half the memory."""
    if isinstance(model, Program):
        return model
    with collector_paused(), stage(lambda: "reading the model"):
        if isinstance(model, str | os.PathLike):
            program = _from_file(Path(model), writable)
        else:
            program = _from_memory(model)
    read_metadata(program)
    if not writable:
        program.source = program.block.source = None
        for value in *program.block.arguments, *program.block.constants:
            value.source = None
    return program


def _from_file(path: Path, writable: bool) -> Program:
    try:
        return _from_bytes(path.read_bytes(), path, writable)
    except OSError as error:
        raise ModelError(f"{path}: {(error.strerror or 'cannot read it').lower()}") from None
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None


def _from_bytes(content: bytes, path: Path | None, writable: bool = True) -> Program:
    if not content:
        raise ModelError("the file is empty")
    if not content.startswith((b"\x08", b'{"')) or content[4:8] == bytes(4):  # unlike a model
        for start, cause in _MISTAKES.items():
            if re.match(start, content):
                raise ModelError(cause)
    head = content[:_HEAD_BYTES].decode(json.detect_encoding(content), "ignore")
    if not content.startswith((b"\x08", b'{"base_code"')):  # how the two usual formats start
        from symshape.formats.onnx.reader import read_onnx
        from symshape.formats.onnx.text import parse_text, text_format

        if syntax := text_format(head):
            return read_onnx(parse_text(content, syntax), path, writable)
    if not head.lstrip().startswith(("{", "[")):
        from symshape.formats.onnx.reader import parse_onnx, read_onnx

        return read_onnx(parse_onnx(content), path, writable)
    from symshape.formats.paddle.reader import read_paddle

    return read_paddle(content, path, writable)


def _from_memory(model: Any) -> Program:
    package = type(model).__module__.partition(".")[0]
    if isinstance(model, bytes):
        return _from_bytes(model, None)
    if package == "paddle" and hasattr(model, "global_block"):
        from tempfile import TemporaryDirectory

        from paddle.base import core

        with TemporaryDirectory() as folder:
            path = Path(folder, "program.json")
            core.serialize_pir_program(model, str(path))
            return _from_bytes(path.read_bytes(), None)
    if type(model).__name__ == "ModelProto":
        from symshape.formats.onnx.reader import read_onnx

        return read_onnx(model)
    if package == "onnx_ir":
        import onnx_ir

        from symshape.formats.onnx.reader import read_onnx

        return read_onnx(onnx_ir.to_proto(model))
    wanted = "a path, an ONNX model or a Paddle program"
    raise ModelError(f"a model is {wanted}, not a {type(model).__name__}")

"""Opening a model, whose format is told from its contents."""

from __future__ import annotations

import os
import re
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from infer_rules import ModelError
from infer_rules.core.tallies import Histogram
from symshape.formats.base import Format
from symshape.formats.metadata import read_metadata
from symshape.formats.registry import all_formats
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.support.files import HEAD_BYTES
from symshape.support.memory import collector_paused
from symshape.support.progress import stage

# Files that are often passed by mistake, by how they start. A format may add its own.
_MISTAKES = {
    rb"version https://git-lfs": "it is a Git LFS pointer, not the model; run `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)": "it is a web page (HTML), not a model",
    rb'(?s).{4}\x00{4}\{"': "it holds only weights (safetensors), and no graph",
    rb"PK\x03\x04|\x80[\x02-\x05]": "it is an archive or a checkpoint, not an exported model",
    rb"\x1f\x8b": "it is compressed with gzip; unpack it first",
    rb"(?s).{4}(ORTM|TFL3)|GGUF": "it is in the ORT, TFLite or GGUF format, which is not read",
}


@collector_paused
def load(model: Any) -> Program:
    """Read a path, an ONNX `ModelProto`, an `onnx_ir` model, or a live Paddle or torch program.

    A weight is read only if an op counts its elements. An unusable model raises ModelError.
    """
    return read(model, writable=True)


def read(model: Any, *, writable: bool, copy: bool = False) -> Program:
    """A program that need not be written again lets go of its file, which saves half the memory.

    With `copy`, writing the program leaves the caller's model in memory as it is.
    """
    if isinstance(model, Program):
        return model
    with stage(lambda: "reading the model"):
        if isinstance(model, str | os.PathLike):
            program = _from_path(Path(model), writable)
        elif isinstance(model, bytes):
            program = _from_file(BytesIO(model), None, writable)
        else:
            program = _from_object(model, copy)
    read_metadata(program)
    program.is_edited = False
    if not writable:
        program.source = program.block.source = None
        for value in *program.block.arguments, *program.block.constants:
            value.source = None
        if program.histogram:
            program.histogram = _SecondReading(model)
    return program


class _SecondReading:
    """Counts the elements of a constant after the program has let go of its file."""

    def __init__(self, model: Any) -> None:
        self._model = model

    @cached_property
    def _constants(self) -> tuple[Program, dict[object, Value]]:
        twin = read(self._model, writable=True)
        values = [*twin.block.constants]
        for op in twin.walk():
            values += [*op.results, *[x for r in op.regions for x in r.block.constants]]
        return twin, {_place_of(value): value for value in values}

    def __call__(self, program: Program, value: Value) -> Histogram | None:
        if program.path and not program.path.is_file():  # A pipe can be read only once.
            return None
        twin, constants = self._constants
        same = constants.get(_place_of(value))
        return twin.histogram(twin, same) if same and twin.histogram else None


def _place_of(value: Value) -> object:
    """It is the same in every reading of a model."""
    return value.name, (op := value.defining_op or value.block.parent) and op.id


def _from_path(path: Path, writable: bool) -> Program:
    try:
        with path.open("rb", buffering=0) as file:  # a buffer would make a second copy of it all
            return _from_file(file if path.is_file() else BytesIO(file.read()), path, writable)
    except OSError as error:
        raise ModelError(f"{path}: {(error.strerror or 'cannot read it').lower()}") from None
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None


def _from_file(file: BinaryIO, path: Path | None, writable: bool) -> Program:
    format = _format_of_file(file)
    program = format.read(_rewound(file), path, writable)
    program.dialect, program.path = format.name, path
    return program


def _format_of_file(file: BinaryIO) -> Format:
    if not file.read(1):
        raise ModelError("the file is empty")
    for format in all_formats():
        if format.recognises(_rewound(file)):
            return format
    head = _rewound(file).read(HEAD_BYTES)
    for mistakes in _MISTAKES, *[format.mistakes for format in all_formats()]:
        for start, cause in mistakes.items():
            if re.match(start, head):
                raise ModelError(cause)
    for format in all_formats():
        if format.resembles(_rewound(file)):
            return format
    raise ModelError("it is in no format that symshape knows")


def _rewound(file: BinaryIO) -> BinaryIO:
    file.seek(0)
    return file


def _from_object(model: object, copy: bool) -> Program:
    for format in all_formats():
        if format.recognises_object(model):
            program = format.read_object(model, copy)
            program.dialect = format.name
            return program
    wanted = "a path, an ONNX model, a Paddle program or an ExportedProgram"
    raise ModelError(f"a model is {wanted}, not a {type(model).__name__}")

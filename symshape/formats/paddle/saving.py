"""A Paddle program as bytes, and the files of parameters that must go with it."""

from __future__ import annotations

import json
from pathlib import Path

from infer_rules import ModelError
from symshape.formats.base import Encoded
from symshape.ir.program import Program
from symshape.support.files import FileName, is_same_file, is_stream

PARAMETERS = ".pdiparams"
_COMPANIONS = (PARAMETERS, ".pdiparams.info")


def weight_files(program: Program) -> list[Path]:
    return [program.path.with_suffix(suffix) for suffix in _COMPANIONS] if program.path else []


def encode(program: Program, output: FileName) -> Encoded:
    """Paddle finds the parameters by the program's name, so they are copied under that name."""
    content = json.dumps(program.source, separators=(",", ":")).encode()
    files = dict(zip(_COMPANIONS, weight_files(program), strict=False))
    found = {suffix: file for suffix, file in files.items() if file.is_file()}
    if found and is_stream(output):
        first = next(iter(found.values()))
        return Encoded(content, warnings=[f"the parameters in {first} are not copied"])
    copies = {Path(output).with_suffix(suffix): file for suffix, file in found.items()}
    if any(is_same_file(output, target) for target in copies):
        raise ModelError(f"{output} is where the parameters go; give the program a .json name")
    return Encoded(content, {new: old for new, old in copies.items() if not is_same_file(new, old)})

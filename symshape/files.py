"""Touching files safely: a failed write loses nothing, and a model reads only its own folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from infer_rules import ModelError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the path's place only once it is whole."""
    target = Path(path)
    temporary = target.parent / f".{target.name}.{os.urandom(4).hex()}.tmp"
    try:
        file = temporary.open("xb")
        try:
            with file:
                yield file
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"cannot write {target}: {(error.strerror or '').lower()}") from None


def beside(model: Path, location: str) -> Path | None:
    """The file that a model names, if it is there and inside the model's folder.

    A model that is a link, as in a download cache, also has the folder of the link's target.
    """
    try:
        found = (model.parent / location).resolve()
        folders = model.parent.resolve(), model.resolve().parent
        inside = any(map(found.is_relative_to, folders)) and ".." not in Path(location).parts
        return found if inside and found.is_file() else None
    except (OSError, ValueError, TypeError, RuntimeError):
        return None
